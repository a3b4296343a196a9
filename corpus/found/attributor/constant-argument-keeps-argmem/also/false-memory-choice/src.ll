@g10 = external global i32

declare void @f5()

declare void @f9()

define internal void @f8(ptr %p) memory(write, argmem: read, inaccessiblemem: none) {
entry:
  %load = load i32, ptr %p, align 4
  %cmp = icmp eq i32 %load, 0
  %select = select i1 %cmp, ptr @f9, ptr @f5
  call void %select()
  ret void
}

define void @f0() {
entry:
  call void @f8(ptr @g10)
  ret void
}
