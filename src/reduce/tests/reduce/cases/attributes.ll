; `optnone` needs `noinline`, and a call keeps `byval` as long as its callee does.
; passes: attributes, target-features-attr
; keep: optnone
; keep: +avx2
; keep: define void @callee(ptr byval(i32)
define void @callee(ptr byval(i32) align 4 %p, i8 signext %x) noinline nounwind optnone "target-features"="+sse2,+avx2,-x87" {
  ret void
}

define void @caller(ptr nonnull %p) {
  call void @callee(ptr byval(i32) align 4 %p, i8 signext 1) cold
  ret void
}
