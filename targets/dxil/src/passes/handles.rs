//! `dxil-forward-handles`: brings handles from the globals and allocas that hold them to their uses.
//!
//! The entry is the only function and runs once, so a private global is as good as an alloca. Those
//! that are accessed at constant offsets become allocas, and SROA does the rest. What stays in memory
//! is left to `dxil-trace-pointers`.

use rcc_ir::*;
use rcc_passes::Options;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{each, pipeline, tidy};
use crate::emit::Emitter;
use crate::resource::{self, Binding};
use crate::shader::{Shader, named_nodes};
use crate::target::PRIVATE;

/// Each round frees the globals whose addresses were kept in those of the round before.
const MAX_ROUNDS: usize = 8;
const MAX_LOCALISED_BYTES: u64 = 4096;
const CONSTANT_BUFFERS: &str = "hlsl.cbs";

pub fn run(program: &mut Program, options: &Options) -> Result<()> {
    let entry = Shader::new(&program.module)?.entry;
    if program
        .functions
        .iter()
        .any(|function| function.id != entry)
    {
        return Err(Error::new(
            "dxil-forward-handles must come after dxil-inline",
        ));
    }
    let quiet = Options::new(options.level, options.targets);
    let promote = |program: &mut Program| {
        pipeline("sroa").required().run(program, &quiet)?;
        each(program, tidy::run)
    };
    promote(program)?;
    each(program, |module, function| {
        hoist_allocas(function)?;
        expand_constants(function);
        bind_constant_buffers(module, function)
    })?;
    (program.module.named_metadata).retain(|list| list.0 != CONSTANT_BUFFERS);
    for _ in 0..MAX_ROUNDS {
        promote(program)?;
        if !localise_globals(&mut program.module, &mut program.functions[0]) {
            break;
        }
    }
    Ok(())
}

/// DXIL's allocas are in the entry block. One in a loop can move there unless the objects of two
/// iterations may be live at once, which takes an address that is merged or stored.
fn hoist_allocas(function: &mut Function) -> Result<()> {
    let mut kept = FxHashSet::default();
    for inst in function.all_insts() {
        let skipped = match function.op(inst) {
            Op::Phi => 0,
            Op::Store(_) | Op::Select => 1,
            _ => continue,
        };
        let operands = function.operands(inst).skip(skipped);
        kept.extend(operands.map(|x| rcc_analysis::underlying_object(function, x)));
    }
    let loops = rcc_analysis::Loops::new(function, &Dominators::new(function));
    for inst in function.all_insts().collect::<Vec<Value>>() {
        if !matches!(function.op(inst), Op::Alloca { .. }) || function.is_static_alloca(inst) {
            continue;
        }
        if function.as_unsigned(function.operand(inst, 0)).is_none() {
            return Err(Error::new("DXIL cannot express an alloca of variable size"));
        }
        let in_loop = function
            .block_of(inst)
            .and_then(|block| loops.loop_of(block));
        if in_loop.is_some() && kept.contains(&inst) {
            return Err(Error::new(
                "DXIL cannot express an alloca in a loop whose address outlives its iteration",
            ));
        }
        function.prepend(inst, function.entry());
    }
    Ok(())
}

/// The constants that are in use.
fn constants(function: &Function) -> impl Iterator<Item = Value> + '_ {
    let values = (0..function.value_count()).map(Value::new);
    values.filter(|&value| function.op(value).is_constant() && function.use_count(value) > 0)
}

/// Computes constant expressions by instructions, at the start of the function.
pub(super) fn expand_constants(function: &mut Function) {
    fn build(builder: &mut Builder, constant: &Constant) -> Value {
        let ConstantKind::Expression(expression) = &constant.kind else {
            return builder.function.constant(constant.clone());
        };
        let operands: Vec<Value> =
            (expression.operands.iter().map(|x| build(builder, x))).collect();
        builder.inst(expression.op, constant.ty, &operands)
    }
    let expressions: Vec<(Value, Constant)> = constants(function)
        .filter_map(|value| Some((value, function.as_constant(value)?)))
        .filter(|(_, constant)| matches!(constant.kind, ConstantKind::Expression(_)))
        .collect();
    let start = function.gather_static_allocas();
    let mut builder = Builder::before(function, start);
    let pairs: Vec<(Value, Value)> = (expressions.iter())
        .map(|(value, constant)| (*value, build(&mut builder, constant)))
        .collect();
    function.redirect_uses(&pairs);
}

/// For each member of a constant buffer: the global that holds the buffer's handle, and its offset.
fn buffer_members(module: &Module) -> Result<FxHashMap<GlobalId, (GlobalId, u64)>> {
    let global = |field: &MetadataField| match &field.value {
        MetadataValue::Constant(Constant {
            kind: ConstantKind::Global { id, offset: 0 },
            ..
        }) => Some(*id),
        _ => None,
    };
    let (types, mut members) = (&module.types, FxHashMap::default());
    for node in named_nodes(module, CONSTANT_BUFFERS) {
        let Some(holder) = node.fields.first().and_then(global) else {
            continue;
        };
        let GlobalKind::Variable { ty, .. } = module.globals[holder].kind else {
            continue;
        };
        let layout = resource::Resource::new(types, ty)?.element;
        let fields = (types.members(layout)).filter(|field| !resource::is_padding(types, field.0));
        for (member, (_, offset)) in node.fields[1..].iter().zip(fields) {
            members.extend(global(member).map(|id| (id, (holder, offset))));
        }
    }
    Ok(members)
}

