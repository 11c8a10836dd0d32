//! The intrinsics of coroutines, and their calls in one function.

use rcc_ir::*;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coro {
    Resume,
    Destroy,
    Done,
    Promise,
    Noop,
    /// Calls a wrapper of `await_suspend`, and gives what that does.
    Await,
    /// Likewise, and resumes the coroutine that it gives.
    AwaitHandle,
    Id,
    Alloc,
    Size,
    Align,
    Begin,
    Frame,
    Save,
    Suspend,
    Free,
    End,
    IsInRamp,
}

/// Each name after `llvm.coro.`, with its result and parameters in the letters of [`letter`].
const TABLE: [(&str, Coro, &[&str]); 21] = [
    ("resume", Coro::Resume, &["vp"]),
    ("destroy", Coro::Destroy, &["vp"]),
    ("done", Coro::Done, &["bp"]),
    ("promise", Coro::Promise, &["ppib"]),
    ("noop", Coro::Noop, &["p"]),
    ("await.suspend.void", Coro::Await, &["vppp"]),
    ("await.suspend.bool", Coro::Await, &["bppp"]),
    ("await.suspend.handle", Coro::AwaitHandle, &["vppp"]),
    ("id", Coro::Id, &["tippp"]),
    ("alloc", Coro::Alloc, &["bt"]),
    ("size.i32", Coro::Size, &["i"]),
    ("size.i64", Coro::Size, &["i"]),
    ("align.i32", Coro::Align, &["i"]),
    ("align.i64", Coro::Align, &["i"]),
    ("begin", Coro::Begin, &["ptp"]),
    ("frame", Coro::Frame, &["p"]),
    ("save", Coro::Save, &["tp"]),
    ("suspend", Coro::Suspend, &["itb"]),
    ("free", Coro::Free, &["ptp"]),
    // It gained an argument in LLVM 18, and lost its result in LLVM 22.
    ("end", Coro::End, &["bpb", "bpbt", "vpbt"]),
    ("is_in_ramp", Coro::IsInRamp, &["b"]),
];

fn letter(ty: Type) -> char {
    match ty {
        Type::VOID => 'v',
        Type::PTR => 'p',
        Type::TOKEN => 't',
        Type::I1 => 'b',
        Type::I8 | Type::I32 | Type::I64 => 'i',
        _ => '?',
    }
}

/// The row of each declared intrinsic; `None` for one that is not supported.
pub type Kinds = FxHashMap<GlobalId, Option<(Coro, &'static [&'static str])>>;

pub fn declared(module: &Module) -> Kinds {
    let row = |global: &Global| {
        let name = global.name.strip_prefix(COROUTINE_PREFIX)?;
        let row = TABLE.iter().find(|row| row.0.as_bytes() == name)?;
        Some((row.1, row.2))
    };
    let own = module
        .globals
        .iter()
        .filter(|x| x.1.is_coroutine_intrinsic());
    own.map(|(id, global)| (id, row(global))).collect()
}

pub struct Calls(pub Vec<(Coro, Value)>);

impl Calls {
    pub fn find(module: &Module, function: &Function, kinds: &Kinds) -> Result<Self> {
        let mut calls = Vec::new();
        for inst in function.all_insts() {
            let callee = function.direct_callee(inst);
            let Some((&id, row)) = callee.and_then(|id| kinds.get_key_value(&id)) else {
                continue;
            };
            let name = &module.globals[id].name;
            let unsupported = || Error::unsupported(format_args!("the intrinsic @{name}"));
            let (kind, shapes) = row.ok_or_else(unsupported)?;
            let values = [inst].into_iter().chain(function.operands(inst).skip(1));
            let shape: String = values.map(|value| letter(function.ty(value))).collect();
            let may_unwind = matches!(
                kind,
                Coro::Resume | Coro::Destroy | Coro::Await | Coro::AwaitHandle
            );
            let has_number = kind != Coro::Promise
                || shape.len() == 4 && promise_arguments(function, inst).is_some();
            if !shapes.contains(&shape.as_str())
                || function.op(inst).is_terminator() && !may_unwind
                || !has_number
            {
                return Err(Error::new(format!("@{name} cannot be called in this way")));
            }
            calls.push((kind, inst));
        }
        Ok(Calls(calls))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any of them makes sense only in a coroutine.
    pub fn has_own_frame(&self) -> bool {
        self.0.iter().any(|call| call.0 as u8 >= Coro::Id as u8)
    }

    pub fn of(&self, kind: Coro) -> impl Iterator<Item = Value> + Clone {
        self.0
            .iter()
            .filter(move |call| call.0 == kind)
            .map(|call| call.1)
    }
}

/// The promise's alignment, and whether the call goes from the promise to the frame.
pub fn promise_arguments(function: &Function, call: Value) -> Option<(Align, bool)> {
    let [align, from_promise] = [2, 3].map(|at| function.as_unsigned(function.operand(call, at)));
    Some((Align::new(align?.max(1))?, from_promise? != 0))
}
