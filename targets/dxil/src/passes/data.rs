//! `dxil-data-scalarization` and `dxil-flatten-arrays`: give variables types without vectors and
//! without arrays of arrays.
//!
//! The bytes of a variable stay where they were. Addresses count bytes, so none has to change.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::address::Root;

/// The largest variable, far above what a driver accepts.
const MAX_BYTES: u64 = 16 << 20;

pub fn scalarise(program: &mut Program) -> Result<()> {
    retype_all(program, |types, ty| {
        if !ty.is_vector() {
            return Ok(ty);
        }
        let lane = ty.scalar();
        let is_spaced_out = u64::from(types.layout().scalar_bits(lane)) == 8 * types.size(lane);
        let element = if is_spaced_out { lane } else { Type::I8 };
        types.array(element, types.size(ty) / types.size(element))
    })
}

pub fn flatten(program: &mut Program) -> Result<()> {
    retype_all(program, |types, ty| {
        if let Some(Composite::Array { element, length }) = types.composite(ty)
            && let Some(Composite::Array {
                element,
                length: inner,
            }) = types.composite(*element)
        {
            return types.array(*element, length.saturating_mul(*inner));
        }
        Ok(ty)
    })
}

/// Applies `rule` to every part of every variable's type, from the inside out.
fn retype_all(program: &mut Program, rule: fn(&Types, Type) -> Result<Type>) -> Result<()> {
    let Program { module, functions } = program;
    let mut rewriter = Rewriter {
        rule,
        done: FxHashMap::default(),
    };
    for id in module.globals.keys() {
        if let GlobalKind::Variable { ty, .. } = module.globals[id].kind {
            let new = rewriter.rewrite(&module.types, ty)?;
            retype_global(module, id, new)?;
        }
    }
    for function in functions {
        for inst in function.all_insts().collect::<Vec<Value>>() {
            if let Op::Alloca { element, align } = function.op(inst) {
                let element = rewriter.rewrite(&module.types, element)?;
                function.set_op(inst, Op::Alloca { element, align });
            }
        }
    }
    Ok(())
}

struct Rewriter {
    rule: fn(&Types, Type) -> Result<Type>,
    done: FxHashMap<Type, Type>,
}

impl Rewriter {
    fn rewrite(&mut self, types: &Types, ty: Type) -> Result<Type> {
        if let Some(&new) = self.done.get(&ty) {
            return Ok(new);
        }
        let inside = match types.composite(ty) {
            Some(&Composite::Array { element, length }) => {
                types.array(self.rewrite(types, element)?, length)?
            }
            Some(Composite::Struct { .. }) => self.rewrite_fields(types, ty)?,
            _ => ty,
        };
        let new = (self.rule)(types, inside)?;
        self.done.insert(ty, new);
        Ok(new)
    }

    /// New fields may have other alignments, so the padding is spelled out.
    fn rewrite_fields(&mut self, types: &Types, ty: Type) -> Result<Type> {
        let (mut fields, mut end, mut is_changed) = (Vec::new(), 0, false);
        let last = (Type::VOID, types.size(ty));
        for (old, offset) in types.members(ty).chain([last]) {
            if offset > end {
                fields.push(types.array(Type::I8, offset - end)?);
            }
            let new = self.rewrite(types, old)?;
            fields.push(new);
            end = offset + types.size(old);
            is_changed |= new != old;
        }
        fields.pop();
        if !is_changed {
            return Ok(ty);
        }
        types.intern(Composite::Struct {
            name: None,
            fields: fields.into(),
            packed: true,
        })
    }
}

/// The size of a variable, or of an alloca with all its elements.
pub fn size_of(module: &Module, function: &Function, root: Root) -> Result<u64> {
    let size = match root {
        Root::Value(alloca) => function.alloca_size(&module.types, alloca),
        Root::Global(_) => (root.variable_type(module, function)).map(|ty| module.types.size(ty)),
    };
    size.filter(|&size| size <= MAX_BYTES).ok_or_else(too_large)
}

fn too_large() -> Error {
    Error::new("a variable must have a fixed size within the limit of 16 MiB")
}

/// Gives a variable another type, with the same bytes in it.
pub fn retype_global(module: &mut Module, id: GlobalId, new: Type) -> Result<()> {
    let (types, global) = (&module.types, &mut module.globals[id]);
    if let GlobalKind::Variable {
        ty, initializer, ..
    } = &mut global.kind
        && *ty != new
    {
        if types.size(new) > MAX_BYTES {
            return Err(too_large().in_symbol(&global.name));
        }
        global.align.get_or_insert(types.align(*ty));
        *ty = new;
        if let Some(old) = initializer {
            let unreadable =
                || Error::new("DXIL cannot express an initialiser with an address in it");
            *old =
                reread(types, old, 0, new).ok_or_else(|| unreadable().in_symbol(&global.name))?;
        }
    }
    Ok(())
}

/// The `ty` that lies `offset` bytes into `whole`, after whose end come zeros.
fn reread(types: &Types, whole: &Constant, offset: u64, ty: Type) -> Option<Constant> {
    if whole.is_undefined() {
        return Some(Constant::undef(ty));
    }
    if whole.is_zero() {
        return Some(Constant::zero(ty));
    }
    if types.member_count(ty).is_some() {
        let members =
            (types.members(ty)).map(|(ty, start)| reread(types, whole, offset + start, ty));
        return Some(Constant::aggregate(ty, members.collect::<Option<_>>()?));
    }
    let left = types.size(whole.ty).saturating_sub(offset);
    if (ty.is_int() || ty.is_float()) && left < types.store_size(ty) {
        let mut bytes = vec![0; types.store_size(ty) as usize];
        fold::read_bytes(types, whole, offset, &mut bytes[..left as usize])?;
        return Some(Constant::from_bits(
            ty,
            WideInt::from_le_bytes(ty.bits(), &bytes),
        ));
    }
    fold::read(types, whole, offset, ty)
}
