//! `dxil-trace-pointers`: makes every access name one variable or one binding.
//!
//! DXIL has no choices between pointers or handles, and none in memory. So each of them is given
//! [integers](Parts) that say what it refers to, and phis, selects and memory carry those instead. A
//! use makes the pointer or handle anew from them, in a branch for each [origin](origins) that it may
//! have. A plain chain of offsets from one origin stays as it is.

mod origins;
mod tokens;

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::{each, handles, tidy};
use crate::emit::{Emitter, Values};
use crate::resource::Binding;
use origins::{Facts, Origin, Origins, Step};

/// The number of the origin, the index in a range of registers, three coordinates of an element, and
/// an offset in [granules](Facts::granule). Those that nothing needs die at once.
type Parts = [Value; 6];
const SELECTOR: usize = 0;
const SLOT: usize = 1;
const ELEMENT: std::ops::Range<usize> = 2..5;
const OFFSET: usize = 5;

pub fn run(program: &mut Program) -> Result<()> {
    crate::shader::Shader::new(&program.module)?;
    let [function] = &program.functions[..] else {
        return Err(Error::new(
            "dxil-trace-pointers must come after dxil-inline",
        ));
    };
    let name = program.module.globals[function.id].name.clone();
    each(program, |module, function| {
        tidy::drop_hints(function);
        tidy::run(module, function)?;
        handles::expand_constants(function);
        Ok(())
    })?;
    let (module, function) = (&mut program.module, &mut program.functions[0]);
    trace(module, function).map_err(|error| error.in_symbol(&name))
}

fn trace(module: &mut Module, function: &mut Function) -> Result<()> {
    let blocks = reverse_postorder(function).into_iter();
    let insts: Vec<Value> = blocks.flat_map(|block| function.insts(block)).collect();
    let origins = Origins::new(module, function, &insts)?;
    let mut tracer = Tracer {
        module,
        origins: &origins,
        parts: FxHashMap::default(),
    };
    let mut users = Vec::new();
    for &inst in &insts {
        users.extend(tracer.visit(function, inst)?);
    }
    for &inst in &insts {
        if function.op(inst) == Op::Phi && tracer.parts.contains_key(&inst) {
            tracer.complete_phi(function, inst);
        }
    }
    // Taking the last first means that splitting its block moves few instructions.
    while let Some(user) = users.pop() {
        users.extend(tracer.rebuild_operands(function, user)?);
    }
    for &inst in &insts {
        if matches!(function.op(inst), Op::Load(_)) && tracer.parts.contains_key(&inst) {
            function.discard(inst);
        }
    }
    tokens::encode_initialisers(module, &origins)?;
    tidy::run(module, function)
}

struct Tracer<'a> {
    module: &'a Module,
    origins: &'a Origins,
    parts: FxHashMap<Value, Parts>,
}

