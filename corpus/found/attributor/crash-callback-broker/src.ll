define internal void @f3(ptr %p, ptr %p.1, i8 %x) !callback !0 {
entry:
  ret void
}

define void @f0() {
entry:
  %alloca = alloca ptr, align 8
  call void @f3(ptr null, ptr %alloca, i8 0)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i64 2, i1 false}
