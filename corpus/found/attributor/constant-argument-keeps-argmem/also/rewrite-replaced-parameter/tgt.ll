@g6 = external global <2 x i8>

declare void @f5(ptr) memory(argmem: readwrite)

define void @f2() mustprogress nofree nosync nounwind willreturn memory(none) {
entry:
  ret void
}
