//! The intrinsics that are ordinary operations, and are combined and selected as those are.

use rcc_codegen::dag::{Kind, LaneAccess, Layout, Memory, Node, Nodes, int_like};
use rcc_ir::{Align, BinaryOp, FloatPredicate, IntPredicate, Result, Type};

use super::{Call, mismatch};

const UNALIGNED: Memory = Memory::plain(Align::ONE);

impl Call<'_, '_> {
    /// `None` if there is none of this name.
    pub(super) fn general(&mut self, name: &str) -> Option<Result<Nodes>> {
        let family = name.trim_start_matches("mask.").split('.').next()?;
        let value = match family {
            "pblendvb" | "blendvps" | "blendvpd" | "blendv" => self.blend(),
            "movmsk" | "pmovmskb" => self.sign_bits(),
            "ldu" => self
                .check("m")
                .and_then(|()| Ok(self.dag.load(self.result()?, self.operands[0], UNALIGNED))),
            "maskload" => self.masked_load(),
            "maskstore" => return Some(self.masked_store("mvv", [0, 2, 1])),
            "maskmov" => return Some(self.masked_store("vvm", [2, 0, 1])),
            "vcomi" => self.compare_by_number(),
            "kadd" | "ktestz" | "ktestc" => self.on_mask_bits(family),
            _ if family.starts_with("gather") => self.gather(),
            _ if family.starts_with("scatter") => return Some(self.scatter()),
            _ => self.compare_lowest(comparison(family)?),
        };
        Some(value.map(|value| Nodes::from_slice(&[value])))
    }

    /// Checks that the operands `same` are vectors of one size and number of lanes.
    fn check_alike(&self, same: &[usize]) -> Result<()> {
        let first = self.ty(same[0]);
        let is_alike = |&index: &usize| {
            self.ty(index).is_vector() && int_like(self.ty(index)) == int_like(first)
        };
        same.iter().all(is_alike).then_some(()).ok_or_else(mismatch)
    }

    fn is_negative(&mut self, vector: Node) -> Node {
        let integers = self.dag.to_int(vector);
        self.dag.icmp_int(IntPredicate::Slt, integers, 0)
    }

    fn blend(&mut self) -> Result<Node> {
        self.check("vvv").and(self.check_alike(&[0, 1, 2]))?;
        let (mask, if_true) = (
            self.is_negative(self.operands[2]),
            self.dag.bitcast(self.operands[1], self.ty(0)),
        );
        Ok(self.dag.select(mask, if_true, self.operands[0]))
    }

    fn sign_bits(&mut self) -> Result<Node> {
        self.check("v").and(self.check_alike(&[0]))?;
        let mask = self.is_negative(self.operands[0]);
        let bits = self.dag.bitcast(mask, Type::int(self.ty(0).lanes()));
        Ok(self.dag.resize(bits, Type::I32, false))
    }

    fn compare_lowest(&mut self, predicate: FloatPredicate) -> Result<Node> {
        self.check("vv").and(self.check_alike(&[0, 1]))?;
        (self.ty(0) == self.ty(1) && self.ty(0).has_floats())
            .then_some(())
            .ok_or_else(mismatch)?;
        let [left, right] = [0, 1].map(|index| self.dag.lane(self.operands[index], 0));
        let holds = self.dag.fcmp(predicate, left, right);
        Ok(self.dag.resize(holds, Type::I32, false))
    }

    /// The third argument is the predicate of `vcmpss`. Its bit 4 only says whether NaNs signal.
    fn compare_by_number(&mut self) -> Result<Node> {
        use FloatPredicate::*;
        const PREDICATES: [FloatPredicate; 16] = [
            Oeq, Olt, Ole, Uno, Une, Uge, Ugt, Ord, Ueq, Ult, Ule, False, One, Oge, Ogt, True,
        ];
        self.check("vvii")?;
        let number = self.constant(self.operands[2])? as usize;
        self.operands = &self.operands[..2];
        self.compare_lowest(PREDICATES[number % PREDICATES.len()])
    }

    fn on_mask_bits(&mut self, family: &str) -> Result<Node> {
        self.check("kk").and(self.check_alike(&[0, 1]))?;
        let ty = self.ty(0);
        let [left, right] = [0, 1].map(|index| {
            self.dag
                .bitcast(self.operands[index], Type::int(ty.lanes()))
        });
        if family == "kadd" {
            let sum = self.dag.binary(BinaryOp::Add, left, right);
            return Ok(self.dag.bitcast(sum, ty));
        }
        let left = if family == "ktestc" {
            self.dag.not(left)
        } else {
            left
        };
        let both = self.dag.binary(BinaryOp::And, left, right);
        let is_none = self.dag.icmp_int(IntPredicate::Eq, both, 0);
        Ok(self.dag.resize(is_none, Type::I32, false))
    }

