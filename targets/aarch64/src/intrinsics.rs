//! The `llvm.aarch64.*` intrinsics. Nearly all are one instruction of the same name, so a call is
//! matched against the rows of the table by its types.

use rcc_codegen::dag::{Dag, Kind, Node, Nodes, Reach, TargetOp};
use rcc_ir::{Error, Intrinsic, Result, Type};
use smallvec::SmallVec;

use crate::inst::{Inst, Shape};
use crate::table::{Field, Op, Sizing, View, named, system_register};

/// A node that is one instruction. Its results are the instruction's first registers, and its
/// operands are what the instruction reads, in order.
pub fn pack(op: Op, shape: Shape, reach: Reach) -> TargetOp {
    let number = (op as u32) << 8 | shape as u32;
    TargetOp { number, reach }
}

pub fn unpack(op: TargetOp) -> (Op, Shape) {
    (
        Op::ALL[op.number as usize >> 8],
        Shape::ALL[op.number as usize & 0xff],
    )
}

fn reduction(stem: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match stem {
        "saddv" | "uaddv" => ReduceAdd,
        "sminv" => ReduceSMin,
        "smaxv" => ReduceSMax,
        "uminv" => ReduceUMin,
        "umaxv" => ReduceUMax,
        "faddv" => ReduceFAdd,
        "fminv" => ReduceFMinimum,
        "fmaxv" => ReduceFMaximum,
        "fminnmv" => ReduceFMin,
        "fmaxnmv" => ReduceFMax,
        _ => return None,
    })
}

fn mnemonic(stem: &str) -> &str {
    match stem {
        "vsli" | "vsri" => &stem[1..],
        "vcvtfxs2fp" => "scvtf",
        "vcvtfxu2fp" => "ucvtf",
        "vcvtfp2fxs" => "fcvtzs",
        "vcvtfp2fxu" => "fcvtzu",
        "vcvtfp2hf" => "fcvtn",
        "vcvthf2fp" => "fcvtl",
        "pmull64" | "cls64" => &stem[..stem.len() - 2],
        "sqdmulls" | "eor3s" | "eor3u" | "bcaxs" | "bcaxu" => &stem[..stem.len() - 1],
        "break" => "brk",
        _ if stem.starts_with("tb") || stem.starts_with("ld1x") || stem.starts_with("st1x") => {
            stem.get(..3).unwrap_or(stem)
        }
        _ => stem.trim_end_matches("lane"),
    }
}

pub fn lower(
    dag: &mut Dag,
    name: &str,
    results: &[Type],
    operands: &[Node],
) -> Result<Option<Nodes>> {
    let Some(name) = name.strip_prefix("aarch64.") else {
        return Ok(None);
    };
    let mut words = name.split('.');
    let is_family = |word: &&str| matches!(*word, "neon" | "crypto" | "sisd" | "scalar");
    let stem = words.find(|word| !is_family(word)).unwrap_or("");
    // Vectors of one lane have nothing to interleave.
    let first = results
        .first()
        .copied()
        .or(operands.first().map(|&first| dag.ty(first)));
    let stem = match stem {
        "ld2" | "ld3" | "ld4" | "st2" | "st3" | "st4"
            if first.is_some_and(|ty| ty.lanes() == 1) =>
        {
            if results.is_empty() {
                "st1"
            } else {
                "ld1"
            }
        }
        _ => stem,
    };
    let is_signed = stem.starts_with('s');
    let mut call = Call {
        dag,
        results,
        operands: operands.into(),
        is_signed,
    };
    match (stem, results, operands) {
        (_, &[ty], &[vector]) if let Some(intrinsic) = reduction(stem) => {
            call.reduce(intrinsic, ty, vector)
        }
        ("saddlv" | "uaddlv", _, &[vector]) if call.dag.ty(vector).lanes() == 2 => {
            call.named(&stem.replace('v', "p"), Reach::Operands)
        }
        ("get" | "set", ..) => {
            let Some(register) = words.next().and_then(system_register) else {
                return Ok(None);
            };
            call.operands.insert(0, call.dag.int(Type::I32, register));
            call.named(if stem == "get" { "mrs" } else { "msr" }, Reach::Anything)
        }
        ("isb", ..) => {
            call.operands.clear();
            call.named(stem, Reach::Anything)
        }
        ("ldxr" | "ldaxr" | "stxr" | "stlxr", ..) => call.exclusive(stem),
        ("ldxp" | "ldaxp" | "stxp" | "stlxp", ..) | (_, [], _) => {
            call.named(mnemonic(stem), Reach::Anything)
        }
        _ if stem.starts_with("ld") => call.named(mnemonic(stem), Reach::Reads),
        _ => call.named(mnemonic(stem), Reach::Operands),
    }
}

