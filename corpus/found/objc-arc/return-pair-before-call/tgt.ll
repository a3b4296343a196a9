declare ptr @f()

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr) nounwind

declare void @f2()

declare ptr @llvm.objc.autorelease(ptr returned) nounwind

define ptr @f1() {
entry:
  %call1 = call ptr @f()
  call void @f2()
  ret ptr %call1
}