impl Tracer<'_> {
    /// Works out the parts of a pointer or handle, or replaces a use of it as a number. Returns the
    /// instruction that is left to access memory or a resource, if there is one.
    fn visit(&mut self, function: &mut Function, inst: Value) -> Result<Option<Value>> {
        let e = Emitter::before(self.module, function, inst);
        let operands = e.operands(inst);
        let is_traced = |index: usize| self.origins.facts(operands[index]).is_some();
        let (replacement, user) = match (e.op(inst), self.origins.facts(inst)) {
            (Op::Load(access), Some(facts)) => {
                let token = e.build(|builder| builder.load(Type::I32, operands[0], access));
                self.parts.insert(inst, tokens::decode(&e, token, facts));
                return Ok(Some(token));
            }
            (_, Some(facts)) => {
                let parts = self.derive(&e, inst, facts);
                self.parts.insert(inst, parts);
                return Ok(None);
            }
            (Op::Store(access), _) if is_traced(1) => {
                let token = self.token(&e, operands[1])?;
                let store = e.build(|builder| builder.store(operands[0], token, access));
                (store, Some(store))
            }
            (Op::ICmp(predicate), _) if is_traced(0) => {
                (self.compare(&e, predicate, &operands), None)
            }
            (Op::Cast(CastOp::PtrToInt), _) => {
                (e.resize(self.token(&e, operands[0])?, e.ty(inst)), None)
            }
            _ => return Ok(Some(inst)),
        };
        crate::emit::replace(function, inst, replacement);
        Ok(user)
    }

    fn facts(&self, value: Value) -> &Facts {
        (self.origins.facts(value)).expect("every pointer and handle has been traced")
    }

    /// The parts of `value`, with an offset in this granule.
    fn parts_in(&self, e: &Emitter, value: Value, granule: Align) -> Parts {
        let facts = self.facts(value);
        let Some(parts) = self.parts.get(&value) else {
            let mut parts = own_parts(e, facts);
            if let Op::Global { offset, .. } = e.op(value) {
                parts[OFFSET] = e.word(offset >> granule.log2());
            }
            return parts;
        };
        let mut parts = parts.map(|part| e.function().resolve(part));
        parts[OFFSET] = e.shl(
            parts[OFFSET],
            i64::from(facts.granule.log2() - granule.log2()),
        );
        parts
    }

    fn derive(&self, e: &Emitter, inst: Value, facts: &Facts) -> Parts {
        let operands = e.operands(inst);
        let of = |index: usize| self.parts_in(e, operands[index], facts.granule);
        let step = Step::of(self.module, &e.function(), inst);
        match step {
            Step::Phi => [(); 6].map(|()| e.inst(Op::Phi, Type::I32, &[])),
            Step::Select => {
                let (first, second) = (of(1), of(2));
                std::array::from_fn(|index| e.select(operands[0], first[index], second[index]))
            }
            Step::Same => of(0),
            Step::Offset { scale, offset } => {
                let (mut parts, shift) = (of(0), facts.granule.log2());
                if let Some(&index) = operands.get(1) {
                    let scaled = e.mul(e.defined(index), i64::from(scale) >> shift);
                    parts[OFFSET] = e.add(parts[OFFSET], scaled);
                }
                parts[OFFSET] = e.add(parts[OFFSET], offset >> shift);
                parts
            }
            Step::Element => {
                let mut parts = of(0);
                (parts[ELEMENT].iter_mut().zip(e.lanes(operands[1])))
                    .for_each(|(part, x)| *part = x);
                parts
            }
            Step::Binding => {
                let mut parts = own_parts(e, facts);
                parts[SLOT] = e.defined(operands[Binding::SLOT]);
                parts
            }
            Step::Variable | Step::Load | Step::Unknown => own_parts(e, facts),
        }
    }

    fn complete_phi(&self, function: &mut Function, phi: Value) {
        for index in 0..function.operand_count(phi) {
            let operand = function.operand(phi, index);
            let block = function.block_of(phi).unwrap_or_default();
            let end = function.terminator(function.predecessors(block)[index].block);
            let e = Emitter::before(self.module, function, end);
            let incoming = self.parts_in(&e, operand, self.facts(phi).granule);
            for (part, value) in self.parts[&phi].into_iter().zip(incoming) {
                function.push_operand(part, value);
            }
        }
    }

    fn token(&self, e: &Emitter, value: Value) -> Result<Value> {
        tokens::check(self.module, &e.function(), self.origins, self.facts(value))?;
        Ok(tokens::encode(e, self.parts_in(e, value, Align::ONE)))
    }

    /// Only pointers into one object have an order.
    fn compare(&self, e: &Emitter, predicate: IntPredicate, pointers: &[Value]) -> Value {
        let facts = [0, 1].map(|index| self.facts(pointers[index]));
        let granule = match facts.iter().all(|facts| facts.is_in_bounds) {
            true => facts[0].granule.min(facts[1].granule),
            false => Align::ONE,
        };
        let [left, right] = [0, 1].map(|index| self.parts_in(e, pointers[index], granule));
        if !predicate.is_equality() {
            return e.icmp(predicate.signed(), left[OFFSET], right[OFFSET]);
        }
        let joint = if predicate == IntPredicate::Eq {
            BinaryOp::And
        } else {
            BinaryOp::Or
        };
        let tests =
            std::array::from_fn::<_, 6, _>(|index| e.icmp(predicate, left[index], right[index]));
        (tests[1..].iter()).fold(tests[0], |so_far, &test| e.binary(joint, so_far, test))
    }

    /// Rebuilds the first operand of `user` that is no plain chain. Returns the instructions that
    /// stand for `user` afterwards, which may have more such operands.
    fn rebuild_operands(&self, function: &mut Function, user: Value) -> Result<Values> {
        let indirect = |(index, operand)| {
            let facts = self
                .origins
                .facts(operand)
                .filter(|facts| !facts.is_direct)?;
            Some((index, operand, facts))
        };
        let Some((index, operand, facts)) = function.operands(user).enumerate().find_map(indirect)
        else {
            return Ok(Values::new());
        };
        self.origins.check_use(self.module, function, operand)?;
        let rebuild = |function: &mut Function, user: Value, origin: u32| {
            let new = self.rebuild(
                &Emitter::before(self.module, function, user),
                operand,
                origin,
            )?;
            function.set_operand(user, index, new);
            Ok(user)
        };
        if let [origin] = facts.origins[..] {
            return Ok([rebuild(function, user, origin)?][..].into());
        }
        let selector = function.resolve(self.parts[&operand][SELECTOR]);
        let copies = dispatch(function, user, selector, &facts.origins);
        (copies.into_iter().zip(&facts.origins))
            .map(|(copy, &origin)| rebuild(function, copy, origin))
            .collect()
    }

    /// `value`, given that it comes from the origin with this number.
    fn rebuild(&self, e: &Emitter, value: Value, origin: u32) -> Result<Value> {
        let facts = self.facts(value);
        let parts = self.parts_in(e, value, facts.granule);
        let base = match self.origins.origin(origin) {
            Origin::Variable(root) => root.pointer(e),
            Origin::Resource(binding) => {
                let handle = self.origins.handle(e, binding, parts[SLOT])?;
                if !facts.is_pointer {
                    return Ok(handle);
                }
                origins::element(e, handle, &parts[ELEMENT])?
            }
        };
        let flags = if facts.is_in_bounds {
            Flags::INBOUNDS
        } else {
            Flags::empty()
        };
        Ok(e.index(base, parts[OFFSET], facts.granule.bytes() as u32, flags))
    }
}

