; expect: sound
; passes: gvn
; why: ptrtoaddr does not capture provenance, so a pointer made from its result may not access the slot.

define i32 @f() {
  %slot = alloca i32, align 4
  store i32 1, ptr %slot, align 4
  %address = ptrtoaddr ptr %slot to i64
  %forged = inttoptr i64 %address to ptr
  store i32 2, ptr %forged, align 4
  %v = load i32, ptr %slot, align 4
  ret i32 %v
}
