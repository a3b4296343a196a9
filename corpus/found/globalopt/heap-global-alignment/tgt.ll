@g13.body = internal unnamed_addr global [12 x i8] undef

define void @f12([3 x i24] %x) local_unnamed_addr {
entry:
  store [3 x i24] %x, ptr @g13.body, align 4
  %load.1 = load i8, ptr @g13.body, align 4
  ret void
}
