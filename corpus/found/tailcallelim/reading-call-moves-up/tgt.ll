@g1 = external global i1

declare { i32, [2 x i32], i32 } @f() nounwind willreturn memory(inaccessiblemem: read)

declare void @f1()

define { i32, [2 x i32], i32 } @f0() {
entry:
  br label %tailrecurse

tailrecurse:
  %ret.tr = phi { i32, [2 x i32], i32 } [ poison, %entry ], [ %current.ret.tr, %bb ]
  %ret.known.tr = phi i1 [ false, %entry ], [ true, %bb ]
  %load = load i1, ptr @g1, align 1
  br i1 %load, label %bb, label %bb.2

bb:
  store i1 false, ptr @g1, align 1
  %call.1 = tail call { i32, [2 x i32], i32 } @f()
  %current.ret.tr = select i1 %ret.known.tr, { i32, [2 x i32], i32 } %ret.tr, { i32, [2 x i32], i32 } %call.1
  br label %tailrecurse

bb.2:
  tail call void @f1()
  %current.ret.tr1 = select i1 %ret.known.tr, { i32, [2 x i32], i32 } %ret.tr, { i32, [2 x i32], i32 } zeroinitializer
  ret { i32, [2 x i32], i32 } %current.ret.tr1
}
