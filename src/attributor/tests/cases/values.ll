; Facts about values that follow from where they come from.
; options: only=noundef;noalias;align;range;nofpclass;nonnull;dereferenceable;dereferenceable_or_null

@pair = global [2 x i32] zeroinitializer, align 8
@kept = global ptr null
@maybe = extern_weak global i32

declare noalias ptr @malloc(i64)
declare void @unknown(ptr)

; has: define noundef nonnull align 4 dereferenceable(4) ptr
define ptr @second() {
  ret ptr getelementptr inbounds (i8, ptr @pair, i64 4)
}

; has: define nonnull ptr @below
define ptr @below(ptr dereferenceable(8) %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 -4
  ret ptr %q
}

; has: define noundef align 8 dereferenceable_or_null(8) ptr
define ptr @pair_or_null(i1 noundef %c) {
  %p = select i1 %c, ptr @pair, ptr null
  ret ptr %p
}

; lacks: nonnull
define ptr @weak() {
  ret ptr @maybe
}

; has: define range(i8 1, 3) i8
define i8 @condition_may_be_poison(i1 %c) {
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

; has: define range(i8 101, 102) i8
define i8 @may_overflow(i1 noundef %c) {
  %x = select i1 %c, i8 1, i8 100
  %r = add nsw i8 %x, 100
  ret i8 %r
}

; has: define noundef range(i32 1, 257) i32
define i32 @cannot_overflow(i8 noundef %x) {
  %wide = zext i8 %x to i32
  %r = add nsw i32 %wide, 1
  ret i32 %r
}

; has: define nonnull ptr
define nonnull ptr @attribute_may_poison(ptr noundef %p) {
  ret ptr %p
}

; A range would turn undef into poison.
; lacks: range
define i8 @one_or_undef(i1 %c) {
  %r = select i1 %c, i8 1, i8 undef
  ret i8 %r
}

; has: (i32 noundef range(i32 0, 10) %i)
define internal void @loop_body(i32 %i) {
  ret void
}

define void @loop() {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 10
  br i1 %more, label %body, label %done
body:
  call void @loop_body(i32 %i)
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; has: define nofpclass(nan inf nzero sub nnorm) float
define float @from_unsigned(i32 %x) {
  %r = uitofp i32 %x to float
  ret float %r
}

; has: define noalias ptr
define ptr @allocates() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

; lacks: define noalias
define ptr @allocates_and_keeps() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @kept
  ret ptr %p
}

; has: (ptr noalias
define internal void @sole_pointer(ptr %p) {
  store i8 0, ptr %p
  call void @unknown(ptr %p)
  ret void
}

; lacks: noalias
define internal void @after_escape(ptr %p) {
  store i8 0, ptr %p
  call void @unknown(ptr null)
  ret void
}

; lacks: noalias
define internal void @twice(ptr %p, ptr %q) {
  store i8 0, ptr %p
  store i8 1, ptr %q
  ret void
}

define void @owner() {
  %slot = alloca i8
  call void @twice(ptr %slot, ptr %slot)
  call void @sole_pointer(ptr %slot)
  call void @after_escape(ptr %slot)
  ret void
}

@first_name = constant [2 x i8] c"a\00"
@names = constant [2 x ptr] [ptr @first_name, ptr null], align 8

; has: define noundef nonnull dereferenceable(2) ptr @name_or_first
define ptr @name_or_first(i64 noundef %index) {
  %entry = getelementptr ptr, ptr @names, i64 %index
  %name = load ptr, ptr %entry, align 8
  %has_name = icmp ne ptr %name, null
  %chosen = select i1 %has_name, ptr %name, ptr @first_name
  ret ptr %chosen
}

; lacks: nonnull
define ptr @may_test_undef(ptr %name) {
  %has_name = icmp ne ptr %name, null
  %chosen = select i1 %has_name, ptr %name, ptr @first_name
  ret ptr %chosen
}
