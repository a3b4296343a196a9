declare void @f4()

define void @f2(ptr noalias %p) {
entry:
  store ptr null, ptr %p, align 8
  call void @f4() [ "deopt"(ptr %p) ]
  ret void
}

define void @f1(ptr %p) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  store ptr null, ptr %p, align 8, !alias.scope !0
  call void @f4() [ "deopt"(ptr %p) ], !noalias !0
  ret void
}

declare void @llvm.experimental.noalias.scope.decl(metadata) nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)

!0 = !{!1}
!1 = distinct !{!1, !2, !"f2: %p"}
!2 = distinct !{!2, !"f2"}
