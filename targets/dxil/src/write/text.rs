//! Prints the typed module as the text of LLVM 3.7, which DXC's assembler reads.

use std::fmt::{self, Display, Formatter, from_fn};

use rcc_ir::{Type, sign_extend};

use super::typed::*;
use crate::operations::Operation;

impl Display for Module {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let printer = Printer {
            module: self,
            results: self.result_numbers(),
        };
        writeln!(
            f,
            "target datalayout = \"{}\"\ntarget triple = \"{TRIPLE}\"\n",
            self.layout
        )?;
        printer.definitions(f)?;
        printer.body(f)?;
        printer.declarations(f)?;
        printer.metadata(f)
    }
}

fn joined<T: Display>(items: impl Iterator<Item = T>) -> String {
    items
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn quoted(text: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", text.iter().map(escape).collect::<String>())
}

fn global(name: &[u8]) -> String {
    let is_plain = name
        .iter()
        .all(|x| x.is_ascii_alphanumeric() || b"._".contains(x));
    match name.first() {
        Some(first) if is_plain && !first.is_ascii_digit() => format!("@{}", name.escape_ascii()),
        _ => format!("@{}", quoted(name)),
    }
}

/// Floats are decimal where six digits give them exactly.
fn number(ty: Type, bits: u64) -> String {
    let wide = match ty {
        Type::I1 => return (bits != 0).to_string(),
        Type::F16 => return format!("0xH{bits:04X}"),
        Type::F32 => f64::from(f32::from_bits(bits as u32)),
        Type::F64 => f64::from_bits(bits),
        _ => return sign_extend(bits, ty.bits()).to_string(),
    };
    let decimal = format!("{wide:.6e}");
    match wide.is_finite() && decimal.parse() == Ok(wide) {
        true => decimal,
        false => format!("0x{:016X}", wide.to_bits()),
    }
}

struct Printer<'a> {
    module: &'a Module,
    results: Vec<usize>,
}

