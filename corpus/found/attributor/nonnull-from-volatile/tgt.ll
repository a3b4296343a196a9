define noundef nonnull align 4 ptr @f2(ptr nofree noundef returned align 4 %p) mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) {
entry:
  %load = load volatile i8, ptr %p, align 4
  ret ptr %p
}
