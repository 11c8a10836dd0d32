//! Rules for phis.

use std::hash::{Hash, Hasher};

use rcc_ir::*;
use smallvec::SmallVec;

use super::Simplifier;
use crate::patterns::Patterns;

/// The most phis that a search through phis of phis visits.
const MAX_WEB: usize = 8;
/// The most operands of a phi that is rebuilt.
const MAX_REBUILT: usize = 64;

impl Simplifier<'_> {
    pub(super) fn phi_rules(&mut self, phi: Value) -> Option<Value> {
        let block = self.f.block_of(phi)?;
        self.only_source(phi, block)
            .or_else(|| self.twin_phi(phi, block))
            .or_else(|| self.narrow_phi(phi, block))
    }

    /// The one value that reaches `phi`, through other phis too.
    fn only_source(&self, phi: Value, block: Block) -> Option<Value> {
        let f = &*self.f;
        if let Some(only) = f.only_incoming(phi) {
            return Some(only);
        }
        let mut web: SmallVec<[Value; MAX_WEB]> = smallvec::smallvec![phi];
        let (mut next, mut only, mut has_undef) = (0, None, false);
        while let Some(&member) = web.get(next) {
            next += 1;
            (f.operand_count(member) <= MAX_REBUILT).then_some(())?;
            for value in f.operands(member) {
                match f.op(value) {
                    _ if web.contains(&value) => {}
                    Op::Poison => {}
                    Op::Undef => has_undef = true,
                    Op::Phi if !self.is_defined_before(value, block) => {
                        (web.len() < MAX_WEB).then(|| web.push(value))?
                    }
                    _ => (*only.get_or_insert(value) == value).then_some(())?,
                }
            }
        }
        // `undef` may become any value but poison.
        only.filter(|&only| {
            self.is_defined_before(only, block)
                && (!has_undef || crate::patterns::is_well_defined(self.module, f, only, 2))
        })
    }

    fn is_defined_before(&self, value: Value, block: Block) -> bool {
        let is_on_edge = self.f.op(value).is_terminator();
        self.f
            .block_of(value)
            .is_none_or(|own| own != block && !is_on_edge && self.dominators.dominates(own, block))
    }

    fn twin_phi(&mut self, phi: Value, block: Block) -> Option<Value> {
        let f = &*self.f;
        // Two phis that each keep their own value on an edge are alike there.
        let inputs = |phi: Value| {
            f.operands(phi)
                .map(move |x| if x == phi { Value::NONE } else { x })
        };
        let mut hasher = rustc_hash::FxHasher::default();
        block.hash(&mut hasher);
        inputs(phi).for_each(|input| input.hash(&mut hasher));
        let twin = *self.phis.entry(hasher.finish()).or_insert(phi);
        let is_same = twin != phi
            && f.block_of(twin) == Some(block)
            && f.flags(twin) == f.flags(phi)
            && inputs(twin).eq(inputs(phi));
        is_same.then_some(twin)
    }

    /// A phi of extensions and small constants, as the extension of a narrower phi.
    fn narrow_phi(&mut self, phi: Value, block: Block) -> Option<Value> {
        let (f, ty) = (&*self.f, self.f.ty(phi));
        (ty.is_int() && f.operand_count(phi) <= MAX_REBUILT).then_some(())?;
        let first = f.operands(phi).find(|&x| !f.op(x).is_constant())?;
        let (narrow, signed) = f.extension_of(first).map(|(x, signed)| (f.ty(x), signed))?;
        let fits = |x: Value| match f.extension_of(x) {
            Some((source, own)) => (f.ty(source), own) == (narrow, signed) && f.has_one_use(x),
            None => f.as_unsigned(x).is_some_and(|x| {
                rcc_analysis::Bounds::exactly(ty.bits(), x).fits(narrow.bits(), signed)
            }),
        };
        // A single extension is better left where it may fold into a load.
        let pays = narrow == Type::I1
            || f.operands(phi).all(|x| !f.op(x).is_constant()) && narrow.bits() >= 32;
        (pays && f.operands(phi).all(fits)).then_some(())?;
        let mut operands: SmallVec<[Value; 8]> = f.operands(phi).collect();
        for x in &mut operands {
            *x = match self.f.as_unsigned(*x) {
                Some(constant) => self.int(narrow, constant),
                None => self.f.operand(*x, 0),
            };
        }
        let merged = self.f.add_phi(block, narrow, &operands);
        self.known.learn(self.f, merged);
        Some(self.resize(merged, ty, signed))
    }

    /// `inst` of a phi of constants, as a phi of the results.
    pub(super) fn fold_into_phi(&mut self, inst: Value, phi: Value) -> Option<Value> {
        let (f, op, ty) = (&*self.f, self.f.op(inst), self.f.ty(inst));
        (f.has_one_use(phi)
            && f.operand_count(phi) <= MAX_REBUILT
            && f.operands(phi).all(|x| f.op(x).is_constant()))
        .then_some(())?;
        let mut operands: SmallVec<[Constant; 2]> = f
            .operands(inst)
            .map(|x| f.as_constant(x).unwrap_or(Constant::poison(ty)))
            .collect();
        let fold = |input: Value| {
            operands[0] = f.as_constant(input)?;
            fold::operation(self.module, op, ty, &operands)
        };
        let results: Vec<Constant> = f.operands(phi).map(fold).collect::<Option<_>>()?;
        let block = f.block_of(phi)?;
        let results: Vec<Value> = results
            .into_iter()
            .map(|result| self.f.constant(result))
            .collect();
        let merged = self.f.add_phi(block, ty, &results);
        self.known.learn(self.f, merged);
        Some(self.f.only_incoming(merged).unwrap_or(merged))
    }
}
