//! Checks what linking makes of modules that are read from text.

use rcc_llvm::{ReadOptions, print_program, read_program};

fn linked(inputs: [&str; 2]) -> String {
    let read = |text: &str| read_program(text.as_bytes(), &ReadOptions::default()).unwrap();
    print_program(&rcc_ir::link(inputs.map(read).into(), rcc_ir::Threads::ONE).unwrap())
}

#[test]
fn a_definition_that_loses_its_comdat_is_still_provided() {
    let with = |linkage: &str| {
        format!("$f = comdat any\ndefine {linkage} void @f() comdat {{ ret void }}")
    };
    for linkage in ["weak_odr", "weak_odr dllexport", "linkonce_odr"] {
        let text = linked([&with("linkonce_odr"), &with(linkage)]);
        assert!(
            text.contains(&format!("define {linkage} void @f")),
            "{text}"
        );
    }
}

#[test]
fn a_renamed_type_stays_apart_from_the_others_of_its_input() {
    let second = "
        %T = type { i64 }
        %T.1 = type { i64 }
        define void @f(ptr %p) {
          store %T { i64 1 }, ptr %p
          store %T.1 { i64 1 }, ptr %p
          store double 2.0, ptr %p
          ret void
        }";
    let text = linked(["%T = type { i8 }", second]);
    assert_eq!(text.matches("{ i64 1 }").count(), 2, "{text}");
    assert!(text.contains("store double 2.0"), "{text}");
}
