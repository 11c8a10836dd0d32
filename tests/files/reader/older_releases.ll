; RUN: --passes none --emit llvm-ir
%node = type { i32, %node*, void (%node*)*, [2 x %node]* }

; CHECK: define i32 @first(ptr captures(none) %n) #0
; CHECK-NEXT: %slot = alloca %node
; CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr %slot)
; CHECK-NEXT: #dbg_value(ptr %n, !{{\d+}}, !DIExpression(DW_OP_deref), !{{\d+}})
; CHECK-NEXT: %x = load i32, ptr %n, align 4, !dbg
; CHECK: attributes #0 = { nounwind memory(argmem: read) }
; CHECK: !DILocation(line: 2, column: 3,
define i32 @first(%node* nocapture %n) argmemonly readonly #0 !dbg !3 {
  %slot = alloca %node
  %bytes = bitcast %node* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 32, i8* %bytes)
  call void @llvm.var.annotation(i8* %bytes, i8* null, i8* null, i32 1, i8* null)
  call void @llvm.dbg.value(metadata %node* %n, metadata !4, metadata !DIExpression(DW_OP_deref)), !dbg !5
  %p = getelementptr %node, %node* %n, i32 0, i32 0
  %x = load i32, i32* %p, !dbg !5
  ret i32 %x
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.dbg.value(metadata, metadata, metadata)
declare void @llvm.never.called()

attributes #0 = { nounwind some_future_hint(3) }

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a.c", directory: "/")
!3 = distinct !DISubprogram(name: "first", unit: !1, flags: DIFlagPrototyped | DIFlagArtificial, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "n", scope: !3)
!5 = !DILocation(line: 2, column: 3, scope: !3)
; -----
; LLVM makes one node of equal ones, and type-based alias analysis depends on that.
; RUN: --passes none --emit llvm-ir
; CHECK: store i32 1, ptr %p, align 4, !tbaa !0
; CHECK: store i32 2, ptr %p, align 4, !tbaa !0
define void @twins(ptr %p) {
  store i32 1, ptr %p, !tbaa !0
  store i32 2, ptr %p, !tbaa !1
  ret void
}
!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"int", !{!"root"}, i64 0}
!4 = !{!"root"}
