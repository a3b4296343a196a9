declare ptr @llvm.objc.retain(ptr returned) nounwind

declare void @llvm.objc.release(ptr) nounwind

declare i1 @f()

define void @f0(ptr %p) {
entry:
  br label %bb

bb:
  %call = call ptr @llvm.objc.retainAutorelease(ptr %p)
  call void @llvm.objc.release(ptr %call)
  %call.1 = call i1 @f()
  br i1 %call.1, label %bb, label %bb.2

bb.2:
  ret void
}

declare ptr @llvm.objc.autorelease(ptr returned) nounwind

declare ptr @llvm.objc.retainAutorelease(ptr returned) nounwind
