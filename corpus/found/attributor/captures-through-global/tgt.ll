@g3 = internal global ptr null

define void @f4(ptr nofree writeonly captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(write) {
entry:
  store ptr %p, ptr @g3, align 8
  ret void
}

define void @f() mustprogress nofree norecurse nosync nounwind willreturn {
entry:
  %load = load ptr, ptr @g3, align 8
  store i8 0, ptr %load, align 1
  ret void
}
