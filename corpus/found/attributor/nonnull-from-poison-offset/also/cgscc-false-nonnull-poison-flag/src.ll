define void @f0(ptr %p, ptr %p.1) {
entry:
  %gep = getelementptr inbounds i8, ptr %p.1, i64 1
  %call = call float %p(ptr %p.1, ptr %gep)
  ret void
}
