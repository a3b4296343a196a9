@g8 = external global i32

define internal void @f7() mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none) {
entry:
  store i32 0, ptr @g8, align 4
  ret void
}

define void @f4() mustprogress nofree nosync nounwind willreturn memory(inaccessiblemem: write) {
entry:
  call void @f7() nofree nounwind willreturn memory(argmem: write, inaccessiblemem: write)
  ret void
}
