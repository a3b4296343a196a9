declare ptr @llvm.objc.retain(ptr returned) nounwind

declare void @f(ptr)

declare i1 @f1()

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p) {
entry:
  br label %bb

bb:
  call void @f(ptr %p)
  %call.1 = call i1 @f1()
  br i1 %call.1, label %bb, label %bb.2

bb.2:
  ret void
}
