@g16 = internal global ptr null, align 32

define void @f12() norecurse {
entry:
  store ptr null, ptr @g16, align 32
  ret void
}
