define internal void @f12(i32 %0) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  %p.priv = alloca { i32 }, align 8
  store i32 %0, ptr %p.priv, align 4
  %load = load volatile i32, ptr %p.priv, align 1
  ret void
}

define void @f(ptr nofree noundef nonnull readonly captures(none) dereferenceable(4) %p) mustprogress nofree nosync nounwind willreturn memory(argmem: read) {
entry:
  ret void
}
