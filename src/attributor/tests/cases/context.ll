; The must-be-executed context: what the uses that are sure to run prove.
; options: only=nonnull;dereferenceable;align;noundef

declare void @unknown()
declare void @harmless() nounwind willreturn nofree nosync
declare void @may_unwind() willreturn nofree nosync
declare void @may_hang() nounwind nofree nosync
declare void @may_free() nounwind willreturn
declare void @note(ptr) nounwind willreturn nofree nosync
declare void @needs(ptr nonnull noundef) nounwind willreturn
declare void @needs_8(ptr dereferenceable(8)) nounwind willreturn
declare ptr @make() nounwind willreturn
declare void @llvm.assume(i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

; has: @load(ptr noundef nonnull align 4 dereferenceable(4) %p)
define i32 @load(ptr %p) {
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

; has: (ptr noundef nonnull align 4 dereferenceable(4) %p, ptr noundef nonnull align 8 dereferenceable(8) %q)
define void @atomics(ptr %p, ptr %q) {
  %a = cmpxchg ptr %p, i32 0, i32 1 monotonic monotonic, align 4
  %b = atomicrmw add ptr %q, i64 1 monotonic, align 8
  ret void
}

; has: @element_1(ptr noundef nonnull align 8 dereferenceable(16) %p)
; has: @note(ptr noundef nonnull align 8 dereferenceable(8) %q)
define void @element_1(ptr %p) {
  %q = getelementptr inbounds i64, ptr %p, i64 1
  call void @note(ptr %q)
  store i64 0, ptr %q, align 8
  ret void
}

; has: (ptr noundef align 4 %p)
define void @not_inbounds(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  store i32 0, ptr %q, align 8
  ret void
}

; has: dereferenceable(8) %p
define void @adjacent_without_inbounds(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  store i32 0, ptr %q
  store i32 0, ptr %p
  ret void
}

; has: (ptr noundef nonnull %p)
define void @negative_offset(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 -8
  call void @needs_8(ptr %q)
  ret void
}

; has: (ptr noundef align 4 %p)
define void @volatile(ptr %p) {
  store volatile i32 0, ptr %p
  ret void
}

; has: (ptr noundef nonnull %f)
define void @called(ptr %f) {
  call void %f()
  ret void
}

; has: (ptr noundef nonnull %p, ptr noundef nonnull dereferenceable(8) %q, ptr noundef nonnull %r)
define void @passed(ptr %p, ptr %q, ptr %r) {
  call void @needs(ptr %p)
  call void @needs_8(ptr %q)
  call void @note(ptr noundef nonnull %r)
  ret void
}

; has: (ptr noundef nonnull align 4 dereferenceable(4) %p)
define void @into_callee(ptr %p) {
  call i32 @load(ptr %p)
  ret void
}

; Without noundef these only make poison.
; has: (ptr %p)
define void @only_poison(ptr %p) {
  call void @note(ptr nonnull align 16 %p)
  ret void
}

; has: (ptr %p, ptr noundef nonnull %q)
define void @bundle(ptr %p, ptr %q) {
  call void @needs(ptr %q) [ "deopt"(ptr %p) ]
  ret void
}

; has: (ptr noundef nonnull align 32 %p)
define void @assumed(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p), "align"(ptr %p, i64 32) ]
  ret void
}

; has: (ptr noundef nonnull dereferenceable(24) %p, ptr %q, i64 %n)
define void @filled(ptr %p, ptr %q, i64 %n) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 24, i1 false)
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 %n, i1 false)
  ret void
}

; has: (ptr noundef dereferenceable(1) %p)
define void @null_is_valid(ptr %p) null_pointer_is_valid {
  store i8 0, ptr %p
  ret void
}

; lacks: nonnull
define void @calls_null_is_valid(ptr %p) {
  call void @null_is_valid(ptr %p)
  ret void
}

; has: (ptr addrspace(1) noundef dereferenceable(1) %p)
define void @other_space(ptr addrspace(1) %p) {
  store i8 0, ptr addrspace(1) %p
  ret void
}

; has: (ptr noundef nonnull dereferenceable(1) %p, ptr %q)
define void @stops_at_unwind(ptr %p, ptr %q) {
  call void @harmless()
  store i8 0, ptr %p
  call void @may_unwind()
  store i8 0, ptr %q
  ret void
}

; has: (ptr %p)
define void @stops_at_hang(ptr %p) {
  call void @may_hang()
  store i8 0, ptr %p
  ret void
}

