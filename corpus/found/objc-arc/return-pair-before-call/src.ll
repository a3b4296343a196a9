declare ptr @f()

declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr) nounwind

declare void @f2()

declare ptr @llvm.objc.autorelease(ptr) nounwind

define ptr @f1() {
entry:
  %call = call ptr @f() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  %call.1 = call ptr @llvm.objc.autorelease(ptr %call)
  call void @f2()
  ret ptr %call
}
