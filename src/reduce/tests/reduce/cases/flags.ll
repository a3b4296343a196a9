; passes: instruction-flags, volatile, atomic-ordering, syncscopes
; keep: nuw
define float @f(ptr %p, i32 %x, float %y) {
  %sum = add nuw nsw i32 %x, 1
  store atomic volatile i32 %sum, ptr %p syncscope("singlethread") seq_cst, align 4
  %pair = cmpxchg weak ptr %p, i32 0, i32 1 syncscope("agent") acq_rel acquire
  fence seq_cst
  %r = tail call fast float @f(ptr %p, i32 %x, float %y)
  ret float %r
}
