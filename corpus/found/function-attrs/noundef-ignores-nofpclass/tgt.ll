define noundef nofpclass(nan inf pzero sub norm) double @f3() mustprogress nofree norecurse nosync nounwind willreturn memory(none) {
entry:
  ret double 0.000000e+00
}
