define void @f(ptr %a, ptr %b, i1 %c) {
entry:
  call ptr @llvm.objc.retain(ptr %a)
  %b.retained = call ptr @llvm.objc.retain(ptr %b)
  %a.cast = getelementptr i8, ptr %a, i64 0
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %p = phi ptr [ %a, %left ], [ %b, %right ]
  %q = phi ptr [ %a, %right ], [ %a.cast, %left ]
  call ptr @llvm.objc.retain(ptr %p)
  call void @use(ptr %p)
  call void @work()
  call void @use(ptr %q)
  call void @llvm.objc.release(ptr %q)
  call void @llvm.objc.release(ptr %a)
  call void @llvm.objc.release(ptr %b)
  ret void
}

declare void @work()
declare void @use(ptr)
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
