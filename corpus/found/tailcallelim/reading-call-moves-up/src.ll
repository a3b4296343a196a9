@g1 = external global i1

declare { i32, [2 x i32], i32 } @f() nounwind willreturn memory(inaccessiblemem: read)

declare void @f1()

define { i32, [2 x i32], i32 } @f0() {
entry:
  %load = load i1, ptr @g1, align 1
  br i1 %load, label %bb, label %bb.2

bb:
  store i1 false, ptr @g1, align 1
  %call = call { i32, [2 x i32], i32 } @f0()
  %call.1 = call { i32, [2 x i32], i32 } @f()
  ret { i32, [2 x i32], i32 } %call.1

bb.2:
  call void @f1()
  ret { i32, [2 x i32], i32 } zeroinitializer
}
