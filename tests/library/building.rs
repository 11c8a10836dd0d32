//! What the builder makes is run, and has to give the right values.

use std::ffi::{CStr, c_char};
use std::process::Command;

use rcc_backend::*;

use crate::{checking, define, host_module, run};

const VARIABLES: usize = 5;

/// A block that adds one variable to another, or copies it, and then goes one of two ways.
struct Step {
    assignments: Vec<(usize, usize, Option<i64>)>,
    tested: usize,
    successors: [usize; 2],
}

fn random_steps(random: &mut fastrand::Rng) -> Vec<Step> {
    let count = random.usize(1..12);
    let assignment = |random: &mut fastrand::Rng| {
        (
            random.usize(..VARIABLES),
            random.usize(..VARIABLES),
            random.bool().then(|| random.i64(..)),
        )
    };
    let step = |_| Step {
        assignments: (0..random.usize(..4)).map(|_| assignment(random)).collect(),
        tested: random.usize(..VARIABLES),
        successors: [random.usize(..count), random.usize(..count)],
    };
    (0..count).map(step).collect()
}

fn interpret(steps: &[Step], fuel: i64) -> i64 {
    let (mut values, mut at) = ([0_i64; VARIABLES], 0);
    for _ in 0..fuel {
        for &(to, from, added) in &steps[at].assignments {
            values[to] = values[from].wrapping_add(added.unwrap_or(0));
        }
        at = steps[at].successors[usize::from(values[steps[at].tested] >= 0)];
    }
    values
        .iter()
        .fold(0, |sum, value| sum.wrapping_add(sum) ^ value)
}

/// The blocks are filled from the last to the first, and some cannot be reached.
fn build_steps(b: &mut Builder, steps: &[Step]) -> Result<()> {
    let variables: Vec<_> = (0..VARIABLES)
        .map(|_| b.variable(Type::I64).unwrap())
        .collect();
    let blocks: Vec<_> = steps.iter().map(|_| b.block()).collect();
    let (fuel, end) = (b.variable(Type::I64)?, b.block());
    let (zero, one) = (b.int(Type::I64, 0)?, b.int(Type::I64, 1)?);
    b.set(fuel, b.param(0)?)?;
    b.jump(blocks[0])?;
    for (step, &block) in steps.iter().zip(&blocks).rev() {
        b.switch_to(block)?;
        let (left, body) = (b.get(fuel)?, b.block());
        b.switch(left, &[(0, end)], body)?;
        b.switch_to(body)?;
        let left = b.binary(BinaryOp::Sub, left, one)?;
        b.set(fuel, left)?;
        for &(to, from, added) in &step.assignments {
            let mut value = b.get(variables[from])?;
            if let Some(added) = added {
                let added = b.int(Type::I64, added)?;
                value = b.binary(BinaryOp::Add, value, added)?;
            }
            b.set(variables[to], value)?;
        }
        let tested = b.get(variables[step.tested])?;
        let is_negative = b.compare(Comparison::SLt, tested, zero)?;
        b.branch(
            is_negative,
            blocks[step.successors[0]],
            blocks[step.successors[1]],
        )?;
    }
    b.switch_to(end)?;
    let mut sum = zero;
    for variable in variables {
        let (doubled, value) = (b.binary(BinaryOp::Add, sum, sum)?, b.get(variable)?);
        sum = b.binary(BinaryOp::Xor, doubled, value)?;
    }
    b.ret(sum)
}

#[test]
fn variables_follow_any_control_flow() {
    for seed in 0..300 {
        let steps = random_steps(&mut fastrand::Rng::with_seed(seed));
        let build = |module: &mut Module| {
            define(module, "f", (Type::I64, &[Type::I64]), |b| {
                build_steps(b, &steps)
            })
            .map(drop)
        };
        run(build, |jit| {
            let f: extern "C" fn(i64) -> i64 = unsafe { jit.function("f")? };
            for fuel in [0, 1, 7, 40] {
                assert_eq!(f(fuel), interpret(&steps, fuel), "seed {seed}");
            }
            Ok(())
        });
    }
}

