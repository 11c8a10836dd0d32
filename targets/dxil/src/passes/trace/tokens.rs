//! Pointers and handles as 32-bit numbers, for memory and `ptrtoint`: the number of the origin in the
//! top bits, plus an offset or an index into a range of registers.

use rcc_ir::*;

use super::origins::{Facts, Origin, Origins};
use super::{OFFSET, Parts, SELECTOR, SLOT};
use crate::address::Root;
use crate::emit::Emitter;
use crate::passes::data;

const SHIFT: i64 = 22;
/// Offsets reach this far in both directions.
const REACH: i64 = 1 << (SHIFT - 1);
const MAX_ORIGINS: u32 = (1 << (32 - SHIFT)) - 1;

/// Fails unless every value with these facts has a token.
pub fn check(module: &Module, function: &Function, origins: &Origins, facts: &Facts) -> Result<()> {
    for &number in &facts.origins {
        let fault = match origins.origin(number) {
            _ if number > MAX_ORIGINS => "in a shader with over 1,023 variables and resources",
            Origin::Resource(_) if facts.is_pointer => "that points into a resource",
            Origin::Variable(root)
                if data::size_of(module, function, root).is_ok_and(|size| size >= REACH as u64) =>
            {
                "that points into a variable of 2 MiB or more"
            }
            _ => continue,
        };
        return Err(Error::new(format!(
            "DXIL cannot store, or turn into an integer, a pointer or handle {fault}"
        )));
    }
    Ok(())
}

/// The offset is in bytes.
pub fn encode(e: &Emitter, parts: Parts) -> Value {
    e.add(
        e.shl(parts[SELECTOR], SHIFT),
        e.add(parts[SLOT], parts[OFFSET]),
    )
}

pub fn decode(e: &Emitter, token: Value, facts: &Facts) -> Parts {
    let mut parts = [e.word(0); 6];
    parts[SELECTOR] = e.lshr(e.add(token, REACH), SHIFT);
    let rest = e.sub(token, e.shl(parts[SELECTOR], SHIFT));
    if facts.is_pointer {
        parts[OFFSET] = e.ashr(rest, i64::from(facts.granule.log2()));
    } else {
        parts[SLOT] = rest;
    }
    parts
}

/// The global and offset that a constant pointer is, in whatever address space.
fn address(constant: &Constant) -> Option<(GlobalId, i64)> {
    match &constant.kind {
        &ConstantKind::Global { id, offset } => Some((id, offset)),
        ConstantKind::Expression(expression) => match (expression.op, &expression.operands[..]) {
            (Op::Cast(CastOp::AddrSpaceCast), [source]) => address(source),
            (Op::Address { offset: more, .. }, [base]) => {
                address(base).map(|(id, offset)| (id, offset.wrapping_add(more)))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The type, global and offset of each pointer in an initialiser.
pub fn addresses_in(constant: &Constant) -> Vec<(Type, GlobalId, i64)> {
    match &constant.kind {
        ConstantKind::Aggregate(members) => members.iter().flat_map(addresses_in).collect(),
        _ => Vec::from_iter(address(constant).map(|(id, offset)| (constant.ty, id, offset))),
    }
}

/// Replaces the pointers in initialisers by their tokens.
pub fn encode_initialisers(module: &mut Module, origins: &Origins) -> Result<()> {
    for global in module.globals.values_mut() {
        if let GlobalKind::Variable {
            ty,
            initializer: Some(old),
            ..
        } = &mut global.kind
            && !addresses_in(old).is_empty()
        {
            *old = encoded(&module.types, origins, old)?;
            *ty = old.ty;
        }
    }
    Ok(())
}

fn encoded(types: &Types, origins: &Origins, constant: &Constant) -> Result<Constant> {
    if let Some((id, offset)) = address(constant) {
        let number = i64::from(origins.number(Origin::Variable(Root::Global(id))));
        return Ok(Constant::int(
            Type::I32,
            (number << SHIFT).wrapping_add(offset),
        ));
    }
    let ConstantKind::Aggregate(members) = &constant.kind else {
        return Ok(constant.clone());
    };
    let members = members.iter().map(|member| encoded(types, origins, member));
    let members: Vec<Constant> = members.collect::<Result<_>>()?;
    if members
        .iter()
        .zip(0..)
        .all(|(new, index)| constant.member(types, index).as_ref() == Some(new))
    {
        return Ok(constant.clone());
    }
    // A token has the size and alignment of a pointer, so a struct lays them all out as before.
    let ty = types.intern(Composite::Struct {
        name: None,
        fields: members.iter().map(|member| member.ty).collect(),
        packed: matches!(
            types.composite(constant.ty),
            Some(Composite::Struct { packed: true, .. })
        ),
    })?;
    Ok(Constant::aggregate(ty, members))
}
