define void @f0(ptr nofree noundef nonnull captures(none) %p, ptr nonnull %p.1) {
entry:
  %gep = getelementptr inbounds i8, ptr %p.1, i64 1
  %call = call float %p(ptr nonnull %p.1, ptr nonnull %gep)
  ret void
}
