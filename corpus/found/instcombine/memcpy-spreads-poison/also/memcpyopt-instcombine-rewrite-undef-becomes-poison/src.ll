define void @f0(ptr %p, i8 %x, ptr %p.1) {
entry:
  store i8 %x, ptr %p, align 1
  %load = load { i8, i16 }, ptr %p, align 2
  store { i8, i16 } %load, ptr %p.1, align 2
  ret void
}
