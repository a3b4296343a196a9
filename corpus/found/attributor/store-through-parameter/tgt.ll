@g1 = internal global i8 0

define noundef i8 @f3(ptr nofree noundef nonnull writeonly captures(none) dereferenceable(1) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: write) {
entry:
  store i8 1, ptr %p, align 1
  ret i8 1
}

define void @f6() mustprogress nofree nosync nounwind willreturn memory(write) {
entry:
  %call = call i8 @f3(ptr nofree noundef nonnull writeonly captures(none) dereferenceable(1) @g1) nofree nounwind willreturn memory(write)
  ret void
}
