//! Each way of misusing the builder has its typed error, and none panics.

use rcc_backend::ErrorKind::*;
use rcc_backend::{
    Access, Attribute, BinaryOp, Builder, Cast, Comparison, Constant, Emit, Error, ErrorKind,
    Linkage, Options, Ordering, Result, Signature, Storage, Type,
};

use crate::{define, host_module};

/// The error of a function `i32 f(i32, double, ptr)`.
fn failure(body: impl FnOnce(&mut Builder) -> Result<()>) -> Error {
    let signature = (Type::I32, &[Type::I32, Type::F64, Type::PTR][..]);
    define(&mut host_module(), "f", signature, body).unwrap_err()
}

/// The call fails, and the function can still be finished and compiled.
#[track_caller]
fn refuses<T>(
    kind: ErrorKind,
    call: impl FnOnce(&mut Builder, [rcc_backend::Value; 3]) -> Result<T>,
) {
    let (mut module, mut found) = (host_module(), None);
    let signature = (Type::I32, &[Type::I32, Type::F64, Type::PTR][..]);
    define(&mut module, "f", signature, |b| {
        found = call(b, [b.param(0)?, b.param(1)?, b.param(2)?]).err();
        b.ret(b.param(0)?)
    })
    .unwrap();
    assert_eq!(found.as_ref().map(Error::kind), Some(kind), "{found:?}");
    let mut options = Options::default();
    options.verify_each = true;
    module.compile(Emit::Object, &options).unwrap();
}

#[test]
fn wrong_types() {
    refuses(TypeMismatch, |b, [int, float, _]| {
        b.binary(BinaryOp::Add, int, float)
    });
    refuses(TypeMismatch, |b, [int, ..]| {
        b.binary(BinaryOp::FAdd, int, int)
    });
    refuses(TypeMismatch, |b, [_, float, _]| {
        b.compare(Comparison::Eq, float, float)
    });
    refuses(TypeMismatch, |b, [int, ..]| b.select(int, int, int));
    refuses(TypeMismatch, |b, [.., pointer]| b.negate(pointer));
    refuses(TypeMismatch, |b, [int, ..]| {
        b.cast(Cast::Truncate, int, Type::I64)
    });
    refuses(TypeMismatch, |b, [int, ..]| b.load(Type::I32, int));
    refuses(TypeMismatch, |b, [.., pointer]| b.load(Type::VOID, pointer));
    refuses(TypeMismatch, |b, [_, float, pointer]| {
        b.element_address(Type::I8, pointer, float)
    });
    refuses(TypeMismatch, |b, [int, ..]| b.extract_lane(int, int));
    refuses(TypeMismatch, |b, [int, ..]| {
        b.intrinsic("llvm.sqrt", Type::I32, &[int])
    });
    refuses(TypeMismatch, |b, [_, float, _]| b.ret(float));
    refuses(TypeMismatch, |b, _| b.ret_void());
    refuses(TypeMismatch, |b, _| b.int(Type::F32, 1));
    refuses(TypeMismatch, |b, _| b.stack_slot(Type::VOID));
    refuses(TypeMismatch, |b, _| b.va_start());
    refuses(TypeMismatch, |b, [.., pointer]| {
        b.load_with(Type::I32, pointer, Access::Atomic(Ordering::Release))
    });
    refuses(TypeMismatch, |b, [_, float, _]| {
        let variable = b.variable(Type::I32)?;
        b.set(variable, float)
    });
    refuses(TypeMismatch, |b, [int, ..]| {
        let block = b.block();
        b.branch(int, block, block)
    });
    refuses(TypeMismatch, |b, [int, ..]| {
        let block = b.block();
        b.switch(int, &[(1, block), (1, block)], block)
    });
}

#[test]
fn wrong_calls() {
    let takes_int = Signature::new(Type::VOID, &[Type::I32]);
    refuses(TypeMismatch, |b, [.., pointer]| {
        b.call_indirect(pointer, &takes_int, &[])
    });
    refuses(TypeMismatch, |b, [.., pointer]| {
        b.call_indirect(pointer, &takes_int, &[pointer])
    });
    refuses(TypeMismatch, |b, [int, ..]| {
        b.call_indirect(int, &takes_int, &[int])
    });
    refuses(TypeMismatch, |b, [int, _, pointer]| {
        let nothing = b.call_indirect(pointer, &takes_int, &[int])?;
        b.store(pointer, nothing)
    });
    refuses(TypeMismatch, |b, [int, _, pointer]| {
        let byte = b.int(Type::I8, 200)?;
        b.call_indirect(pointer, &takes_int.clone().variadic(), &[int, byte])
    });
    refuses(TypeMismatch, |b, _| {
        let text = b.module().string(b"text")?;
        b.call(text, &[])
    });
}

