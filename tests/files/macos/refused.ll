; FAIL: --target x86_64-apple-macosx
; CHECK: the section '.mine' is not 'SEGMENT,SECTION', with names of up to 16 bytes
@placed = global i32 1, section ".mine"

; -----
; FAIL: --target x86_64-apple-macosx
; CHECK: in the section '__TEXT,__stubs,symbol_stubs', 'symbol_stubs' is not supported
@placed = global i32 1, section "__TEXT,__stubs,symbol_stubs"

; -----
; FAIL: --target x86_64-apple-macosx
; CHECK: in Mach-O, an ifunc is not supported
@chosen = ifunc void (), ptr @choose
define ptr @choose() { ret ptr null }

; -----
; FAIL: --target x86_64-apple-macosx
; CHECK: in Mach-O, this kind of reference to '_narrow' is not supported
@narrow = global i32 ptrtoint (ptr @narrow to i32)

; -----
; FAIL: --target x86_64-apple-ios17.0
; CHECK: generating code for x86_64-apple-ios17.0 is not supported

; -----
; A front end has followed Apple's convention, which comes with Mach-O alone.
; FAIL: --target arm64-apple-macosx-elf
; CHECK: generating code for arm64-apple-macosx-elf is not supported
