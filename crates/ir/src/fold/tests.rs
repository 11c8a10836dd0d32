//! Checks constant folding against known results.

use super::*;

fn module() -> Module {
    let triple = Triple::parse("x86_64-linux-gnu").unwrap();
    let layout = triple.default_layout();
    Module::new(triple, layout)
}

fn call(which: Intrinsic, ty: Type, args: &[Constant]) -> Option<Constant> {
    operation(&module(), Op::intrinsic(which), ty, args)
}

#[test]
fn integer_intrinsics_agree_with_the_machine() {
    use Intrinsic::*;
    let byte = |value: u8| Constant::int(Type::I8, value.into());
    let samples = [0u8, 1, 2, 7, 9, 100, 127, 128, 129, 200, 255];
    for (x, y) in samples.iter().flat_map(|&x| samples.map(|y| (x, y))) {
        let (signed_x, signed_y) = (x as i8, y as i8);
        for (which, args, expected) in [
            (UAddSat, vec![x, y], x.saturating_add(y)),
            (USubSat, vec![x, y], x.saturating_sub(y)),
            (SAddSat, vec![x, y], signed_x.saturating_add(signed_y) as u8),
            (SSubSat, vec![x, y], signed_x.saturating_sub(signed_y) as u8),
            (SMin, vec![x, y], signed_x.min(signed_y) as u8),
            (Fshl, vec![x, x, y], x.rotate_left(y.into())),
            (Fshr, vec![x, x, y], x.rotate_right(y.into())),
            (BitReverse, vec![x], x.reverse_bits()),
        ] {
            let args: Vec<_> = args.into_iter().map(byte).collect();
            let got = call(which, Type::I8, &args);
            assert_eq!(got, Some(byte(expected)), "{which:?} {x} {y}");
        }
        let module = module();
        let pair = module.types.tuple(&[Type::I8, Type::I1]).unwrap();
        let got = operation(
            &module,
            Op::intrinsic(SMulOverflow),
            pair,
            &[byte(x), byte(y)],
        );
        let (product, overflows) = signed_x.overflowing_mul(signed_y);
        let fields = vec![
            byte(product as u8),
            Constant::int(Type::I1, overflows.into()),
        ];
        assert_eq!(got, Some(Constant::aggregate(pair, fields)));
    }
}

#[test]
fn conversions_to_integers_saturate_or_give_poison() {
    for value in [
        -129.0,
        -128.9,
        -0.5,
        0.0,
        127.9,
        128.0,
        256.0,
        f64::NAN,
        1e300,
    ] {
        let args = [float_from_f64(Type::F64, value)];
        let signed = Constant::int(Type::I8, (value as i8).into());
        let unsigned = Constant::int(Type::I8, (value as u8).into());
        assert_eq!(
            call(Intrinsic::FpToSiSat, Type::I8, &args),
            Some(signed.clone())
        );
        assert_eq!(call(Intrinsic::FpToUiSat, Type::I8, &args), Some(unsigned));
        let plain = operation(&module(), Op::Cast(CastOp::FpToSi), Type::I8, &args);
        let fits = value > -129.0 && value < 128.0;
        assert_eq!(
            plain,
            Some(if fits {
                signed
            } else {
                Constant::poison(Type::I8)
            })
        );
    }
}

#[test]
fn inexact_library_functions_do_not_fold() {
    let double = |value| float_from_f64(Type::F64, value);
    let power = |x, y| call(Intrinsic::Pow, Type::F64, &[double(x), double(y)]);
    assert_eq!(power(2.0, -3.0), Some(double(0.125)));
    assert_eq!(power(1.1, 3.0), None);
    assert_eq!(call(Intrinsic::Sin, Type::F64, &[double(1.0)]), None);
}

#[test]
fn reads_cross_fields_but_not_addresses_or_the_end() {
    let types = &module().types;
    let ty = types.tuple(&[Type::I8, Type::I16, Type::PTR]).unwrap();
    let address = Constant::global(Type::PTR, GlobalId::new(0), 0);
    let fields = vec![
        Constant::int(Type::I8, 1),
        Constant::int(Type::I16, 0x302),
        address.clone(),
    ];
    let whole = Constant::aggregate(ty, fields);
    assert_eq!(
        read(types, &whole, 0, Type::I32),
        Some(Constant::int(Type::I32, 0x0302_0001))
    );
    assert_eq!(
        read(types, &whole, 3, Type::I16),
        Some(Constant::int(Type::I16, 3))
    );
    assert_eq!(read(types, &whole, 8, Type::PTR), Some(address));
    assert_eq!(read(types, &whole, 6, Type::I32), None);
    assert_eq!(read(types, &whole, 16, Type::I8), None);
}
