declare ptr @llvm.launder.invariant.group.p0(ptr) nocallback nofree nosync nounwind speculatable willreturn memory(inaccessiblemem: readwrite)

declare void @f(ptr captures(none))

define void @f1(ptr nofree captures(none) %p) {
entry:
  %call = call ptr @llvm.launder.invariant.group.p0(ptr nofree %p) nofree willreturn
  call void @f(ptr %call)
  ret void
}

declare ptr @f2(i64, i64) allockind("alloc,zeroed") allocsize(0,1)

define void @f0() {
entry:
  %call.h2s = alloca i8, i64 0, align 1
  call void @llvm.memset.p0.i64(ptr %call.h2s, i8 0, i64 0, i1 false)
  call void @f1(ptr nofree captures(none) %call.h2s)
  ret void
}

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nocallback nofree nounwind willreturn memory(argmem: write)