    /// The access to lanes like those of `ty`, which must be of a size that a register has.
    fn access(&self, layout: Layout, ty: Type) -> Result<LaneAccess> {
        let is_usual = ty.is_vector() && matches!(ty.scalar_bits(), 8 | 16 | 32 | 64);
        is_usual
            .then(|| LaneAccess::new(UNALIGNED, layout, ty))
            .ok_or_else(mismatch)
    }

    fn masked_load(&mut self) -> Result<Node> {
        let ty = self.check("mv").and(self.result())?;
        let access = self.access(Layout::Masked, ty)?;
        (int_like(ty) == self.ty(1))
            .then_some(())
            .ok_or_else(mismatch)?;
        let operands = [
            self.operands[0],
            self.dag.int(ty, 0),
            self.is_negative(self.operands[1]),
        ];
        Ok(self.dag.node(Kind::LoadLanes(access), ty, &operands))
    }

    /// `places` are those of the address, the value and the mask.
    fn masked_store(&mut self, letters: &str, places: [usize; 3]) -> Result<Nodes> {
        self.check(letters).and(self.check_alike(&places[1..]))?;
        let [address, value, signs] = places.map(|place| self.operands[place]);
        let (access, mask) = (
            self.access(Layout::Masked, self.dag.ty(value))?,
            self.is_negative(signs),
        );
        self.dag.node(
            Kind::StoreLanes(access),
            Type::VOID,
            &[address, value, mask],
        );
        Ok(Nodes::new())
    }

    /// The access and the node's operands for a gather or scatter, from the places of its address,
    /// data, mask and indexes. It has as many lanes as both the data and the indexes have.
    fn indexed(&mut self, places: [usize; 4]) -> Result<(LaneAccess, [Node; 4])> {
        let [address, data, mask, indexes] = places.map(|place| self.operands[place]);
        let (scale, mask_type, index_type) = (
            self.constant(self.operands[4])?,
            self.dag.ty(mask),
            self.dag.ty(indexes),
        );
        let layout = Layout::Indexed {
            shift: scale.trailing_zeros() as u8,
            signed: true,
        };
        let (access, lanes) = (
            self.access(layout, self.dag.ty(data))?,
            self.dag.ty(data).lanes().min(index_type.lanes()),
        );
        let mask = match mask_type.scalar() {
            _ if mask_type.is_int() && mask_type.bits() <= 64 => {
                self.dag.bitcast(mask, Type::I1.vector(mask_type.bits()))
            }
            Type::I1 => mask,
            _ => self.is_negative(mask),
        };
        let has_lanes = lanes > 1 && self.dag.ty(mask).lanes() >= lanes;
        if !has_lanes
            || !matches!(scale, 1 | 2 | 4 | 8)
            || !matches!(index_type.scalar(), Type::I32 | Type::I64)
        {
            return Err(mismatch());
        }
        let [data, mask, indexes] =
            [data, mask, indexes].map(|vector| self.dag.shuffle(vector, vector, 0..lanes as i32));
        Ok((access, [address, data, mask, indexes]))
    }

    fn gather(&mut self) -> Result<Node> {
        self.check("vmvvi").or_else(|_| self.check("vmvki"))?;
        let (access, operands) = self.indexed([1, 0, 3, 2])?;
        let ty = self.dag.ty(operands[1]);
        let (loaded, zeros) = (
            self.dag.node(Kind::LoadLanes(access), ty, &operands),
            self.dag.int(ty, 0),
        );
        Ok(self.dag.shuffle(
            loaded,
            zeros,
            (0..self.ty(0).lanes()).map(|lane| lane.min(ty.lanes()) as i32),
        ))
    }

    fn scatter(&mut self) -> Result<Nodes> {
        self.check("mkvvi")?;
        let (access, operands) = self.indexed([0, 3, 1, 2])?;
        self.dag
            .node(Kind::StoreLanes(access), Type::VOID, &operands);
        Ok(Nodes::new())
    }
}

fn comparison(family: &str) -> Option<FloatPredicate> {
    Some(match family.trim_start_matches('u').strip_prefix("comi")? {
        "eq" => FloatPredicate::Oeq,
        "neq" => FloatPredicate::Une,
        "lt" => FloatPredicate::Olt,
        "le" => FloatPredicate::Ole,
        "gt" => FloatPredicate::Ogt,
        "ge" => FloatPredicate::Oge,
        _ => return None,
    })
}
