//! Translates the entry and its variables into the typed module, and refuses whatever legalisation
//! could not remove.

mod calls;
mod variables;

use rcc_analysis::Loops;
use rcc_ir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Interface;
use super::typed::{self, ConstantData, Inst, Opcode, Operand, TypeId};
use crate::address::access_of;
use crate::shader::is_legal;

const NATIVE_LAYOUT: &str =
    "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64";
const PADDED_LAYOUT: &str =
    "e-m:e-p:32:32-i1:32-i8:32-i16:32-i32:32-i64:64-f16:32-f32:32-f64:64-n8:16:32:64";

pub fn translate(
    module: &Module,
    function: &Function,
    interface: &Interface,
) -> Result<typed::Module> {
    check_loops(function)?;
    let order = reverse_postorder(function);
    let mut translator = Translator {
        module,
        function,
        interface,
        out: typed::Module::default(),
        blocks: order.iter().copied().zip(0..).collect(),
        values: FxHashMap::default(),
        variables: FxHashMap::default(),
        first_elements: FxHashMap::default(),
        non_uniform: calls::non_uniform_values(module, function),
        shared_bytes: 0,
    };
    let out = &mut translator.out;
    out.layout = if interface.has_16_bits {
        NATIVE_LAYOUT
    } else {
        PADDED_LAYOUT
    };
    let void = out.scalar(Type::VOID);
    out.declare(&interface.name, vec![void], None);
    let insts = || order.iter().flat_map(|&block| function.insts(block));
    let is_alloca = |inst: &Value| matches!(function.op(*inst), Op::Alloca { .. });
    translator.add(insts().filter(is_alloca))?;
    translator.point_at_first_elements();
    translator.add(insts().filter(|inst| !is_alloca(inst)))?;
    for phi in insts().filter(|&inst| function.op(inst) == Op::Phi) {
        if let Operand::Inst(index) = translator.values[&phi] {
            translator.out.insts[index].operands = translator.operands(phi)?;
        }
    }
    Ok(translator.out)
}

fn check_loops(function: &Function) -> Result<()> {
    let loops = Loops::new(function, &Dominators::new(function));
    match loops
        .all()
        .all(|id| loops.exits(function, id).next().is_some())
    {
        true => Ok(()),
        false => Err(Error::new("DXIL cannot express a loop that never ends")),
    }
}

struct Translator<'a> {
    module: &'a Module,
    function: &'a Function,
    interface: &'a Interface,
    out: typed::Module,
    blocks: FxHashMap<Block, usize>,
    values: FxHashMap<Value, Operand>,
    variables: FxHashMap<GlobalId, usize>,
    first_elements: FxHashMap<Value, Operand>,
    non_uniform: FxHashSet<Value>,
    shared_bytes: u64,
}

