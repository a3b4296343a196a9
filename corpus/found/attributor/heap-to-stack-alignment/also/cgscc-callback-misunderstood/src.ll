define void @f4(ptr %p, i8 %x, ptr %p.1, ptr %p.2) !callback !0 {
entry:
  %call = call ptr %p(i8 %x, ptr %p.1, ptr %p.2)
  ret void
}

define ptr @f5(i8 %x, ptr align 4 dereferenceable(32) %p, ptr %p.1) {
entry:
  ret ptr null
}

declare ptr @calloc(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f() {
entry:
  %call = call ptr @calloc(i64 1, i64 32)
  call void @f4(ptr @f5, i8 0, ptr %call, ptr null)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i64 2, i64 3, i1 false}