#[test]
fn numbers_and_names_out_of_range() {
    refuses(InvalidArgument, |b, _| b.param(3));
    refuses(InvalidArgument, |b, _| b.int(Type::I8, 256));
    refuses(InvalidArgument, |b, _| b.int(Type::I8, -129));
    refuses(InvalidArgument, |b, [int, ..]| b.splat(int, 0));
    refuses(InvalidArgument, |b, [int, ..]| b.extract_member(int, 0));
    refuses(InvalidArgument, |b, _| {
        b.intrinsic("llvm.frobnicate", Type::VOID, &[])
    });
    refuses(InvalidArgument, |b, _| b.jump(b.current_block()));
    refuses(InvalidArgument, |b, [.., pointer]| {
        b.load_with(Type::I32, pointer, Access::Aligned(3))
    });
    refuses(InvalidArgument, |b, [int, ..]| {
        let vector = b.splat(int, 4)?;
        b.shuffle(vector, vector, &[8])
    });
    refuses(InvalidArgument, |b, [.., pointer]| {
        let pair = b.module().struct_type(&[Type::I32; 2])?;
        b.field_address(pair, pointer, 2)
    });
    refuses(InvalidArgument, |b, _| {
        b.module().array_type(Type::I64, u64::MAX)
    });
    refuses(InvalidArgument, |_, _| Type::int(0));
    for name in ["", "a\0b", "llvm.used"] {
        refuses(InvalidArgument, |b, _| {
            b.module()
                .declare_global(name, Type::I8, Storage::Mutable, Linkage::External)
        });
    }
}

#[test]
fn handles_of_others() {
    let (mut other, mut kept) = (host_module(), None);
    let ty = other.struct_type(&[Type::I32]).unwrap();
    let symbol = define(&mut other, "g", (Type::VOID, &[Type::I32]), |b| {
        kept = Some((b.param(0)?, b.block(), b.variable(Type::I32)?));
        b.ret_void()
    })
    .unwrap();
    let (value, block, variable) = kept.unwrap();
    refuses(ForeignHandle, |b, _| b.ret(value));
    refuses(ForeignHandle, |b, _| b.jump(block));
    refuses(ForeignHandle, |b, _| b.switch_to(block));
    refuses(ForeignHandle, |b, _| b.get(variable));
    refuses(ForeignHandle, |b, _| b.stack_slot(ty));
    refuses(ForeignHandle, |b, [int, ..]| b.call(symbol, &[int]));
    refuses(ForeignHandle, |b, _| {
        b.constant(Type::PTR, &Constant::Address(symbol, 0))
    });
    let swapped = failure(|b| {
        *b.module() = host_module();
        b.ret_void()
    });
    assert_eq!(swapped.kind(), ForeignHandle);
}

#[test]
fn broken_control_flow() {
    assert_eq!(failure(|_| Ok(())).kind(), Unterminated);
    let open_end = failure(|b| {
        let end = b.block();
        b.jump(end)
    });
    assert_eq!(open_end.kind(), Unterminated);
    let after_end = failure(|b| {
        b.ret(b.param(0)?)?;
        b.ret(b.param(0)?)
    });
    assert_eq!(after_end.kind(), AlreadyTerminated);
}

#[test]
fn a_value_that_some_path_lacks() {
    for is_reachable in [true, false] {
        let error = failure(|b| {
            let (side, end, x) = (b.block(), b.block(), b.param(0)?);
            b.switch(x, &[(1, if is_reachable { side } else { end })], end)?;
            b.switch_to(side)?;
            let doubled = b.binary(BinaryOp::Add, x, x)?;
            b.jump(end)?;
            b.switch_to(end)?;
            b.set_location("main.toy", 7, 3)?;
            b.ret(doubled)
        });
        assert_eq!(error.kind(), NotDominated);
        assert!(
            error
                .to_string()
                .starts_with("main.toy:7:3: in @f: 'ret' uses"),
            "{error}"
        );
    }
}

#[test]
fn a_variable_that_is_set_from_its_own_future() {
    let error = failure(|b| {
        let (variable, entry, end) = (b.variable(Type::I32)?, b.current_block(), b.block());
        b.switch_to(end)?;
        let late = b.get(variable)?;
        b.ret(late)?;
        b.switch_to(entry)?;
        b.set(variable, late)?;
        b.jump(end)
    });
    assert_eq!(error.kind(), NotDominated);
}

#[test]
fn declarations_that_disagree() {
    let mut module = host_module();
    let f = define(&mut module, "f", (Type::VOID, &[]), |b| b.ret_void()).unwrap();
    let mut declare =
        |result| module.declare_function("f", &Signature::new(result, &[]), Linkage::External);
    assert_eq!(declare(Type::VOID).unwrap(), f);
    assert_eq!(declare(Type::I8).unwrap_err().kind(), Redefinition);
    assert_eq!(module.define_function(f).unwrap_err().kind(), Redefinition);

    let hidden = module
        .declare_global("v", Type::I8, Storage::Mutable, Linkage::Internal)
        .unwrap();
    assert_eq!(
        module.define_function(hidden).unwrap_err().kind(),
        TypeMismatch
    );
    assert_eq!(
        module
            .set_attribute(hidden, Attribute::Cold)
            .unwrap_err()
            .kind(),
        TypeMismatch
    );
    assert_eq!(
        module
            .define_global(hidden, &Constant::Float(1.0))
            .unwrap_err()
            .kind(),
        TypeMismatch
    );
    let error = module
        .compile(Emit::Object, &Options::default())
        .unwrap_err();
    assert_eq!((error.kind(), error.symbol()), (Undefined, Some("v")));
}
