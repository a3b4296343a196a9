declare ptr @llvm.objc.retain(ptr) nounwind

declare void @f(ptr)

declare i1 @f1()

declare void @llvm.objc.release(ptr) nounwind

define void @f0(ptr %p) {
entry:
  %call = call ptr @llvm.objc.retain(ptr %p)
  br label %bb

bb:
  call void @f(ptr %p)
  %call.1 = call i1 @f1()
  br i1 %call.1, label %bb, label %bb.2

bb.2:
  call void @llvm.objc.release(ptr %p), !clang.imprecise_release !0
  ret void
}

!0 = !{}
