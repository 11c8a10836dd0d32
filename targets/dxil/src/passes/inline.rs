//! `dxil-inline`: makes the entry the only function, and everything else in the module local to it.

use rcc_ir::*;
use rustc_hash::FxHashMap;

use crate::intrinsics::{self, Meaning};
use crate::operations::Operation;
use crate::resource::Resource;
use crate::shader::{self, Model, Shader};
use crate::signature::{self, Direction};

/// The most instructions that the entry may have once everything is in it.
const MAX_SIZE: u64 = 2_000_000;

type Bodies = FxHashMap<GlobalId, Function>;

pub fn run(program: &mut Program) -> Result<()> {
    let shader = Shader::new(&program.module)?;
    let module = &mut program.module;
    if !module.assembly.is_empty() {
        return Err(Error::new("DXIL cannot express module assembly"));
    }
    let mut bodies = Bodies::default();
    for mut function in program.functions.drain(..) {
        function.remove_unreachable_blocks();
        bodies.insert(function.id, function);
    }
    check_calls(module, &bodies, shader.entry)?;
    let mut entry = bodies.remove(&shader.entry).expect("the entry is defined");
    rcc_passes::inline_everything(module, &mut entry, |id| bodies.get(&id));
    // Clang 22 fills the copy of an `inout` argument before it starts that copy's lifetime.
    super::tidy::drop_hints(&mut entry);
    let name = module.globals[entry.id].name.clone();
    check_entry(module, &mut entry)
        .and_then(|()| choose_16_bits(module, &entry, &shader))
        .map_err(|error| error.in_symbol(&name))?;
    internalise(module, entry.id)?;
    program.functions.push(entry);
    Ok(())
}

/// Walks the calls from the entry, depth first, and refuses what cannot be inlined.
fn check_calls(module: &Module, bodies: &Bodies, entry: GlobalId) -> Result<()> {
    let name = |id: GlobalId| &module.globals[id].name;
    let visit = |id: GlobalId| {
        let callees = callees(module, &bodies[&id]).map_err(|error| error.in_symbol(name(id)))?;
        Ok::<_, Error>((id, callees, bodies[&id].all_insts().count() as u64))
    };
    // The size with all calls inlined; `None` while the function is on the stack.
    let mut sizes = FxHashMap::from_iter([(entry, None)]);
    let mut stack = vec![visit(entry)?];
    while let Some((id, callees, size)) = stack.last_mut() {
        if *size > MAX_SIZE {
            let message = "with its calls inlined, it is over the limit of 2,000,000 instructions";
            return Err(Error::new(message).in_symbol(name(*id)));
        }
        let Some(&callee) = callees.last() else {
            sizes.insert(*id, Some(*size));
            stack.pop();
            continue;
        };
        match sizes.get(&callee) {
            Some(Some(more)) => {
                *size += more;
                callees.pop();
            }
            Some(None) => {
                let message = format!(
                    "the call of @{} is recursive, and DXIL cannot express recursion",
                    name(callee)
                );
                return Err(Error::new(message).in_symbol(name(*id)));
            }
            None => {
                sizes.insert(callee, None);
                stack.push(visit(callee)?);
            }
        }
    }
    Ok(())
}

fn callees(module: &Module, function: &Function) -> Result<Vec<GlobalId>> {
    let mut callees = Vec::new();
    for inst in function.all_insts() {
        match function.op(inst) {
            Op::Call(site, _) => {
                callees.push(callee(module, function, inst, function.signature(site))?);
            }
            op @ (Op::Invoke(_) | Op::CallBr(_) | Op::IndirectBranch | Op::Resume | Op::VaArg) => {
                let keyword = op.keyword();
                return Err(Error::new(format!("DXIL cannot express '{keyword}'")));
            }
            _ => {}
        }
    }
    if function.has_labels() {
        return Err(Error::new("DXIL cannot express the address of a block"));
    }
    Ok(callees)
}

fn callee(module: &Module, function: &Function, call: Value, site: &Signature) -> Result<GlobalId> {
    if let Op::InlineAsm(_) = function.op(function.operand(call, 0)) {
        return Err(Error::new("DXIL cannot express inline assembly"));
    }
    let Some((id, signature)) =
        (function.direct_callee(call)).zip(function.callee_signature(module, call))
    else {
        return Err(Error::new("DXIL cannot express an indirect call"));
    };
    let fault = if module.globals[id].is_declaration() {
        "it has no definition"
    } else if !rcc_passes::matches_definition(site, signature) {
        "the call does not fit its signature"
    } else {
        return Ok(id);
    };
    Err(Error::new(format!(
        "DXIL has no calls, and @{} cannot be inlined: {fault}",
        module.globals[id].name
    )))
}

