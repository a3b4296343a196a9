declare void @f2()

declare void @f()

declare i8 @f1(i8)

declare void @f13()

define void @f3(i1 %c) personality ptr @f {
entry:
  %call = invoke i8 @f1(i8 0)
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          catch ptr null
  br label %bb.2

bb.1:
  br label %bb.2

bb.2:
  %phi = phi i8 [ undef, %bb ], [ %call, %bb.1 ]
  %select = select i1 %c, ptr @f13, ptr @f2
  %call.3 = call i1 %select()
  %call.4 = call i8 @f1(i8 %phi)
  ret void
}
