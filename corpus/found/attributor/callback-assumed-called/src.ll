define void @f1(ptr %p, ptr %p.1, ptr %p.2) !callback !0 {
entry:
  ret void
}

declare void @f2(ptr dereferenceable(4), ptr)

define void @f0(ptr %p) {
entry:
  call void @f1(ptr @f2, ptr %p, ptr null)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i64 2, i1 false}
