define noundef i1 @f0(ptr nofree noundef align 4 %p) mustprogress nofree norecurse nounwind willreturn memory(argmem: readwrite) {
entry:
  %load = load volatile i32, ptr %p, align 4
  ret i1 false
}