/// Replaces the globals that stand for members of constant buffers by pointers into those.
fn bind_constant_buffers(module: &Module, function: &mut Function) -> Result<()> {
    let members = buffer_members(module)?;
    let mut handles = FxHashMap::default();
    for inst in function.all_insts() {
        if let Op::Store(_) = function.op(inst)
            && let [address, handle] = function.leading_operands(inst)
            && let Op::Global { id, offset: 0 } = function.op(address)
            && Binding::of(module, function, handle).is_ok_and(|binding| binding.is_some())
            && function
                .operands(handle)
                .all(|x| function.op(x).is_constant())
        {
            handles.insert(id, handle);
        }
    }
    let used: Vec<Value> = constants(function).collect();
    let start = function.gather_static_allocas();
    let e = Emitter::before(module, function, start);
    let mut pairs = Vec::new();
    for value in used {
        let Op::Global { id, offset } = e.op(value) else {
            continue;
        };
        let Some(&(holder, field)) = members.get(&id) else {
            continue;
        };
        let &original = handles.get(&holder).ok_or_else(|| {
            let name = &module.globals[holder].name;
            Error::new(format!(
                "the constant buffer @{name} is never given a binding"
            ))
        })?;
        // The initialiser of a static variable may read the buffer before its handle is made.
        let handle = e.inst(e.op(original), e.ty(original), &e.operands(original));
        let base = e.dx("resource.getpointer", e.ty(value), &[handle, e.word(0)])?;
        pairs.push((value, e.offset(base, offset.wrapping_add(field as i64))));
    }
    function.redirect_uses(&pairs);
    Ok(())
}

/// The globals that are used other than at constant offsets.
fn pinned_globals(module: &Module, function: &Function) -> FxHashSet<GlobalId> {
    use Intrinsic::{Memcpy, Memmove, Memset};
    let mut pinned = FxHashSet::default();
    let mut pin = |constant: &Constant| constant.for_each_global(&mut |id| _ = pinned.insert(id));
    (module
        .globals
        .values()
        .filter_map(Global::defining_constant))
    .for_each(&mut pin);
    for inst in function.all_insts() {
        let addresses = match function.op(inst) {
            Op::Load(_) | Op::Store(_) => 1,
            Op::Intrinsic(Memcpy | Memmove | Memset, _) => 2,
            _ => 0,
        };
        for (index, operand) in function.operands(inst).enumerate() {
            match function.op(operand) {
                Op::Global { .. } if index < addresses => {}
                _ => function.as_constant(operand).iter().for_each(&mut pin),
            }
        }
    }
    pinned
}

/// Returns whether there were any. Each global stays, as the constant that its alloca starts as.
fn localise_globals(module: &mut Module, function: &mut Function) -> bool {
    let pinned = pinned_globals(module, function);
    let mut allocas = FxHashMap::default();
    let mut localised = Vec::new();
    let mut pairs = Vec::new();
    let start = function.gather_static_allocas();
    for value in constants(function).collect::<Vec<Value>>() {
        if let Op::Global { id, offset } = function.op(value)
            && let global = &module.globals[id]
            && let GlobalKind::Variable {
                ty,
                initializer: Some(_),
                constant: false,
                ..
            } = global.kind
            && global.address_space == PRIVATE
            && module.types.size(ty) <= MAX_LOCALISED_BYTES
            && !pinned.contains(&id)
        {
            let mut builder = Builder::before(function, start);
            let alloca = *allocas.entry(id).or_insert_with(|| {
                localised.push(id);
                let align = module.types.align(ty).max(global.align.unwrap_or_default());
                let one = builder.function.int(Type::I32, 1);
                builder.inst(Op::Alloca { element: ty, align }, Type::PTR, &[one])
            });
            pairs.push((value, builder.offset(alloca, offset, Flags::empty())));
        }
    }
    function.redirect_uses(&pairs);
    for &id in &localised {
        if let GlobalKind::Variable {
            ty,
            initializer: Some(initializer),
            constant,
            ..
        } = &mut module.globals[id].kind
        {
            *constant = true;
            if !initializer.is_undefined() {
                let source = function.global(Type::PTR, id, 0);
                let size = function.int(Type::I32, module.types.size(*ty) as i64);
                let arguments = [allocas[&id], source, size, function.bool(false)];
                Builder::before(function, start).intrinsic(
                    Intrinsic::Memcpy,
                    Type::VOID,
                    &arguments,
                );
            }
        }
    }
    !localised.is_empty()
}
