; Lifetime markers as LLVM 21 and earlier allow them.
; options: only=heap-to-stack

declare ptr @malloc(i64)
declare void @reads(ptr nocapture) nofree

; lacks: alloca
define void @marks_a_heap_block() {
  %block = call ptr @malloc(i64 1)
  store i8 0, ptr %block
  call void @reads(ptr %block)
  call void @llvm.lifetime.start.p0(i64 1, ptr %block)
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr nocapture)
