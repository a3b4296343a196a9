;; use after free
declare ptr @malloc(i64)
declare void @free(ptr)
define i8 @read(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @f() {
  %p = call ptr @malloc(i64 4)
  call void @free(ptr %p)
  %v = call i8 @read(ptr %p)
  ret i8 %v
}

;; a slot outlives its function
define ptr @leak() {
  %s = alloca i8
  ret ptr %s
}
define void @f() {
  %p = call ptr @leak()
  store i8 0, ptr %p
  ret void
}

;; past the end of a global
@pair = global [2 x i16] zeroinitializer
define void @f() {
  store i32 0, ptr getelementptr (i8, ptr @pair, i64 2), align 1
  ret void
}

;; misaligned
define void @f() {
  %s = alloca i64, align 4
  store i64 0, ptr %s, align 8
  ret void
}

;; a branch on poison
define void @f() {
  %sum = add nsw i8 127, 1
  %c = icmp eq i8 %sum, 0
  br i1 %c, label %done, label %done
done:
  ret void
}

;; an attribute makes the poison
define void @clear(ptr nonnull %p) {
  store i8 0, ptr %p
  ret void
}
define void @f() {
  call void @clear(ptr null)
  ret void
}

;; a write breaks a caller's attribute
define void @clear(ptr %p) {
  store i8 0, ptr %p
  ret void
}
define void @look(ptr readonly %p) {
  call void @clear(ptr %p)
  ret void
}
define void @f() {
  %s = alloca i8
  call void @look(ptr %s)
  ret void
}

;; division by zero
define i8 @f() {
  %v = udiv i8 1, 0
  ret i8 %v
}

;; an endless loop
define void @f() {
entry:
  br label %loop
loop:
  br label %loop
}

;; a long loop
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i64 [1, %entry], [%j, %loop]
  %j = add i64 %i, 1
  %c = icmp eq i64 %j, 0
  br i1 %c, label %done, label %loop
done:
  ret void
}

;; deep recursion
define void @down(i64 %n) {
  %m = add i64 %n, 1
  call void @down(i64 %m)
  ret void
}
define void @f() {
  call void @down(i64 0)
  ret void
}

;; a huge slot
define void @f() {
  %s = alloca i64, i64 -1
  ret void
}

;; a scalable vector
define void @f() {
  %v = add <vscale x 2 x i8> zeroinitializer, zeroinitializer
  ret void
}
