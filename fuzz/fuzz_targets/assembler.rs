//! No text makes an assembler fail, as a module's assembly or as a template with operands. The last
//! byte picks the target.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, text)) = input.split_last() else {
        return;
    };
    let escaped: String = text.iter().map(|byte| format!("\\{byte:02x}")).collect();
    let inline = format!(
        r#"@g = dso_local global i32 0
        define i32 @f(i32 %x, ptr %p) {{
          %r = callbr i32 asm "{escaped}", "=r,r,*m,i,i,!i"(i32 %x, ptr elementtype(i32) %p, i32 8, ptr @g)
               to label %next [label %other]
        next:
          ret i32 %r
        other:
          ret i32 0
        }}"#
    );
    for module in [inline, format!("module asm \"{escaped}\"")] {
        rcc_fuzz::compile(choice, module.as_bytes());
    }
});
