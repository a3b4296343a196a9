; Simplifying values, and deleting what is dead.
; options: only=simplify-values;dead-blocks;unreachable;dead-instructions;dead-stores;dead-arguments;dead-results;dead-functions

@never_written = internal global i32 5
@never_read = internal global i32 0
@set_outside = internal externally_initialized global i32 0
@last = internal global i32 0
@total = global i32 0

declare void @use(i32)
declare void @stop() noreturn
declare i32 @may_hang() nounwind memory(none)
declare i32 @pure() nounwind willreturn memory(none)
declare i32 @personality(...)

; gone
define internal i32 @double(i32 %x) {
  %r = shl i32 %x, 1
  ret i32 %r
}

; has: ret i32 42
define i32 @through_call() {
  %r = call i32 @double(i32 21)
  ret i32 %r
}

; gone
define internal void @only_from_dead_code() {
  call void @use(i32 0)
  ret void
}

; has: ret i32 5
; lacks: store
; lacks: call
define i32 @through_globals(i32 %x) {
  store i32 %x, ptr @never_read
  %v = load i32, ptr @never_written
  %c = icmp eq i32 %v, 5
  br i1 %c, label %done, label %dead
dead:
  call void @only_from_dead_code()
  br label %done
done:
  %r = phi i32 [ %v, %0 ], [ 1, %dead ]
  ret i32 %r
}

; has: load
define i32 @initialized_outside() {
  %v = load i32, ptr @set_outside
  ret i32 %v
}

; has: ret i32 %y
; lacks: alloca
define i32 @through_stack(i32 %x, i32 %y) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  store i32 %y, ptr %slot
  %v = load i32, ptr %slot
  ret i32 %v
}

; The load sees what an earlier call stored.
; has: ret i32 %old
define i32 @remembers(i32 %x) {
  %old = load i32, ptr @last
  store i32 %x, ptr @last
  ret i32 %old
}

; Each iteration has a slot of its own.
; has: store i32 %i
define i32 @slot_in_loop() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %loop ]
  %previous = phi ptr [ @total, %entry ], [ %slot, %loop ]
  %slot = alloca i32
  store i32 %i, ptr %slot
  %again = icmp eq i32 %i, 0
  br i1 %again, label %loop, label %done
done:
  %v = load i32, ptr %previous
  ret i32 %v
}

; has: call i32 @may_hang()
; lacks: @pure
define void @unused_calls() {
  call i32 @may_hang()
  call i32 @pure()
  ret void
}

; has: unreachable
; lacks: store
define void @writes_to_null() {
  call void @use(i32 1)
  store i32 0, ptr null
  ret void
}

; has: store
define void @null_is_valid() null_pointer_is_valid {
  store i32 0, ptr null
  ret void
}

; has: unreachable
; lacks: @use
define void @after_noreturn() {
  call void @stop()
  call void @use(i32 1)
  ret void
}

; lacks: invoke
; lacks: landingpad
define void @cannot_unwind() personality ptr @personality {
  invoke i32 @may_hang() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  ret void
}

; %passed_on only goes round the recursion, and nobody wants the result.
; has: define internal void @narrowed(i32 %n)
define internal noundef i32 @narrowed(ptr dereferenceable(4) %passed_on, i32 %n) {
  call void @use(i32 %n)
  %stop = icmp eq i32 %n, 0
  br i1 %stop, label %done, label %again
again:
  %less = sub i32 %n, 1
  %r = call i32 @narrowed(ptr %passed_on, i32 %less)
  ret i32 %r
done:
  ret i32 %n
}

; has: call void @narrowed(i32 %n)
define void @narrows(ptr %p, i32 %n) {
  call noundef i32 @narrowed(ptr dereferenceable(4) %p, i32 %n)
  ret void
}

; The global is no longer argument memory.
; has: @writes_total() memory(write, inaccessiblemem: none)
define internal void @writes_total(ptr initializes((0, 4)) %p) memory(argmem: write) {
  store i32 3, ptr %p
  ret void
}

; has: call void @writes_total() memory(write, inaccessiblemem: none)
define void @passes_total() {
  call void @writes_total(ptr @total) memory(argmem: write)
  ret void
}

; A `callbr` may state a range of another width, which says nothing of its result.
; has: ret i32 %r
define i32 @range_of_another_width() {
  %r = callbr range(i8 1, 2) i32 asm sideeffect "", "=r"() to label %next []
next:
  ret i32 %r
}