impl Printer<'_> {
    fn ty(&self, ty: TypeId) -> String {
        let list = |types: &[TypeId]| joined(types.iter().map(|&ty| self.ty(ty)));
        match &self.module.types[ty] {
            TypeData::Scalar(scalar) => scalar.to_string(),
            &TypeData::Pointer(inner, 0) => format!("{}*", self.ty(inner)),
            &TypeData::Pointer(inner, space) => format!("{} addrspace({space})*", self.ty(inner)),
            &TypeData::Array(element, length) => format!("[{length} x {}]", self.ty(element)),
            &TypeData::Vector(element, lanes) => format!("<{lanes} x {}>", self.ty(element)),
            TypeData::Struct(name, fields) if name.is_empty() => format!("{{ {} }}", list(fields)),
            TypeData::Struct(name, _) => format!("%{name}"),
            TypeData::Function(types) => format!("{} ({})", self.ty(types[0]), list(&types[1..])),
        }
    }

    fn value(&self, operand: Operand) -> String {
        let id = match operand {
            Operand::Variable(index) => return global(&self.module.variables[index].name),
            Operand::Function(index) => return global(&self.module.functions[index].name),
            Operand::Inst(index) => return format!("%{}", self.results[index]),
            Operand::Constant(id) => id,
        };
        let (ty, data) = &self.module.constants[id];
        let scalar = self.module.as_scalar(self.module.inner(*ty));
        let constants =
            |ids: &[ConstantId]| joined(ids.iter().map(|&id| self.typed(Operand::Constant(id))));
        match data {
            ConstantData::Undef => "undef".to_owned(),
            ConstantData::Zero => "zeroinitializer".to_owned(),
            &ConstantData::Bits(bits) => number(scalar, bits),
            ConstantData::Struct(members) => format!("{{ {} }}", constants(members)),
            ConstantData::Array(elements) => {
                format!(
                    "[{}]",
                    joined(
                        elements
                            .iter()
                            .map(|&x| format!("{scalar} {}", number(scalar, x)))
                    )
                )
            }
            ConstantData::Element(variable, indexes) => format!(
                "getelementptr inbounds ({}, {}, {})",
                self.ty(self.module.variables[*variable].ty),
                self.typed(Operand::Variable(*variable)),
                constants(indexes)
            ),
        }
    }

    fn typed(&self, operand: Operand) -> String {
        format!(
            "{} {}",
            self.ty(self.module.type_of(operand)),
            self.value(operand)
        )
    }

    fn definitions(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for ty in &self.module.types {
            if let TypeData::Struct(name, fields) = ty
                && !name.is_empty()
            {
                writeln!(
                    f,
                    "%{name} = type {{ {} }}",
                    joined(fields.iter().map(|&x| self.ty(x)))
                )?;
            }
        }
        for variable in &self.module.variables {
            let kind = match (variable.is_external(), variable.is_constant) {
                (true, _) => format!("addrspace({}) global", variable.address_space),
                (false, true) => "internal constant".to_owned(),
                (false, false) => "internal global".to_owned(),
            };
            let (name, initialiser) = (
                global(&variable.name),
                self.typed(Operand::Constant(variable.initialiser)),
            );
            writeln!(
                f,
                "{name} = {kind} {initialiser}, align {}",
                variable.align.bytes()
            )?;
        }
        Ok(())
    }

    fn body(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "\ndefine void {}() {{", self.value(Operand::Function(0)))?;
        let mut index = 0;
        for (number, block) in self
            .module
            .insts
            .split_inclusive(Inst::ends_block)
            .enumerate()
        {
            writeln!(f, "\nblock{number}:")?;
            for inst in block {
                let result = from_fn(|f| match self.module.has_result(inst) {
                    true => write!(f, "{} = ", self.value(Operand::Inst(index))),
                    false => Ok(()),
                });
                writeln!(f, "  {result}{}", self.inst(inst))?;
                index += 1;
            }
        }
        writeln!(f, "}}\n")
    }

    fn inst(&self, inst: &Inst) -> String {
        let (ty, operands) = (self.ty(inst.ty), &inst.operands);
        let list = |operands: &[Operand]| joined(operands.iter().map(|&x| self.typed(x)));
        let (all, fast) = (list(operands), if inst.is_fast { " fast" } else { "" });
        let pair = || format!("{}, {}", self.typed(operands[0]), self.value(operands[1]));
        let label = |block: &usize| format!("label %block{block}");
        let volatile = |is_volatile| if is_volatile { " volatile" } else { "" };
        match inst.opcode {
            Opcode::Binary(op) => format!("{}{fast} {}", op.keyword(), pair()),
            Opcode::Cast(op) => format!("{} {all} to {ty}", op.keyword()),
            Opcode::ICmp(predicate) => format!("icmp {} {}", predicate.keyword(), pair()),
            Opcode::FCmp(predicate) => format!("fcmp{fast} {} {}", predicate.keyword(), pair()),
            Opcode::Select => format!("select {all}"),
            Opcode::ExtractValue(index) => format!("extractvalue {all}, {index}"),
            Opcode::Phi => {
                let pairs = operands.iter().zip(&inst.blocks);
                format!(
                    "phi {ty} {}",
                    joined(
                        pairs.map(|(&x, block)| format!("[ {}, %block{block} ]", self.value(x)))
                    )
                )
            }
            Opcode::Alloca(align) => format!(
                "alloca {}, align {}",
                self.ty(self.module.inner(inst.ty)),
                align.bytes()
            ),
            Opcode::Element => {
                let array = self.module.inner(self.module.type_of(operands[0]));
                format!("getelementptr inbounds {}, {all}", self.ty(array))
            }
            Opcode::Load(align, is) => {
                format!("load{} {ty}, {all}, align {}", volatile(is), align.bytes())
            }
            Opcode::Store(align, is) => {
                format!(
                    "store{} {}, align {}",
                    volatile(is),
                    list(&[operands[1], operands[0]]),
                    align.bytes()
                )
            }
            Opcode::AtomicRmw(op) => format!("atomicrmw {} {all} seq_cst", op.keyword()),
            Opcode::CmpXchg => format!("cmpxchg {all} seq_cst seq_cst"),
            Opcode::Call => {
                let name = self
                    .value(operands[1])
                    .parse()
                    .ok()
                    .and_then(Operation::name_of)
                    .unwrap_or_default();
                format!(
                    "call {ty} {}({})  ; {name}",
                    self.value(operands[0]),
                    list(&operands[1..])
                )
            }
            Opcode::Return => "ret void".to_owned(),
            Opcode::Branch => {
                format!(
                    "br {}",
                    joined(
                        operands
                            .iter()
                            .map(|&x| self.typed(x))
                            .chain(inst.blocks.iter().map(label))
                    )
                )
            }
            Opcode::Switch => {
                let mut cases = (operands.iter().zip(&inst.blocks))
                    .map(|(&x, block)| format!("{}, {}", self.typed(x), label(block)));
                let head = cases.next().unwrap_or_default();
                format!(
                    "switch {head} [{}\n  ]",
                    cases
                        .map(|case| format!("\n    {case}"))
                        .collect::<String>()
                )
            }
        }
    }

    fn declarations(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for function in &self.module.functions {
            if let (Some(set), TypeData::Function(types)) =
                (function.attributes, &self.module.types[function.ty])
            {
                let more = ["", " readnone", " readonly", " noduplicate"][set as usize];
                let (name, parameters) = (
                    global(&function.name),
                    joined(types[1..].iter().map(|&x| self.ty(x))),
                );
                writeln!(
                    f,
                    "declare {} {name}({parameters}) nounwind{more}",
                    self.ty(types[0])
                )?;
            }
        }
        writeln!(f)
    }

    fn metadata(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let nodes = &self.module.nodes;
        let tuples: Vec<NodeId> = (0..nodes.len())
            .filter(|&id| matches!(nodes[id], Node::Tuple(_)))
            .collect();
        let field = |id: Option<NodeId>| match id.map(|id| (id, &nodes[id])) {
            None => "null".to_owned(),
            Some((_, Node::String(text))) => format!("!{}", quoted(text)),
            Some((_, &Node::Value(operand))) => self.typed(operand),
            Some((id, Node::Tuple(_))) => {
                format!("!{}", tuples.partition_point(|&other| other < id))
            }
        };
        for &(name, node) in &self.module.named_nodes {
            writeln!(f, "!{name} = !{{{}}}", field(Some(node)))?;
        }
        writeln!(f)?;
        for (id, node) in nodes.iter().enumerate() {
            if let Node::Tuple(fields) = node {
                writeln!(
                    f,
                    "{} = !{{{}}}",
                    field(Some(id)),
                    joined(fields.iter().map(|&x| field(x)))
                )?;
            }
        }
        Ok(())
    }
}
