declare float @llvm.fabs.f32(float) nocallback nofree nosync nounwind speculatable willreturn memory(none)

define float @f11(i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call float @f11(i1 false)
  br label %bb.1

bb.1:
  %phi = phi float [ undef, %entry ], [ %call, %bb ]
  %call.2 = call float @llvm.fabs.f32(float %phi)
  ret float %call.2
}