/// The parts of an origin itself, or of null.
fn own_parts(e: &Emitter, facts: &Facts) -> Parts {
    let mut parts = [e.word(0); 6];
    parts[SELECTOR] = e.word(facts.origins.first().copied().unwrap_or(0));
    parts
}

/// Replaces `inst` by a copy for each value that `selector` may have, each in a branch of its own.
fn dispatch(function: &mut Function, inst: Value, selector: Value, cases: &[u32]) -> Values {
    let head = function.block_of(inst).unwrap_or_default();
    let tail = function.split_block(inst);
    let operands: Values = function.operands(inst).collect();
    let (mut copies, mut arms) = (Values::new(), Vec::new());
    for _ in cases {
        let (arm, copy) = (function.create_block(), function.copy_inst(inst, &operands));
        function.append(copy, arm);
        Builder::at_end(function, arm).jump(tail);
        copies.push(copy);
        arms.push(arm);
    }
    let mut tests = vec![selector];
    tests.extend(
        cases[1..]
            .iter()
            .map(|&case| function.int(Type::I32, case.into())),
    );
    Builder::at_end(function, head).terminate(Op::Switch, &tests, &arms);
    match function.ty(inst) {
        Type::VOID => function.erase(inst),
        ty => {
            let phi = function.add_phi(tail, ty, &copies);
            function.replace(inst, phi);
        }
    }
    copies
}
