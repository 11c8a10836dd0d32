//! Replaces a switch that only chooses constants with arithmetic, or with a load from a table.

use rcc_ir::*;

use crate::Context;

const MIN_CASES: usize = 3;
/// The least share of a table's entries, in percent, that must be cases.
const MIN_DENSITY: u64 = 40;

pub fn run(function: &mut Function, cx: &mut Context) {
    let is_switch = |&block: &Block| function.op(function.terminator(block)) == Op::Switch;
    for block in function.blocks().filter(is_switch).collect::<Vec<Block>>() {
        if let Some(plan) = Plan::new(function, cx, block) {
            plan.apply(function, cx, block);
        }
    }
}

/// How one phi's value follows from the index, which is the switch's value less the least case.
enum Lookup {
    /// `first + step * index`.
    Linear {
        first: Constant,
        step: u64,
    },
    /// The entries side by side in one integer of this type.
    Bits(Type, u64),
    Table(Constant),
}

struct Plan {
    merge: Block,
    least: i64,
    length: u64,
    needs_range_check: bool,
    lookups: Vec<(Value, Lookup)>,
}

impl Plan {
    fn new(function: &Function, cx: &Context, block: Block) -> Option<Plan> {
        let switch = function.terminator(block);
        let cases: Vec<i64> = function
            .operands(switch)
            .skip(1)
            .map(|case| function.as_signed(case))
            .collect::<Option<_>>()?;
        let least = *cases.iter().min().filter(|_| cases.len() >= MIN_CASES)?;
        let length = cases.iter().max()?.abs_diff(least).checked_add(1)?;
        (length <= 64.max(100 * cases.len() as u64 / MIN_DENSITY)).then_some(())?;
        let arrival = |index: usize| {
            let edge = function.successors(block)[index];
            let only_jumps = function
                .first(edge.block)
                .is_some_and(|first| function.op(first) == Op::Jump);
            if only_jumps {
                function.successors(edge.block)[0]
            } else {
                edge
            }
        };
        let merge = arrival(1).block;
        (1..=cases.len())
            .all(|index| arrival(index).block == merge)
            .then_some(())?;
        let has_default = function
            .first(function.successor(block, 0))
            .is_some_and(|x| function.op(x) != Op::Unreachable);
        let mut lookups = Vec::new();
        for phi in function.phis(merge) {
            let result = |index: usize| {
                let edge = Some(arrival(index)).filter(|edge| edge.block == merge)?;
                function
                    .as_constant(function.operand(phi, edge.index as usize))
                    .filter(|x| is_storable(cx.module, x))
            };
            let has_holes = has_default && length > cases.len() as u64;
            let mut entries = vec![result(usize::from(!has_holes))?; length as usize];
            for (index, case) in cases.iter().enumerate() {
                entries[case.abs_diff(least) as usize] = result(index + 1)?;
            }
            let may_load = 100 * cases.len() as u64 >= MIN_DENSITY * length
                && cx
                    .signature
                    .attributes
                    .string("no-jump-tables")
                    .is_none_or(|x| x != "true");
            lookups.push((phi, Lookup::new(cx.module, entries, may_load)?));
        }
        let is_total = length - 1 == low_mask(function.ty(function.operand(switch, 0)).bits());
        (!lookups.is_empty()).then_some(Plan {
            merge,
            least,
            length,
            needs_range_check: has_default && !is_total,
            lookups,
        })
    }

    fn apply(self, function: &mut Function, cx: &mut Context, block: Block) {
        let (switch, body) = (function.terminator(block), function.create_block());
        let value = function.operand(switch, 0);
        let mut builder = Builder::before(function, switch);
        let index = if self.least == 0 {
            value
        } else {
            builder.binary_int(BinaryOp::Sub, value, self.least)
        };
        let length = builder
            .function
            .int(builder.function.ty(index), self.length as i64);
        let is_inside = self
            .needs_range_check
            .then(|| builder.icmp(IntPredicate::Ult, index, length));
        builder.position = Position::End(body);
        for (phi, lookup) in self.lookups {
            let result = lookup.build(&mut builder, cx, index, phi);
            builder.function.push_operand(phi, result);
        }
        builder.jump(self.merge);
        function.keep_only_successor(block, 0);
        match is_inside {
            Some(condition) => {
                function.add_edge(block, body);
                function.swap_successors(block, 0, 1);
                function.set_op(switch, Op::Branch);
                function.set_operands(switch, &[condition]);
            }
            None => function.redirect_edge(block, 0, body),
        }
    }
}

