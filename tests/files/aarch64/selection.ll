; RUN: --passes none --emit asm
target triple = "aarch64-linux-gnu"

; CHECK-LABEL: pairs:
; CHECK: ldp x{{\d+}}, x{{\d+}}, [x0]
; CHECK: stp x{{\d+}}, x{{\d+}}, [x1]
define void @pairs(ptr %from, ptr %to) {
  %from.8 = getelementptr i8, ptr %from, i64 8
  %to.8 = getelementptr i8, ptr %to, i64 8
  %a = load i64, ptr %from
  %b = load i64, ptr %from.8
  store i64 %b, ptr %to
  store i64 %a, ptr %to.8
  ret void
}

; The store between them may change what the second reads.
; CHECK-LABEL: no_pair:
; CHECK-NOT: ldp
; CHECK: ret
define i64 @no_pair(ptr %from, ptr %other) {
  %from.8 = getelementptr i8, ptr %from, i64 8
  %a = load i64, ptr %from
  store i64 0, ptr %other
  %b = load i64, ptr %from.8
  %sum = add i64 %a, %b
  ret i64 %sum
}

; CHECK-LABEL: volatile_apart:
; CHECK-NOT: stp
; CHECK: ret
define void @volatile_apart(ptr %to) {
  %to.4 = getelementptr i8, ptr %to, i64 4
  store volatile i32 0, ptr %to
  store volatile i32 0, ptr %to.4
  ret void
}

; CHECK-LABEL: indexed:
; CHECK: ldrsh w0, [x0, w1, sxtw #1]
define i32 @indexed(ptr %base, i32 %index) {
  %place = getelementptr i16, ptr %base, i32 %index
  %half = load i16, ptr %place
  %word = sext i16 %half to i32
  ret i32 %word
}

; CHECK-LABEL: stepping:
; CHECK: ldrb w{{\d+}}, [x0], #1
define ptr @stepping(ptr %start) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %byte = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  %more = icmp ne i8 %byte, 0
  br i1 %more, label %loop, label %done
done:
  ret ptr %next
}

; CHECK-LABEL: chained:
; CHECK: cmp w0, #5
; CHECK-NEXT: ccmp w1, w2, #0, eq
; CHECK-NEXT: csinc w0, w3, wzr, lt
define i32 @chained(i32 %a, i32 %b, i32 %c, i32 %d) {
  %first = icmp eq i32 %a, 5
  %second = icmp slt i32 %b, %c
  %both = and i1 %first, %second
  %r = select i1 %both, i32 %d, i32 1
  ret i32 %r
}

; CHECK-LABEL: fields:
; CHECK: ubfx w{{\d+}}, w1, #3, #5
; CHECK: bfi w0, w{{\d+}}, #8, #5
; CHECK: eor w0, w0, #0x55555555
define i32 @fields(i32 %old, i32 %x) {
  %lowered = lshr i32 %x, 3
  %field = and i32 %lowered, 31
  %next = add i32 %field, %x
  %low = and i32 %next, 31
  %placed = shl i32 %low, 8
  %kept = and i32 %old, -7937
  %joined = or i32 %kept, %placed
  %r = xor i32 %joined, 1431655765
  ret i32 %r
}

; CHECK-LABEL: long_product:
; CHECK: umlal v0.4s, v1.4h, v2.4h
define <4 x i32> @long_product(<4 x i32> %sum, <4 x i16> %a, <4 x i16> %b) {
  %x = zext <4 x i16> %a to <4 x i32>
  %y = zext <4 x i16> %b to <4 x i32>
  %product = mul <4 x i32> %x, %y
  %r = add <4 x i32> %sum, %product
  ret <4 x i32> %r
}

; CHECK-LABEL: long_sum:
; CHECK: uaddlv h{{\d+}}, v0.16b
define i32 @long_sum(<16 x i8> %bytes) {
  %words = zext <16 x i8> %bytes to <16 x i32>
  %r = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %words)
  ret i32 %r
}

; CHECK-LABEL: interleaved:
; CHECK: ld3 {v{{\d+}}.4s, v{{\d+}}.4s, v{{\d+}}.4s}, [x0]
; CHECK: st2 {v{{\d+}}.4s, v{{\d+}}.4s}, [x1]
define void @interleaved(ptr %from, ptr %to) {
  %all = load <12 x i32>, ptr %from, align 4
  %x = shufflevector <12 x i32> %all, <12 x i32> poison, <4 x i32> <i32 0, i32 3, i32 6, i32 9>
  %z = shufflevector <12 x i32> %all, <12 x i32> poison, <4 x i32> <i32 2, i32 5, i32 8, i32 11>
  %both = shufflevector <4 x i32> %x, <4 x i32> %z, <8 x i32> <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
  store <8 x i32> %both, ptr %to, align 4
  ret void
}

; -----
; Without the vector registers, as kernels have it.
; RUN: --emit asm --features -fp-armv8
; CHECK-NOT: {{\b[qvd]\d}}
; CHECK: bl __adddf3
target triple = "aarch64-unknown-none"
define double @general_only(ptr %to, ptr %from, double %x) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  %sum = fadd double %x, %x
  %r = fmul double %sum, %x
  ret double %r
}
