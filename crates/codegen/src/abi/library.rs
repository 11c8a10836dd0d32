//! Calls of the run-time library.

use rcc_ir::{Convention, Param, ParamFlags, Type};

use super::{CallStyle, Outgoing, Parts};
use crate::dag::{Dag, Node};
use crate::target::Routine;

impl Dag<'_> {
    /// Calls a C function with scalar arguments.
    pub(crate) fn library_call(&mut self, name: &str, ty: Type, operands: &[Node]) -> Node {
        self.call_by_name(name, Convention::C, 0, ty, operands)
    }

    pub(crate) fn routine_call(&mut self, routine: Routine, ty: Type, operands: &[Node]) -> Node {
        self.call_by_name(
            routine.name,
            routine.convention,
            routine.skipped_results,
            ty,
            operands,
        )
    }

    fn call_by_name(
        &mut self,
        name: &str,
        convention: Convention,
        skipped_results: usize,
        ty: Type,
        operands: &[Node],
    ) -> Node {
        let convention = self.target.convention(convention, false);
        let (mut arguments, mut results, param) =
            (Outgoing::default(), Parts::new(), Param::default());
        let (returned, mut first) = (self.target.library_type(ty), 0);
        for _ in (0..=skipped_results).filter(|_| ty != Type::VOID) {
            first = results.len();
            self.describe(convention, returned, &param, &mut results);
        }
        let in_memory = self.target.assign_results(&results).is_none().then(|| {
            results.clear();
            self.temporary(u64::from(ty.bits().next_power_of_two() / 8))
        });
        let hidden = in_memory.map(|(address, _)| address);
        for operand in hidden.into_iter().chain(operands.iter().copied()) {
            let passed = self.bitcast(operand, self.target.library_type(self.ty(operand)));
            // A float that crosses as an integer is an unsigned one.
            let mut param = param.clone();
            let is_bits = self.ty(passed).is_int() && passed != operand;
            param.flags.set(ParamFlags::ZEROEXT, is_bits);
            self.describe(convention, self.ty(passed), &param, &mut arguments.parts);
            self.send(convention, passed, param.flags, &mut arguments.values);
        }
        let callee = self.external(name);
        let style = CallStyle {
            convention,
            ..CallStyle::default()
        };
        match (self.call(callee, style, &arguments, &results), in_memory) {
            (Err(error), _) => self.fail(ty, error),
            _ if ty == Type::VOID => self.undef(ty),
            (_, Some((address, memory))) => self.load(ty, address, memory),
            (Ok(parts), None) => {
                let value = self.receive(convention, returned, param.flags, &mut &parts[first..]);
                self.bitcast(value, ty)
            }
        }
    }
}
