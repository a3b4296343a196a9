define internal ptr @f2() {
entry:
  br label %bb

bb:
  br label %bb
}

define ptr @f1() mustprogress {
entry:
  %call = call ptr @f2()
  ret ptr %call
}