#[test]
fn fields_and_elements_lie_where_c_has_them() {
    #[repr(C)]
    struct Row {
        tag: u8,
        cells: [f64; 3],
    }
    let build = |module: &mut Module| {
        let cells = module.array_type(Type::F64, 3)?;
        let row = module.struct_type(&[Type::U8, cells])?;
        define(module, "cell", (Type::F64, &[Type::PTR, Type::I8]), |b| {
            let chosen = b.element_address(row, b.param(0)?, b.param(1)?)?;
            let (cells, last) = (b.field_address(row, chosen, 1)?, b.int(Type::I32, 2)?);
            let (cell, tag) = (
                b.element_address(Type::F64, cells, last)?,
                b.load(Type::U8, chosen)?,
            );
            let (cell, tag) = (
                b.load(Type::F64, cell)?,
                b.cast(Cast::UnsignedToFloat, tag, Type::F64)?,
            );
            let sum = b.binary(BinaryOp::FAdd, cell, tag)?;
            b.ret(sum)
        })
        .map(drop)
    };
    run(build, |jit| {
        let rows = [
            Row {
                tag: 200,
                cells: [1.0, 2.0, 0.5],
            },
            Row {
                tag: 1,
                cells: [3.0; 3],
            },
        ];
        let cell: extern "C" fn(*const Row, i8) -> f64 = unsafe { jit.function("cell")? };
        assert_eq!(cell(rows.as_ptr().wrapping_add(1), -1), 200.5);
        Ok(())
    });
}

#[test]
fn vectors_and_intrinsics() {
    let build = |module: &mut Module| {
        define(module, "f", (Type::F32, &[Type::PTR, Type::F32]), |b| {
            let ty = Type::F32.vector(4)?;
            let loaded = b.load_with(ty, b.param(0)?, Access::Aligned(4))?;
            let (roots, factor) = (
                b.intrinsic("llvm.sqrt", ty, &[loaded])?,
                b.splat(b.param(1)?, 4)?,
            );
            let scaled = b.binary(BinaryOp::FMul, roots, factor)?;
            let (mixed, lane) = (
                b.shuffle(scaled, loaded, &[3, 2, 4, 5])?,
                b.int(Type::I32, 1)?,
            );
            let taken = b.extract_lane(mixed, lane)?;
            let negated = b.negate(taken)?;
            let changed = b.insert_lane(mixed, lane, negated)?;
            b.store_with(b.param(0)?, changed, Access::Aligned(4))?;
            let greatest = b.intrinsic("llvm.vector.reduce.fmax", Type::F32, &[changed])?;
            b.ret(greatest)
        })
        .map(drop)
    };
    run(build, |jit| {
        let f: extern "C" fn(&mut [f32; 4], f32) -> f32 = unsafe { jit.function("f")? };
        let mut lanes = [1.0, 4.0, 9.0, 16.0];
        assert_eq!(
            (f(&mut lanes, 10.0), lanes),
            (40.0, [40.0, -30.0, 1.0, 4.0])
        );
        Ok(())
    });
}

#[test]
fn globals_tables_and_variadic_calls() {
    let build = |module: &mut Module| {
        let seven = define(module, "seven", (Type::I32, &[]), |b| {
            let seven = b.int(Type::I32, 7)?;
            b.ret(seven)
        })?;
        let (pair, bytes) = (
            module.array_type(Type::PTR, 2)?,
            module.array_type(Type::I8, 32)?,
        );
        let table = module.declare_global("table", pair, Storage::Constant, Linkage::Internal)?;
        let format = Constant::Address(module.string(b"..%d %.1f %d")?, 2);
        module.define_global(
            table,
            &Constant::Members(vec![format, Constant::Address(seven, 0)]),
        )?;
        let text = module.declare_global("text", bytes, Storage::Mutable, Linkage::External)?;
        module.define_global(text, &Constant::Zero)?;
        let signature = Signature::new(Type::I32, &[Type::PTR; 2]).variadic();
        let sprintf = module.declare_function("sprintf", &signature, Linkage::External)?;
        define(module, "print", (Type::VOID, &[]), |b| {
            let table = b.address(table)?;
            let entries = b.load(pair, table)?;
            let (format, callee) = (b.extract_member(entries, 0)?, b.extract_member(entries, 1)?);
            let seven = b.call_indirect(callee, &Signature::new(Type::I32, &[]), &[])?;
            let arguments = [
                b.address(text)?,
                format,
                b.int(Type::U8, 200)?,
                b.float(Type::F32, 1.5)?,
                seven,
            ];
            let callee = b.address(sprintf)?;
            b.call_indirect(
                callee,
                &signature.with_variadic_arguments(&[Type::U8]),
                &arguments,
            )?;
            b.ret_void()
        })
        .map(drop)
    };
    run(build, |jit| {
        unsafe { jit.function::<extern "C" fn()>("print")?() };
        assert_eq!(
            unsafe { CStr::from_ptr(jit.address("text")?.cast::<c_char>()) },
            c"200 1.5 7"
        );
        Ok(())
    });
}

