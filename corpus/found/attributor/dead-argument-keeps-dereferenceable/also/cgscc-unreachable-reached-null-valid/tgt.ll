declare ptr @f()

define internal void @f5(ptr noalias nofree noundef nonnull readnone align 4294967296 captures(none) dereferenceable(8) %p, ...) mustprogress nofree norecurse nosync nounwind null_pointer_is_valid willreturn memory(write) {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  unreachable

bb.1:
  store i32 0, ptr null, align 8
  ret void
}

declare void @f2()

define void @f0() noreturn {
entry:
  %call = call ptr @f()
  store ptr null, ptr %call, align 1
  unreachable
}
