define void @f5(ptr noalias writeonly captures(none) initializes((0, 1)) %p, ptr writeonly captures(none) initializes((0, 1)) %p.1) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i8 0, ptr %p, align 1
  store i8 0, ptr %p.1, align 1
  ret void
}

define void @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %alloca.1 = alloca i8, align 1
  call void @f5(ptr %alloca.1, ptr %alloca.1)
  ret void
}
