//! The interpreter itself, on cases whose answers the language reference gives.

use rcc_testing::{Datum, Interpreter, Outcome, Stop};

use crate::read;

fn run(body: &str) -> Outcome {
    let program = read(&format!("define i8 @f() {{ {body} ret i8 %r }}"));
    Interpreter::new(&program).run(program.functions[0].id, &[], 100)
}

#[test]
fn values_and_poison() {
    for (body, expected) in [
        ("%r = add i8 127, 1", Some(128)),
        ("%r = add nsw i8 127, 1", None),
        ("%r = sub nuw i8 0, 1", None),
        ("%r = shl i8 1, 8", None),
        ("%r = lshr exact i8 3, 1", None),
        ("%r = srem i8 -7, 2", Some(255)),
        ("%r = trunc nsw i16 -1 to i8", Some(255)),
        ("%r = select i1 true, i8 1, i8 poison", Some(1)),
        ("%r = and i8 0, poison", None),
        ("%r = call i8 @llvm.fshl(i8 255, i8 0, i8 15)", Some(128)),
        ("%r = call i8 @llvm.ssub.sat(i8 -100, i8 100)", Some(128)),
        ("%r = fptosi float 128.0 to i8", None),
        (
            "%p = alloca i16 store i16 258, ptr %p %r = load i8, ptr %p",
            Some(2),
        ),
    ] {
        let expected = expected.map_or(Datum::Poison, |value| Datum::int(8, value));
        assert_eq!(run(body).result, Ok(expected), "{body}");
    }
}

#[test]
fn undefined_behaviour() {
    for body in [
        "%r = udiv i8 1, 0",
        "%r = sdiv i8 -128, -1",
        "br i1 poison, label %a, label %a a: %r = add i8 0, 0",
        "%p = alloca i8 %q = getelementptr i8, ptr %p, i64 1 %r = load i8, ptr %q",
        "%p = alloca i8, align 1 %r = load i8, ptr %p, align 2",
    ] {
        assert!(
            matches!(run(body).result, Err(Stop::Undefined(_))),
            "{body}"
        );
    }
}

#[test]
fn a_translation_may_only_be_more_defined() {
    let [one, two, poison, undefined] =
        ["add i8 0, 1", "add i8 0, 2", "shl i8 1, 9", "udiv i8 1, 0"]
            .map(|x| run(&format!("%r = {x}")));
    assert!(one.allows(&one) && poison.allows(&one) && undefined.allows(&poison));
    assert!(!one.allows(&two) && !one.allows(&poison) && !poison.allows(&undefined));
}
