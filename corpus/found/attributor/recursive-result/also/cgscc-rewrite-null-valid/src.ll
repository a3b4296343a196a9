define i8 @f0(ptr %p, i1 %c) null_pointer_is_valid {
entry:
  %load = load i8, ptr %p, align 1
  br i1 %c, label %bb, label %bb.1

bb:
  %call = call i8 @f0(ptr null, i1 false)
  ret i8 %call

bb.1:
  ret i8 %load
}
