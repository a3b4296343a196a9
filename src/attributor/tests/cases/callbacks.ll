; Functions that a broker calls, and calls whose type is not their callee's.
; options: no-rewrite

@shared = global i64 0, align 8
@registered = global ptr @also_stored

declare !callback !0 void @spawn(ptr, ptr, i32)

; has: align 8 captures(none) dereferenceable(8) %data, i32 noundef range(i32 3, 5) %count, i32 %chosen)
define internal void @worker(ptr %data, i32 %count, i32 %chosen) {
  ret void
}

; The caller's frame may be gone by the time of the call.
; has: nonnull
; lacks: dereferenceable
define internal void @late(ptr %data, i32 %count, i32 %chosen) {
  ret void
}

; lacks: nonnull
define internal void @also_stored(ptr %data, i32 %count, i32 %chosen) {
  ret void
}

define void @start() {
  %slot = alloca i64
  call void @spawn(ptr @worker, ptr @shared, i32 3)
  call void @spawn(ptr @worker, ptr @shared, i32 4)
  call void @spawn(ptr @late, ptr %slot, i32 0)
  call void @spawn(ptr @also_stored, ptr @shared, i32 0)
  ret void
}

define internal void @clear(ptr %p) {
  store i8 0, ptr %p
  ret void
}

; has: nounwind willreturn memory(write, argmem: none)
define void @calls_with_a_number(i64 %address) {
  call void @clear(i64 %address)
  ret void
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i64 2, i64 -1, i1 false}