struct Call<'c, 'a> {
    dag: &'c mut Dag<'a>,
    results: &'c [Type],
    operands: Nodes,
    /// How a result that is wider than its register is extended.
    is_signed: bool,
}

/// How an instruction takes an operand of the call.
enum Taken {
    Register(Shape),
    Number(i64),
}

fn mismatch() -> Error {
    Error::new("no instruction takes these types and constants")
}

/// Whether a register of this shape holds a `ty`.
fn holds(ty: Type, view: View, shape: Shape, has_any_lanes: bool) -> bool {
    let own = view.of(shape);
    match own {
        _ if !ty.is_primitive() => false,
        _ if view.is_lane() => {
            ty.is_vector() && (view == View::Quads || ty.scalar_bits() == own.bits())
        }
        Shape::W | Shape::X => ty.is_int() && ty.bits() == own.bits(),
        Shape::Q | Shape::Q1 => ty.bits() == 128,
        _ => ty.bits() == own.bits() && (ty.scalar_bits() == own.lane_bits() || has_any_lanes),
    }
}

/// The legal type in which a register of this shape holds a `ty`.
fn holder(ty: Type, shape: Shape) -> Type {
    match ty.bits() {
        _ if shape.is_general() || ty.lanes() > 1 || ty.is_float() => ty,
        32 => Type::F32,
        64 => Type::F64,
        _ => Type::F128,
    }
}

impl Call<'_, '_> {
    fn reduce(&mut self, intrinsic: Intrinsic, ty: Type, vector: Node) -> Result<Option<Nodes>> {
        let from = self.dag.ty(vector);
        let is_float = intrinsic.info().name.contains(".f");
        let fits = if is_float {
            ty.is_float() && from.scalar() == ty
        } else {
            ty.is_int() && from.has_ints()
        };
        if !fits || !from.is_vector() {
            return Err(mismatch());
        }
        let total = self
            .dag
            .node(Kind::Intrinsic(intrinsic), from.scalar(), &[vector]);
        Ok(Some(Nodes::from_slice(&[self.dag.resize(
            total,
            ty,
            self.is_signed,
        )])))
    }

    /// The value is an `i64`, and the last operand is the size of the access.
    fn exclusive(&mut self, stem: &str) -> Result<Option<Nodes>> {
        let size = self.operands.pop().and_then(|size| self.dag.as_int(size));
        let (suffix, ty) = match size.ok_or_else(mismatch)? {
            1 => ("b", Type::I32),
            2 => ("h", Type::I32),
            4 => ("", Type::I32),
            8 => ("", Type::I64),
            _ => return Err(mismatch()),
        };
        let (mut operands, mut results) = (self.operands.clone(), [ty]);
        if let [value, _] = &mut operands[..]
            && self.dag.ty(*value).is_int()
        {
            (*value, results[0]) = (self.dag.resize(*value, ty, false), Type::I32);
        }
        let mut narrow = Call {
            dag: self.dag,
            results: &results,
            operands,
            is_signed: false,
        };
        let found = narrow
            .named(&format!("{stem}{suffix}"), Reach::Anything)?
            .ok_or_else(mismatch)?;
        let &[wanted] = self.results else {
            return Err(mismatch());
        };
        let wanted = if wanted.is_int() { wanted } else { ty };
        Ok(Some(Nodes::from_slice(&[self
            .dag
            .resize(found[0], wanted, false)])))
    }