fn check_entry(module: &Module, entry: &mut Function) -> Result<()> {
    let signature = entry.own_signature(module);
    if signature.result.ty != Type::VOID || !signature.params.is_empty() {
        return Err(Error::new(
            "the entry of a shader must take and return nothing",
        ));
    }
    // Only the passes make operations, so their arguments are never checked.
    for inst in entry.all_insts() {
        if let Op::Intrinsic(intrinsic, _) = entry.op(inst)
            && (Operation::of(module, entry, inst).is_some()
                || intrinsics::meaning(module, entry, inst) == Some(Meaning::CastHandle))
        {
            return Err(intrinsics::unsupported(module, intrinsic));
        }
    }
    intrinsics::check(module, entry)
}

/// Turns native 16-bit types on if the shader cannot do without them. Otherwise `i16` is widened.
fn choose_16_bits(module: &mut Module, entry: &Function, shader: &Shader) -> Result<()> {
    let mut is_needed = entry
        .all_insts()
        .any(|inst| needs_16_bits(module, entry, inst));
    for direction in [Direction::Input, Direction::Output] {
        let elements = signature::read(module, shader, direction)?;
        is_needed |= elements.iter().any(|element| element.ty.bits() == 16);
    }
    if !is_needed || shader::has_16_bits(module) {
        return Ok(());
    }
    (shader.model).require(Model::NATIVE_16_BITS, "a 16-bit type")?;
    let one = MetadataValue::Constant(Constant::int(Type::I32, 1));
    let key = MetadataValue::String(shader::NATIVE_16_BITS_FLAG.into());
    let fields = [one.clone(), key, one].map(|value| MetadataField { name: None, value });
    let flag = MetadataNode {
        fields: fields.into(),
        ..MetadataNode::default()
    };
    let flag = module.metadata.push(flag);
    let lists = &mut module.named_metadata;
    match lists.iter_mut().find(|list| list.0 == "llvm.module.flags") {
        Some((_, flags)) => {
            let key = Some(shader::NATIVE_16_BITS_FLAG.as_bytes());
            flags.retain(|&id| module.metadata[id].element(1).and_then(|x| x.as_string()) != key);
            flags.push(flag);
        }
        None => lists.push(("llvm.module.flags".into(), vec![flag])),
    }
    Ok(())
}

fn needs_16_bits(module: &Module, function: &Function, inst: Value) -> bool {
    let mut scalars = (function.operands(inst).chain([inst])).map(|x| function.ty(x).scalar());
    match intrinsics::meaning(module, function, inst) {
        Some(Meaning::Binding | Meaning::ImplicitBinding) => {
            Resource::new(&module.types, function.ty(inst)).is_ok_and(|resource| {
                resource.element.scalar_bits() == 16 || resource.stride % 4 == 2
            })
        }
        Some(_) => scalars.any(|ty| ty == Type::F16 || ty == Type::I16),
        None => scalars.any(|ty| ty == Type::F16),
    }
}

/// Nothing links to a shader, so whatever its entry does not reach can go.
fn internalise(module: &mut Module, entry: GlobalId) -> Result<()> {
    for (id, global) in &mut module.globals {
        let has_entries = global
            .defining_constant()
            .is_some_and(|list| !list.is_zero());
        if has_entries && (global.name == "llvm.global_ctors" || global.name == "llvm.global_dtors")
        {
            return Err(Error::new(format!(
                "nothing runs @{} in a shader: the entry must make those calls",
                global.name
            )));
        }
        global.comdat = None;
        match &mut global.kind {
            _ if id == entry => global.linkage = Linkage::External,
            GlobalKind::Function { defined, .. } => {
                (*defined, global.linkage) = (false, Linkage::External);
                global.attachments.clear();
            }
            GlobalKind::Variable {
                initializer: None, ..
            } => {}
            _ => (global.linkage, global.visibility) = (Linkage::Internal, Visibility::Default),
        }
    }
    Ok(())
}