#[test]
fn atomics_and_runs_of_bytes() {
    let build = |module: &mut Module| {
        define(module, "f", (Type::BOOL, &[Type::PTR, Type::I32]), |b| {
            let (words, size, one) = (
                b.stack_array(Type::I32, b.param(1)?)?,
                b.int(Type::I32, 8)?,
                b.int(Type::I8, 1)?,
            );
            b.fill_bytes(words, one, size)?;
            let old = b.atomic_update(AtomicOp::Add, words, size, Ordering::AcqRel)?;
            b.fence(Ordering::SeqCst)?;
            let second = b.element_address(Type::I32, words, one)?;
            let (_, stored) = b.compare_exchange(second, old, size, Ordering::Release)?;
            b.copy_bytes(b.param(0)?, words, size)?;
            b.ret(stored)
        })
        .map(drop)
    };
    run(build, |jit| {
        let f: extern "C" fn(&mut [u32; 2], u32) -> bool = unsafe { jit.function("f")? };
        let mut words = [0; 2];
        assert_eq!((f(&mut words, 2), words), (true, [0x0101_0109, 8]));
        Ok(())
    });
}

#[test]
fn a_parsed_runtime_is_called_and_inlined() {
    let build = |module: &mut Module| {
        let text = "define internal fastcc i8 @half(i8 %x) { %y = lshr i8 %x, 1  ret i8 %y }";
        *module = Module::parse(&Target::host(), Source::new("runtime.ll", text))?;
        let half = module.symbol("half").unwrap();
        define(module, "f", (Type::U8, &[Type::U8]), |b| {
            let result = b.call(half, &[b.param(0)?])?;
            b.ret(result)
        })
        .map(drop)
    };
    run(build, |jit| {
        assert_eq!(
            unsafe { jit.function::<extern "C" fn(u8) -> u8>("f")?(250) },
            125
        );
        Ok(())
    });
}

/// `outer` in main.toy calls `inner`, which has a line from lib.toy.
pub fn with_locations() -> Result<Module> {
    let mut module = host_module();
    let inner = define(&mut module, "inner", (Type::VOID, &[Type::PTR]), |b| {
        b.set_location("main.toy", 3, 1)?;
        let value = b.load_with(Type::I32, b.param(0)?, Access::Volatile)?;
        b.set_location("lib.toy", 40, 5)?;
        b.store_with(b.param(0)?, value, Access::Volatile)?;
        b.ret_void()
    })?;
    define(&mut module, "outer", (Type::VOID, &[Type::PTR]), |b| {
        b.call(inner, &[b.param(0)?])?;
        b.set_location("main.toy", 10, 1)?;
        b.call(inner, &[b.param(0)?])?;
        b.ret_void()
    })?;
    Ok(module)
}

#[test]
fn source_locations_are_valid_for_llvm_and_in_dwarf() {
    let folder = tempfile::tempdir().unwrap();
    let output = |tool: &str, flags: &[&str], file: &str| {
        rcc_tests::output_of(
            Command::new(tool)
                .current_dir(&folder)
                .args(flags)
                .arg(file),
        )
    };
    std::fs::write(
        folder.path().join("a.ll"),
        with_locations().unwrap().to_string(),
    )
    .unwrap();
    assert_eq!(output("llvm-as-22", &[], "a.ll"), "");
    for level in [Level::O0, Level::O2] {
        let object = with_locations()
            .unwrap()
            .compile(Emit::Object, &checking(level));
        std::fs::write(folder.path().join("a.o"), object.unwrap()).unwrap();
        assert!(output("llvm-dwarfdump-22", &["--verify"], "a.o").contains("No errors"));
        let listing = output("llvm-objdump-22", &["-dl"], "a.o");
        assert!(
            listing.contains("main.toy:3\n") && listing.contains("lib.toy:40\n"),
            "{listing}"
        );
    }
}
