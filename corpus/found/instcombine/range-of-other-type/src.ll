define void @f3(ptr %p, ptr %p.1, ptr %p.2) {
entry:
  %load = load i64, ptr %p, align 1, !range !0
  %load.3 = load <2 x i32>, ptr %p, align 1, !range !1
  store <2 x i32> %load.3, ptr %p.1, align 16
  store i64 %load, ptr %p.2, align 8
  ret void
}

!0 = !{i64 2, i64 -1}
!1 = !{i32 -2147483647, i32 0}