impl Translator<'_> {
    fn scalar(&mut self, ty: Type) -> Result<TypeId> {
        if ty == Type::VOID || is_legal(ty, self.interface.has_16_bits) {
            return Ok(self.out.scalar(ty));
        }
        let ty = self.module.types.display(ty);
        Err(Error::new(format!(
            "DXIL cannot express this use of the type {ty}"
        )))
    }

    fn number(&mut self, ty: Type, bits: impl Into<u64>) -> Operand {
        Operand::Constant(self.out.number(ty, bits.into()))
    }

    fn operand(&mut self, value: Value) -> Result<Operand> {
        if let Some(&known) = self.values.get(&value) {
            return Ok(known);
        }
        let (op, ty) = (self.function.op(value), self.function.ty(value));
        if let Op::Global { id, offset: 0 } = op {
            return self.variable(id).map(Operand::Variable);
        }
        // Operations take bytes as constant arguments.
        let id = if ty == Type::I8 {
            self.out.scalar(ty)
        } else {
            self.scalar(ty)?
        };
        let constant = self.function.as_constant(value);
        let bits = constant.as_ref().and_then(Constant::as_bits);
        let data = bits.map_or(ConstantData::Undef, |bits| ConstantData::Bits(bits.word(0)));
        Ok(Operand::Constant(self.out.constant(id, data)))
    }

    fn operands(&mut self, inst: Value) -> Result<Vec<Operand>> {
        let function = self.function;
        function.operands(inst).map(|x| self.operand(x)).collect()
    }

    fn push(&mut self, opcode: Opcode, ty: TypeId, operands: Vec<Operand>) -> Operand {
        let (blocks, is_fast) = (Vec::new(), false);
        self.out.insts.push(Inst {
            opcode,
            ty,
            operands,
            blocks,
            is_fast,
        });
        Operand::Inst(self.out.insts.len() - 1)
    }

    fn add(&mut self, insts: impl Iterator<Item = Value>) -> Result<()> {
        for inst in insts {
            let result = self.inst(inst)?;
            self.values.extend(result.map(|operand| (inst, operand)));
        }
        Ok(())
    }

    /// `None` if it leaves no value behind.
    fn inst(&mut self, inst: Value) -> Result<Option<Operand>> {
        let (function, op) = (self.function, self.function.op(inst));
        let ty = function.ty(inst);
        let align = |ty: Type| self.module.types.align(ty);
        let opcode = match op {
            Op::Intrinsic(intrinsic, _) => return self.call(inst, intrinsic),
            Op::Address { offset, .. } => return self.address(inst, offset).map(Some),
            Op::Alloca { element, .. } => return self.alloca(inst, element).map(Some),
            Op::Binary(op) => Opcode::Binary(op),
            Op::Cast(op) => Opcode::Cast(op),
            Op::ICmp(predicate) => Opcode::ICmp(predicate),
            Op::FCmp(predicate) => Opcode::FCmp(predicate),
            Op::Select => Opcode::Select,
            Op::ExtractValue(index) => Opcode::ExtractValue(index),
            Op::Phi => Opcode::Phi,
            Op::Load(access) => Opcode::Load(align(ty), access.volatile),
            Op::Store(access) => Opcode::Store(
                align(function.ty(function.operand(inst, 1))),
                access.volatile,
            ),
            Op::AtomicRmw(op, _) => Opcode::AtomicRmw(op),
            Op::CmpXchg { .. } => Opcode::CmpXchg,
            Op::Return => Opcode::Return,
            Op::Jump | Op::Branch => Opcode::Branch,
            Op::Switch => Opcode::Switch,
            _ => {
                return Err(Error::new(format!(
                    "DXIL cannot express this '{}'",
                    op.keyword()
                )));
            }
        };
        self.plain(inst, opcode).map(Some)
    }

    /// An instruction that keeps its operands.
    fn plain(&mut self, inst: Value, opcode: Opcode) -> Result<Operand> {
        let function = self.function;
        let ty = match opcode {
            Opcode::CmpXchg => self
                .out
                .structure("", &[function.ty(function.operand(inst, 1)), Type::I1]),
            _ => self.scalar(function.ty(inst))?,
        };
        let is_access = access_of(function, inst).is_some();
        let mut operands = Vec::new();
        for (index, operand) in function.operands(inst).enumerate() {
            match opcode {
                Opcode::Phi => {}
                _ if is_access && index == 0 => operands.push(self.element(operand)?),
                _ => operands.push(self.operand(operand)?),
            }
        }
        let block = function.block_of(inst).unwrap_or_default();
        let edges = match opcode {
            Opcode::Phi => function.predecessors(block),
            Opcode::Branch | Opcode::Switch => function.successors(block),
            _ => &[],
        };
        let blocks = edges.iter().map(|edge| self.blocks[&edge.block]).collect();
        let takes_flags = matches!(opcode, Opcode::Binary(_) | Opcode::FCmp(_));
        let is_fast = takes_flags && function.flags(inst).contains(Flags::FAST);
        self.out.insts.push(Inst {
            opcode,
            ty,
            operands,
            blocks,
            is_fast,
        });
        Ok(Operand::Inst(self.out.insts.len() - 1))
    }
}
