@g3 = external constant i32

define internal i32 @f2(ptr nofree noundef nonnull readonly align 4 captures(none) dereferenceable(4) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %load = load i32, ptr %p, align 4
  ret i32 %load
}

define i32 @f1() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  %call = call i32 @f2(ptr noalias nofree noundef nonnull readnone align 4 captures(none) dereferenceable(4) @g3) nofree nosync willreturn
  ret i32 %call
}

define void @f8() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  ret void
}