; has: (ptr noundef nonnull dereferenceable(2) %both, ptr %one, ptr noundef nonnull dereferenceable(1) %after, i1 noundef %c)
define void @arms(ptr %both, ptr %one, ptr %after, i1 %c) {
  br i1 %c, label %then, label %else
then:
  store i32 0, ptr %both, align 1
  store i8 0, ptr %one
  br label %join
else:
  store i16 0, ptr %both, align 1
  br label %join
join:
  store i8 0, ptr %after
  ret void
}

; The fact must not prove itself by making the test dead.
; has: (ptr %p)
define void @guarded(ptr %p) {
  %null = icmp eq ptr %p, null
  br i1 %null, label %done, label %use
use:
  store i8 0, ptr %p
  br label %done
done:
  ret void
}

; has: (ptr noundef nonnull dereferenceable(1) %p, i32 %n)
define void @after_counted_loop(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store i8 0, ptr %p
  ret void
}

; has: (ptr %p, i1 noundef %spin)
define void @after_endless_loop(ptr %p, i1 %spin) {
entry:
  br label %loop
loop:
  br i1 %spin, label %loop, label %done
done:
  store i8 0, ptr %p
  ret void
}

; An earlier access counts only while nothing may have freed the object.
; has: call void @note(ptr noundef nonnull dereferenceable(1) %p)
; has: call void @needs(ptr %p)
; has: call void @unknown_with(ptr noundef nonnull %p)
define void @earlier_access(ptr %p) {
  call void @unknown()
  store i8 0, ptr %p
  call void @may_hang()
  call void @note(ptr %p)
  call void @may_free()
  call void @needs(ptr %p)
  call void @unknown_with(ptr %p)
  ret void
}
declare void @unknown_with(ptr)

; An object never shrinks, so its size is known again once it is known to be live.
; has: call void @note(ptr noundef nonnull dereferenceable(8) %p)
define void @live_again(ptr %p) {
  store i64 0, ptr %p, align 1
  call void @unknown()
  call void @note(ptr %p)
  store i8 0, ptr %p
  ret void
}

; has: call noundef nonnull align 2 dereferenceable(2) ptr @make()
define void @call_result() {
  %p = call ptr @make()
  store i16 0, ptr %p, align 2
  ret void
}

; has: define noundef nonnull dereferenceable(1) ptr @floating
define ptr @floating(ptr %cell) {
  %p = load ptr, ptr %cell
  store i8 0, ptr %p
  ret ptr %p
}

; One caller proves 4 bytes by an access, and the other has 8 on its stack.
; has: (ptr noundef nonnull dereferenceable(4) %p)
define internal void @agreed(ptr %p) {
  call void @unknown_with(ptr %p)
  ret void
}

define void @callers(ptr %p) {
  %slot = alloca i64
  store i32 0, ptr %p, align 1
  call void @agreed(ptr %p)
  call void @agreed(ptr %slot)
  ret void
}

; lacks: dereferenceable
define ptr @dangling() {
  %slot = alloca i32
  store i32 0, ptr %slot
  ret ptr %slot
}

; has: (ptr noundef nonnull align 8 dereferenceable(8) %p)
define i64 @through_bitcast(ptr %p) {
  %typed = bitcast ptr %p to ptr
  %v = load i64, ptr %typed, align 8
  ret i64 %v
}

declare void @frees_anything()

define void @frees_and_then_writes(ptr %p) {
  call void @frees_anything()
  store i8 0, ptr %p
  ret void
}

; has: dereferenceable(8) %written
; lacks: dereferenceable(8) %other
define internal void @after_both(ptr %written, ptr %other) {
  ret void
}

define void @outlives_a_free(ptr %written, ptr %other) {
  store i64 0, ptr %written
  store i64 0, ptr %other
  call void @frees_and_then_writes(ptr %written)
  call void @after_both(ptr %written, ptr %other)
  ret void
}

; has: dereferenceable(6) %up, ptr noundef nonnull %either
define void @indexes(ptr %up, ptr %either, i8 %byte) {
  %natural = zext i8 %byte to i64
  %above = getelementptr inbounds [2 x i16], ptr %up, i64 1, i64 %natural
  store i16 0, ptr %above, align 1
  %any = getelementptr inbounds i8, ptr %either, i8 %byte
  store i8 0, ptr %any
  ret void
}
