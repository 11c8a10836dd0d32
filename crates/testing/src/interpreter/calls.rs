//! Calls, and the world outside the module.
//!
//! Every function that is only declared behaves alike: it looks at its arguments and at the public
//! variables, adds one to the byte behind each pointer, and returns nothing. One that may unwind
//! does so when its first argument is a multiple of three.

use rcc_ir::*;

use super::{Datum, Frame, Interpreter, Step, Stop, memory};

/// What the outside world sees of a call.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub function: GlobalId,
    /// For a pointer, the byte behind it.
    pub arguments: Vec<Datum>,
    pub public_checksum: u64,
}

impl<'p> Interpreter<'p> {
    pub(super) fn call_instruction(&mut self, frame: &mut Frame<'p>, call: Value) -> Step<Datum> {
        let function = frame.function;
        let mut arguments = self.operands(frame, call);
        let callee = arguments.remove(0);
        let callee = GlobalId::new(memory::locate(callee.defined("a call of poison")?.word(0)).0);
        let declared = self.module.globals.get(callee).and_then(Global::signature);
        let declared = declared.filter(|declared| declared.params.len() == arguments.len());
        let declared = declared.ok_or(Stop::Undefined("a call of no such function"))?;
        for (argument, param) in arguments.iter_mut().zip(&declared.params) {
            if param.flags.contains(ParamFlags::BYVAL) {
                *argument = self.copy_argument(argument, param)?;
            }
        }
        // A `tail` call promises not to touch the caller's frame.
        let is_tail = matches!(function.op(call), Op::Call(_, TailCall::Allowed));
        let hidden = frame
            .locals
            .iter()
            .filter(|&&x| is_tail && self.memory.set_alive(x, false));
        let hidden: Vec<u64> = hidden.copied().collect();
        let result = self.call(callee, &arguments);
        for local in hidden {
            self.memory.set_alive(local, true);
        }
        let flags = function.call_flags(self.module, call);
        match result {
            Err(Stop::Unwound(_)) if flags.contains(FunctionFlags::NOUNWIND) => {
                Err(Stop::Undefined("unwinding from a nounwind call"))
            }
            Ok(_) if flags.contains(FunctionFlags::NORETURN) => {
                Err(Stop::Undefined("returning from a noreturn call"))
            }
            result => result,
        }
    }

    fn copy_argument(&mut self, original: &Datum, param: &Param) -> Step<Datum> {
        let types = &self.module.types;
        let (size, align) = (types.size(param.pointee), types.align(param.pointee));
        let copy = Datum::int(64, self.memory.allocate(size, param.align.unwrap_or(align)));
        let operands = [copy.clone(), original.clone(), Datum::int(64, size)];
        self.effectful_intrinsic(Intrinsic::Memcpy, [Align::ONE; 2], &operands)?;
        Ok(copy)
    }

    pub(super) fn call_outside(&mut self, id: GlobalId, arguments: &[Datum]) -> Step<Datum> {
        let signature = self.module.globals[id]
            .signature()
            .expect("it is a function");
        let mut seen = Vec::new();
        for (argument, param) in arguments.iter().zip(&signature.params) {
            let mut value = argument.clone();
            if param.ty.is_pointer() {
                value = self.load(argument, Type::I8, Align::ONE)?;
                let next = Datum::int(8, value.defined("showing poison")?.word(0) + 1);
                self.store(argument, &next, Type::I8, Align::ONE)?;
            }
            value.defined("showing poison")?;
            seen.push(value);
        }
        let first = seen
            .first()
            .and_then(|first| first.defined("").ok())
            .map(|bits| bits.word(0));
        self.record(id, seen);
        match first {
            Some(code) if code % 3 == 0 && !signature.attributes.has(FunctionFlags::NOUNWIND) => {
                Err(Stop::Unwound(Datum::List(vec![
                    Datum::int(64, 0),
                    Datum::int(32, code),
                ])))
            }
            _ => Ok(Datum::VOID),
        }
    }

    pub(super) fn record(&mut self, function: GlobalId, arguments: Vec<Datum>) {
        self.events.push(Event {
            function,
            arguments,
            public_checksum: self.memory.public_checksum(),
        });
    }
}
