define internal void @f3(ptr nofree %0) mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, argmem: read, inaccessiblemem: none, target_mem0: write, target_mem1: write) {
entry:
  %p.priv = alloca ptr, align 8
  store ptr %0, ptr %p.priv, align 8
  %load = load ptr, ptr %p.priv, align 8, !invariant.load !0
  store i32 0, ptr %load, align 4
  ret void
}

define void @f10(ptr nofree noundef nonnull readonly align 8 captures(none) dereferenceable(8) %p) mustprogress nofree nosync nounwind willreturn {
entry:
  %0 = load ptr, ptr %p, align 8
  call void @f3(ptr nofree %0) nofree nounwind willreturn
  ret void
}

!0 = !{}
