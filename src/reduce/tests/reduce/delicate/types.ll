%lanes = type { <vscale x 2 x i64>, <vscale x 2 x i64> }
%opaque = type opaque

@hidden = external global %opaque
@mixed = global { [0 x i8], {}, x86_fp80 } zeroinitializer

declare x86_amx @llvm.x86.tilezero.internal(i16, i16)
declare void @llvm.x86.tilestored64.internal(i16, i16, ptr, i64, x86_amx)
declare <4 x i32> @llvm.masked.load.v4i32.p0(ptr, <4 x i1>, <4 x i32>)
declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata, metadata)
declare i64 @llvm.read_register.i64(metadata)
declare <4 x float> @llvm.matrix.transpose.v4f32(<4 x float>, i32, i32)
declare void @llvm.assume(i1)
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @llvm.stackprotector(ptr, ptr)
declare ptr @llvm.objc.retainAutoreleasedReturnValue(ptr)
declare ptr @make()

define target("spirv.Image") @handles(target("spirv.Image") %image, ptr %p, i1 %c) {
  %other = load target("spirv.Image"), ptr %p
  %chosen = select i1 %c, target("spirv.Image") %image, target("spirv.Image") %other
  store target("spirv.Image") %chosen, ptr %p
  ret target("spirv.Image") %chosen
}

define <vscale x 2 x i64> @scalable(ptr %p, <vscale x 2 x i64> %v) vscale_range(1, 16) {
  %both = alloca %lanes
  %next = getelementptr [2 x <vscale x 2 x i64>], ptr %p, i64 1, i64 1
  %w = load <vscale x 2 x i64>, ptr %next
  %sum = add <vscale x 2 x i64> %v, %w
  ret <vscale x 2 x i64> %sum
}

define void @tiles(ptr %p, i16 %rows) {
  %tile = call x86_amx @llvm.x86.tilezero.internal(i16 %rows, i16 8)
  call void @llvm.x86.tilestored64.internal(i16 %rows, i16 8, ptr %p, i64 64, x86_amx %tile)
  ret void
}

define <4 x float> @vectors(ptr %p, <2 x ptr> %ps, <4 x i1> %mask, <4 x float> %m) {
  %fields = getelementptr { i32, i64 }, <2 x ptr> %ps, <2 x i64> <i64 1, i64 2>, <2 x i32> <i32 1, i32 1>
  %spread = getelementptr i8, ptr %p, <2 x i24> <i24 1, i24 2>
  %v = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr align 4 %p, <4 x i1> %mask, <4 x i32> poison)
  %t = call nnan <4 x float> @llvm.matrix.transpose.v4f32(<4 x float> %m, i32 2, i32 2)
  ret <4 x float> %t
}

define double @strict(double %x, ptr %p) strictfp {
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %x, double 2.5, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %stack = call i64 @llvm.read_register.i64(metadata !0) strictfp
  ret double %sum
}

define ptr @facts(ptr %p, i128 %n, half %h) {
  %guard = alloca ptr
  call void @llvm.stackprotector(ptr %p, ptr %guard)
  call void @llvm.experimental.noalias.scope.decl(metadata !1)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %p) ]
  %wide = load atomic i128, ptr %p unordered, align 16, !range !4, !alias.scope !1
  store atomic half %h, ptr %p release, align 2
  %old = atomicrmw xchg ptr %p, ptr %p monotonic
  %sum = atomicrmw fadd ptr %p, <2 x half> zeroinitializer monotonic, align 4
  %object = call ptr @make() [ "clang.arc.attachedcall"(ptr @llvm.objc.retainAutoreleasedReturnValue) ]
  ret ptr %object
}

!0 = !{!"rsp"}
!1 = !{!2}
!2 = distinct !{!2, !3}
!3 = distinct !{!3}
!4 = !{i128 0, i128 9}
