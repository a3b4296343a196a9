; options: no-rewrite

; An indirect call may reach this with `writable`, which would then write all that is dereferenceable.
; has: nonnull
; lacks: dereferenceable
define void @far_field(ptr %p) {
  %field = getelementptr inbounds i32, ptr %p, i64 2
  store i32 0, ptr %field
  ret void
}

define void @dispatch(ptr dead_on_return %p, ptr %callee) {
  call void %callee(ptr writable %p)
  ret void
}
