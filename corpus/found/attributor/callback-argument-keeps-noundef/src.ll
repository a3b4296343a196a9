define void @f2(ptr %p, i32 %x) !callback !0 {
entry:
  %call = call float %p(i32 %x)
  ret void
}

define float @f7(i32 noundef %x) {
entry:
  ret float 0.000000e+00
}

define void @f0() {
entry:
  call void @f2(ptr @f7, i32 0)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i1 false}
