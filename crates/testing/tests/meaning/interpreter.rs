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
fn masked_memory_touches_only_the_lanes_that_are_on() {
    // The object has room for only two of the four lanes.
    let start = "%p = alloca [2 x i8] store <2 x i8> <i8 1, i8 2>, ptr %p, align 1
        %m = call <4 x i1> @llvm.get.active.lane.mask(i8 253, i8 255)
        %q = getelementptr i8, ptr %p, <4 x i64> <i64 1, i64 1, i64 9, i64 9>";
    let (data, odd) = (
        "<4 x i8> <i8 5, i8 6, i8 7, i8 8>",
        "<4 x i1> <i1 0, i1 1, i1 0, i1 1>",
    );
    for (call, lane, expected) in [
        ("load(ptr %p, <4 x i1> %m", 1, 2),
        ("load(ptr %p, i32 1, <4 x i1> %m", 2, 7),
        ("gather(<4 x ptr> %q, <4 x i1> %m", 0, 2),
        (&format!("expandload(ptr %p, {odd}"), 3, 2),
    ] {
        let body = format!(
            "{start} %v = call <4 x i8> @llvm.masked.{call}, {data})
            %r = extractelement <4 x i8> %v, i32 {lane}"
        );
        assert_eq!(run(&body).result, Ok(Datum::int(8, expected)), "{call}");
    }
    for (name, place, expected) in [
        ("store", "ptr %p, <4 x i1> %m", 6),
        ("scatter", "<4 x ptr> %q, <4 x i1> %m", 6),
        ("compressstore", &format!("ptr %p, {odd}"), 8),
    ] {
        let body = format!(
            "{start} call void @llvm.masked.{name}({data}, {place})
            %s = getelementptr i8, ptr %p, i64 1 %r = load i8, ptr %s"
        );
        assert_eq!(run(&body).result, Ok(Datum::int(8, expected)), "{name}");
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
