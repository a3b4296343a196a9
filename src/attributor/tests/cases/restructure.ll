; Heap to stack, privatization, and specializing indirect calls.
; options: only=heap-to-stack;privatize;specialize-calls

declare noalias ptr @malloc(i64)
declare noalias ptr @calloc(i64, i64)
declare void @free(ptr)
declare void @show(ptr captures(none) nofree)
declare void @may_free(ptr captures(none))
declare i32 @left(i32)
declare i32 @right(i32)

; has: alloca [8 x i8], align 16
; lacks: tail
; lacks: @free
define void @scratch() {
  %p = call ptr @malloc(i64 8)
  tail call void @show(ptr %p)
  call void @free(ptr %p)
  ret void
}

; has: store [12 x i8] zeroinitializer
define void @zeroed() {
  %p = call ptr @calloc(i64 3, i64 4)
  call void @show(ptr %p)
  ret void
}

; has: @malloc
define void @freed_elsewhere() {
  %p = call ptr @malloc(i64 8)
  call void @may_free(ptr %p)
  ret void
}

; has: @malloc
define ptr @outlives() {
  %p = call ptr @malloc(i64 8)
  ret ptr %p
}

; has: @malloc
define void @in_loop(i1 %again) {
entry:
  br label %loop
loop:
  %p = call ptr @malloc(i64 8)
  call void @show(ptr %p)
  br i1 %again, label %loop, label %done
done:
  ret void
}

; has: @sums(i32 %0, i32 %1)
; lacks: load
define internal i32 @sums(ptr %p) {
  %second = getelementptr inbounds i8, ptr %p, i64 4
  %a = load i32, ptr %p
  %b = load i32, ptr %second
  %r = add i32 %a, %b
  ret i32 %r
}

; Each field is loaded with its own alignment.
; has: load i32, ptr %slot, align 8
; has: load i32, ptr %2, align 4
define i32 @passes_slot(i64 %x) {
  %slot = alloca i64, align 8
  store i64 %x, ptr %slot
  %r = call i32 @sums(ptr %slot)
  ret i32 %r
}

; has: @edits_copy(i8 %0)
; has: alloca i8
define internal i8 @edits_copy(ptr byval(i64) %p) {
  %old = load i8, ptr %p
  store i8 1, ptr %p
  ret i8 %old
}

; The pointer might not be dereferenceable when the callee does not use it.
; has: (ptr %p, i1 %c)
define internal i8 @may_read(ptr %p, i1 %c) {
  br i1 %c, label %read, label %done
read:
  %v = load i8, ptr %p
  ret i8 %v
done:
  ret i8 0
}

define i8 @passes_pointer(ptr %p, i1 %c) {
  call i8 @edits_copy(ptr byval(i64) %p)
  %r = call i8 @may_read(ptr %p, i1 %c)
  ret i8 %r
}

; has: icmp eq ptr %f, @left
; has: call i32 @left(i32 %x)
; has: call i32 @right(i32 %x)
; has: %r = phi
define i32 @either(i1 %c, i32 %x) {
  %f = select i1 %c, ptr @left, ptr @right
  %r = call i32 %f(i32 %x)
  ret i32 %r
}