    fn named(&mut self, mnemonic: &str, reach: Reach) -> Result<Option<Nodes>> {
        let rows = named(mnemonic);
        if rows.is_empty() {
            return Ok(None);
        }
        let found = rows
            .iter()
            .find_map(|&(op, shape)| Some((op, shape, self.places(op, shape)?)));
        let (op, shape, (given, taken)) = found.ok_or_else(mismatch)?;
        let mut operands = Nodes::new();
        for (&operand, place) in self.operands.iter().zip(taken) {
            operands.push(match place {
                Taken::Register(own) => {
                    self.dag.bitcast(operand, holder(self.dag.ty(operand), own))
                }
                Taken::Number(number) => self.dag.int(Type::I64, number),
            });
        }
        let held = |(&ty, &own): (&Type, &Shape)| match own.bits() < ty.bits() && ty.is_int() {
            true => Type::int(own.bits()).vector(64 / own.bits()),
            false => holder(ty, own),
        };
        let types: SmallVec<[Type; 4]> = self.results.iter().zip(&given).map(held).collect();
        let made = self
            .dag
            .target_node(pack(op, shape, reach), &types, &operands)?;
        let converted = made.into_iter().zip(self.results).map(|(result, &ty)| {
            if !ty.is_int() || !self.dag.ty(result).is_vector() {
                return self.dag.bitcast(result, ty);
            }
            let lane = self.dag.lane(result, 0);
            self.dag.resize(lane, ty, self.is_signed)
        });
        Ok(Some(converted.collect()))
    }

    /// If the call fits the row: the shape of each result, and how each operand is taken.
    fn places(&self, op: Op, shape: Shape) -> Option<(Vec<Shape>, Vec<Taken>)> {
        let (form, dag) = (op.form(), &*self.dag);
        let has_any_lanes = form.sizing == Sizing::Fixed && shape == Shape::B16;
        let (mut given, mut taken) = (Vec::new(), Vec::new());
        let (mut inst, mut numbers) = (Inst::new(op, shape, &[], &[]), 0);
        for &field in &form.fields {
            let next = |taken: &Vec<_>| self.operands.get(taken.len()).copied();
            match field {
                Field::Register { view, count, .. } => {
                    for _ in 0..count.max(1) {
                        let result = self.results.get(given.len());
                        if let Some(&ty) = result {
                            let is_sum =
                                view == View::LongElement && ty == Type::I32 && shape.size() == 0;
                            (is_sum || holds(ty, view, shape, has_any_lanes)).then_some(())?;
                            given.push(view.of(shape));
                        }
                        if result.is_none() || form.accumulates {
                            holds(dag.ty(next(&taken)?), view, shape, has_any_lanes)
                                .then_some(())?;
                            taken.push(Taken::Register(view.of(shape)));
                        }
                    }
                }
                Field::Number(_) => {
                    // A scalar form has its constant in the first lane alone.
                    let operand = next(&taken)?;
                    let is_vector = dag.kind(operand) == Kind::BuildVector;
                    let number = dag.as_int(if is_vector {
                        dag.operand(operand, 0)
                    } else {
                        operand
                    })? as i64;
                    (inst.numbers[numbers], numbers) = (number, numbers + 1);
                    taken.push(Taken::Number(number));
                }
                Field::Address(_) => {
                    (dag.ty(next(&taken)?) == Type::I64).then_some(())?;
                    taken.push(Taken::Register(Shape::X));
                }
            }
        }
        let is_whole = given.len() == self.results.len() && taken.len() == self.operands.len();
        (is_whole && inst.encode().is_some()).then_some((given, taken))
    }
}
