define void @f5() {
entry:
  br label %bb

bb:
  br label %bb
}

define internal void @f4() {
entry:
  call void @f5()
  ret void
}

define void @f3() {
entry:
  call void @f4()
  ret void
}
