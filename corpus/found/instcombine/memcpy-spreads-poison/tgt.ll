define void @f0({ i32, i32 } %x, ptr %p, ptr %p.1) {
entry:
  %x.elt = extractvalue { i32, i32 } %x, 0
  store i32 %x.elt, ptr %p, align 4
  %p.repack1 = getelementptr inbounds nuw i8, ptr %p, i64 4
  %x.elt2 = extractvalue { i32, i32 } %x, 1
  store i32 %x.elt2, ptr %p.repack1, align 4
  %0 = load i64, ptr %p, align 1
  store i64 %0, ptr %p.1, align 1
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: readwrite)
