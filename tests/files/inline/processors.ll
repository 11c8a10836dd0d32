; A callee is not inlined where its processor's instructions are missing, even if no list names them.
; RUN: --passes always-inline --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"

define i32 @modern(i32 %x) alwaysinline "target-cpu"="haswell" {
  ret i32 %x
}

; CHECK-LABEL: @old
; CHECK: call i32 @modern
define i32 @old(i32 %x) "target-cpu"="x86-64" {
  %y = call i32 @modern(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: @restricted
; CHECK: call i32 @modern
define i32 @restricted(i32 %x) "target-cpu"="haswell" "target-features"="-avx" {
  %y = call i32 @modern(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: @newer
; CHECK-NEXT: ret i32 %x
define i32 @newer(i32 %x) "target-cpu"="skylake-avx512" {
  %y = call i32 @modern(i32 %x)
  ret i32 %y
}

; Rust's intrinsics name features that their callers have without saying so.
define i32 @baseline(i32 %x) alwaysinline "target-cpu"="x86-64" "target-features"="+sse,+sse2" {
  ret i32 %x
}

define i32 @untracked(i32 %x) alwaysinline "target-cpu"="x86-64" "target-features"="+rtm" {
  ret i32 %x
}

; CHECK-LABEL: @unspoken
; CHECK-NEXT: call i32 @untracked(i32 %x)
define i32 @unspoken(i32 %x) "target-cpu"="x86-64" {
  %y = call i32 @baseline(i32 %x)
  %z = call i32 @untracked(i32 %y)
  ret i32 %z
}
