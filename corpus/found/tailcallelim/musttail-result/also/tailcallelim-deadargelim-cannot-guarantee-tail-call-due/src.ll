declare ptr @f7(ptr, i8)

define internal ptr @f5(ptr %p, i8 %x) {
entry:
  br i1 false, label %bb, label %bb.1

bb:
  %call = call ptr @f5(ptr null, i8 0)
  ret ptr null

bb.1:
  %call.2 = musttail call ptr @f7(ptr null, i8 0)
  ret ptr %call.2
}

define void @f4() {
entry:
  %call = call ptr @f5(ptr null, i8 0)
  ret void
}
