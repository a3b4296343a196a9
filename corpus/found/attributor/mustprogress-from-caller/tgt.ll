@g16 = external global { i8, i8 }

define internal void @f20(...) mustprogress nofree norecurse noreturn nosync nounwind memory(write) {
entry:
  store { i8, i8 } zeroinitializer, ptr @g16, align 1
  br label %bb

bb:
  br label %bb
}

define void @f17(...) mustprogress nofree norecurse nosync nounwind memory(write) {
entry:
  call void (...) @f20() mustprogress nofree noreturn nosync nounwind memory(write)
  unreachable
}
