declare void @f()

define void @f0(ptr noalias %p) {
entry:
  call void @f() [ "note"(ptr %p) ]
  %load = load i8, ptr %p, align 1
  ret void
}

define void @f4(ptr %p) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  call void @f() [ "note"(ptr %p) ], !noalias !0
  %load.i = load i8, ptr %p, align 1, !alias.scope !0
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

!0 = !{!1}
!1 = distinct !{!1, !2, !"f0: %p"}
!2 = distinct !{!2, !"f0"}
