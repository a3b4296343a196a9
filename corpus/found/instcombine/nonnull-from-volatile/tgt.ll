define void @f0(ptr %p, ptr %p.1, ptr %p.2, ptr %p.3, i1 %c) {
entry:
  br i1 %c, label %bb, label %bb.4

bb:
  %load = load volatile i32, ptr %p.3, align 4
  call void @f0(ptr null, ptr null, ptr null, ptr nonnull %p.3, i1 false)
  br label %bb.4

bb.4:
  %load.5 = load volatile i32, ptr %p.3, align 4
  ret void
}
