define noundef nonnull ptr @f0(ptr nofree noundef returned %p) mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) {
entry:
  store volatile i32 0, ptr %p, align 1
  ret ptr %p
}
