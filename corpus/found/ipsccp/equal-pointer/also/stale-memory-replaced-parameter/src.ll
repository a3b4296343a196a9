@g4 = external global double

define void @f2(ptr %p) memory(read, argmem: readwrite, inaccessiblemem: none) {
entry:
  %cmp = icmp ne ptr %p, @g4
  br i1 %cmp, label %bb.1, label %bb

bb:
  store i8 0, ptr %p, align 1
  ret void

bb.1:
  ret void
}
