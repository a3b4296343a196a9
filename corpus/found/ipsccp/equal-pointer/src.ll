@g14 = external global i8

declare void @f15(ptr)

define void @f10(ptr noalias writable sret(i8) %p) {
entry:
  %cmp = icmp ne ptr %p, @g14
  br i1 %cmp, label %bb.1, label %bb

bb:
  call void @f15(ptr %p)
  ret void

bb.1:
  ret void
}
