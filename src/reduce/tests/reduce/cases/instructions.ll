; Lost inputs become parameters where the function has no caller, and zeros where it has.
; An `alloca` takes its lifetime markers along.
; passes: instructions
; keep: store i32 %
; keep: udiv
; keep: call i32 @called
declare void @llvm.lifetime.start.p0(ptr)

define i32 @called(i32 %x) {
  %sum = add i32 %x, 1
  %q = udiv i32 %sum, %x
  ret i32 %q
}

define void @root(i32 %x) {
  %slot = alloca i32
  call void @llvm.lifetime.start.p0(ptr %slot)
  %r = call i32 @called(i32 %x)
  %twice = shl i32 %r, 1
  store i32 %twice, ptr %slot
  ret void
}
