; Two edges from one block bring a phi one value, though that takes an instruction.
; RUN: --passes infer-address-spaces --emit llvm-ir
; CHECK: addrspacecast ptr %any
; CHECK-NOT: addrspacecast
; CHECK: phi ptr addrspace(3)
target triple = "dxil-pc-shadermodel6.0-compute"
@shared = addrspace(3) global float undef

define void @cast(i32 %way) {
entry:
  %any = freeze ptr undef
  switch i32 %way, label %other [ i32 0, label %join i32 1, label %join ]
other:
  %flat = addrspacecast ptr addrspace(3) @shared to ptr
  br label %join
join:
  %place = phi ptr [ %any, %entry ], [ %any, %entry ], [ %flat, %other ]
  store float 1.0, ptr %place
  ret void
}
; -----
; RUN: --passes scalarizer --emit llvm-ir
; CHECK: extractelement
; CHECK-NOT: extractelement
; CHECK: phi float
target triple = "dxil-pc-shadermodel6.0-compute"

define float @split(i32 %way, <2 x float> %given) {
entry:
  switch i32 %way, label %other [ i32 0, label %join i32 1, label %join ]
other:
  br label %join
join:
  %pair = phi <2 x float> [ %given, %entry ], [ %given, %entry ], [ zeroinitializer, %other ]
  %first = extractelement <2 x float> %pair, i32 0
  ret float %first
}
