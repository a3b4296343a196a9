@g9 = external global i32

declare void @f0(ptr)

declare i32 @f7(i32, ptr)

define internal fastcc i32 @f(i32 signext %x, ptr noalias nofree noundef nonnull readnone align 2 captures(none) dereferenceable(4) %p) {
entry:
  br i1 true, label %bb, label %bb.1

bb:
  call void @f0(ptr noundef nonnull align 4 dereferenceable(4) @g9)
  ret i32 undef

bb.1:
  unreachable
}

define void @f1() {
entry:
  %call = call fastcc i32 @f(i32 noundef signext 0, ptr noalias nofree noundef nonnull readnone align 4 captures(none) dereferenceable(4) getelementptr inbounds (i8, ptr @g9, i64 4))
  ret void
}