/// Whether a constant is known when the program is loaded.
fn is_storable(module: &Module, constant: &Constant) -> bool {
    match constant.kind {
        ConstantKind::Global { id, .. } => {
            module.globals[id].thread_local.is_none()
                && module.globals[id].dll_storage != DllStorage::Import
        }
        ConstantKind::Expression(_) | ConstantKind::BlockAddress { .. } => false,
        _ => constant.ty.is_primitive() && !constant.ty.is_vector(),
    }
}

impl Lookup {
    fn new(module: &Module, entries: Vec<Constant>, may_load: bool) -> Option<Lookup> {
        let (ty, length) = (entries[0].ty, entries.len() as u64);
        let number = |entry: &Constant| {
            entry
                .as_bits()
                .filter(|_| ty.is_int() && ty.bits() <= 64)
                .map(|bits| bits.word(0))
        };
        if entries.iter().all(|entry| *entry == entries[0]) {
            return Some(Lookup::Linear {
                first: entries[0].clone(),
                step: 0,
            });
        }
        if let Some(numbers) = entries.iter().map(number).collect::<Option<Vec<u64>>>() {
            let step = |pair: &[u64]| pair[1].wrapping_sub(pair[0]) & low_mask(ty.bits());
            if numbers.windows(2).all(|pair| step(pair) == step(&numbers)) {
                return Some(Lookup::Linear {
                    first: entries[0].clone(),
                    step: step(&numbers),
                });
            }
            let total = length * u64::from(ty.bits());
            if total <= module.layout().scalar_bits(Type::PTR).into() {
                let bits = numbers
                    .iter()
                    .rev()
                    .fold(0, |high, number| high << ty.bits() | number);
                return Some(Lookup::Bits(
                    if total <= 32 { Type::I32 } else { Type::I64 },
                    bits,
                ));
            }
        }
        let array = module
            .types
            .array(ty, length)
            .ok()
            .filter(|_| may_load && module.types.size(ty) <= 16)?;
        Some(Lookup::Table(Constant::aggregate(array, entries)))
    }

    fn build(self, builder: &mut Builder, cx: &mut Context, index: Value, phi: Value) -> Value {
        let (module, ty) = (cx.module, builder.function.ty(phi));
        let scaled = |builder: &mut Builder, ty: Type, factor: u64| {
            let index = builder.resize(index, ty, false);
            if factor == 1 {
                index
            } else {
                builder.binary_int(BinaryOp::Mul, index, factor as i64)
            }
        };
        match self {
            Lookup::Linear { first, step: 0 } => builder.function.constant(first),
            Lookup::Linear { first, step } => {
                let (distance, first) =
                    (scaled(builder, ty, step), builder.function.constant(first));
                builder.binary(BinaryOp::Add, distance, first)
            }
            Lookup::Bits(wide, bits) => {
                let (position, bits) = (
                    scaled(builder, wide, ty.bits().into()),
                    builder.function.int(wide, bits as i64),
                );
                let shifted = builder.binary(BinaryOp::LShr, bits, position);
                builder.resize(shifted, ty, false)
            }
            Lookup::Table(table) => {
                let (align, scale) = (module.types.align(ty), module.types.size(ty) as i32);
                let kind = GlobalKind::Variable {
                    ty: table.ty,
                    initializer: Some(table),
                    constant: true,
                    externally_initialized: false,
                };
                let name = [
                    b"switch.table.",
                    &module.globals[builder.function.id].name[..],
                ]
                .concat();
                let global = Global {
                    linkage: Linkage::Private,
                    unnamed_addr: UnnamedAddr::Global,
                    align: Some(align),
                    ..Global::new(name.into(), kind)
                };
                let base = cx.add_global(builder.function, global);
                let index = scaled(builder, module.layout().index_type(Type::PTR), 1);
                let address = builder.flagged(
                    Op::Address { scale, offset: 0 },
                    Type::PTR,
                    &[base, index],
                    Flags::INBOUNDS,
                );
                builder.load(ty, address, Access::plain(align))
            }
        }
    }
}
