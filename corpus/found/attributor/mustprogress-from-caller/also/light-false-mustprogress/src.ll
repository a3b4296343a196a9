define internal void @f3() {
entry:
  br label %bb

bb:
  br label %bb
}

define void @f0() mustprogress {
entry:
  call void @f3()
  ret void
}
