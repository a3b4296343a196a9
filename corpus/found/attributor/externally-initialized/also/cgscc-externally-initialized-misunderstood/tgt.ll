@g3 = internal externally_initialized global i32 0

define noundef i32 @f0() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret i32 0
}
