declare ptr @llvm.objc.retain(ptr returned) nounwind

declare i1 @f()

declare ptr @llvm.objc.autorelease(ptr returned) nounwind

define void @f1(ptr %p) {
entry:
  br i1 false, label %bb.1, label %bb

bb:
  %call.31 = call ptr @llvm.objc.autorelease(ptr %p) nounwind
  br label %bb.1

bb.1:
  %phi = phi ptr [ %p, %bb ], [ null, %entry ]
  br label %bb.2

bb.2:
  %call = tail call ptr @llvm.objc.retain(ptr %phi) nounwind
  %call.4 = call i1 @f()
  br i1 %call.4, label %bb.2, label %bb.5

bb.5:
  ret void
}
