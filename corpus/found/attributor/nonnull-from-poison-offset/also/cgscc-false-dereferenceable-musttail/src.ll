@g9 = external global i32

declare void @f0(ptr)

declare i32 @f7(i32, ptr)

define internal fastcc i32 @f(i32 signext %x, ptr align 2 %p) {
entry:
  br i1 true, label %bb, label %bb.1

bb:
  %gep = getelementptr i8, ptr %p, i64 -4
  call void @f0(ptr %gep)
  ret i32 0

bb.1:
  %call = musttail call fastcc i32 @f7(i32 signext 0, ptr %p)
  ret i32 %call
}

define void @f1() {
entry:
  %call = call fastcc i32 @f(i32 signext 0, ptr getelementptr inbounds (i8, ptr @g9, i64 4))
  ret void
}
