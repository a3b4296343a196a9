define i8 @f0(ptr nofree noundef readonly captures(none) dereferenceable_or_null(1) %p, i1 noundef %c) nofree nosync nounwind null_pointer_is_valid memory(read) {
entry:
  %load = load i8, ptr %p, align 1
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i8 @f0(ptr noalias nofree noundef readonly null, i1 noundef false) nofree nosync nounwind memory(read)
  ret i8 %load

bb.1:
  ret i8 %load
}
