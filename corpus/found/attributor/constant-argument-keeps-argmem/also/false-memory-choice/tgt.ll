@g10 = external global i32

declare void @f5()

declare void @f9()

define internal void @f8() memory(write, argmem: none, inaccessiblemem: none) {
entry:
  %load = load i32, ptr @g10, align 4
  %cmp = icmp eq i32 %load, 0
  %select = select i1 %cmp, ptr @f9, ptr @f5
  %0 = icmp eq ptr %select, @f5
  br i1 %0, label %1, label %2

1:
  call void @f5()
  br label %5

2:
  br i1 true, label %3, label %4

3:
  call void @f9()
  br label %5

4:
  unreachable

5:
  ret void
}

define void @f0() {
entry:
  call void @f8()
  ret void
}
