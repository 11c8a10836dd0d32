; RUN: --passes instcombine --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"
@word = constant [5 x i8] c"word\00"
@changing = global [5 x i8] c"word\00"
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64) nounwind willreturn memory(argmem: read)

; CHECK-LABEL: @length
; CHECK-NEXT: ret i64 4
define i64 @length() {
  %r = call i64 @strlen(ptr @word)
  ret i64 %r
}

; CHECK-LABEL: @not_constant
; CHECK-NEXT: call i64 @strlen
define i64 @not_constant() {
  %r = call i64 @strlen(ptr @changing)
  ret i64 %r
}

; CHECK-LABEL: @freestanding
; CHECK-NEXT: call i64 @strlen
define i64 @freestanding() "no-builtins" {
  %r = call i64 @strlen(ptr @word)
  ret i64 %r
}

; CHECK-LABEL: @short_comparison
; CHECK-NEXT: load i32, ptr %p, align 1
; CHECK-NEXT: icmp eq i32 {{.*}}, 1685221239
define i1 @short_comparison(ptr %p) {
  %order = call i32 @memcmp(ptr %p, ptr @word, i64 4)
  %r = icmp eq i32 %order, 0
  ret i1 %r
}
