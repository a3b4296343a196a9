define ptr @f9(ptr nofree readnone returned %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr %p
}

define ptr @f8(i1 %c, i1 %c.1, ptr nofree readnone %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret ptr %p
}
