define void @f0(ptr nofree readnone captures(none) %p) mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret void
}

define void @f4() mustprogress nofree nosync nounwind willreturn {
entry:
  %alloca = alloca [2 x double], align 8
  %gep = getelementptr i8, ptr %alloca, i64 -4
  call void @f0(ptr noalias nofree noundef readnone align 4 captures(none) dereferenceable_or_null(16) %gep) nofree nounwind willreturn [ "note"(ptr %alloca) ]
  ret void
}
