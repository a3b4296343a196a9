@g5 = external global i32

define internal void @f3(ptr nofree noundef nonnull writeonly sret(i32) align 4 captures(none) dereferenceable(4) %p, ptr noalias nofree noundef nonnull readnone align 4 captures(none) dereferenceable(4) %p.1) nofree nosync nounwind memory(argmem: write) {
entry:
  store i32 0, ptr %p, align 4
  call void @f3(ptr nofree noundef nonnull writeonly sret(i32) align 4 captures(none) dereferenceable(4) %p, ptr noalias nofree noundef nonnull readnone align 4 captures(none) dereferenceable(4) undef) nofree nosync nounwind memory(write)
  ret void
}

define void @f2(ptr nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %p) nofree nosync nounwind memory(argmem: write) {
entry:
  call void @f3(ptr nofree noundef nonnull writeonly sret(i32) align 4 captures(none) dereferenceable(4) %p, ptr noalias nofree noundef nonnull readnone align 4 captures(none) dereferenceable(4) @g5) nofree nounwind memory(write)
  ret void
}
