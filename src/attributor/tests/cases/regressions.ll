; Wrong results that fuzzing has found. irvet's tests also put this file to the oracle.
; options:

@cell = global [2 x i32] zeroinitializer
@counter = internal global i32 1

declare void @unknown()
declare void @use(i32)
declare void @left()
declare void @right()

; The test of the callee looks at its address.
; has: captures(address) %f
define internal void @dispatches(ptr %f) {
  call void %f()
  ret void
}

; Two spellings of one address make the parameter a constant too.
; has: @steps_back()
; has: memory(write, inaccessiblemem: none
define internal void @steps_back(ptr %p) {
  %first = getelementptr i32, ptr %p, i64 -1
  store i32 0, ptr %first
  ret void
}

define void @entry() {
  call void @dispatches(ptr @left)
  call void @dispatches(ptr @right)
  %second = getelementptr i32, ptr @cell, i64 1
  call void @steps_back(ptr %second)
  call void @steps_back(ptr getelementptr (i32, ptr @cell, i64 1))
  store i32 2, ptr @counter
  ret void
}

; has: argmem: read)
define void @deoptimizes(ptr %p) {
  call void @unknown() [ "deopt"(ptr %p) ]
  ret void
}

; A caller with memory(write) makes the load poison.
; lacks: noundef
define void @reads_variable() {
  %v = load i32, ptr @counter
  call void @use(i32 %v)
  ret void
}

; The pointer may be to a constant.
; has: (ptr nofree noundef nonnull readonly captures(none) dereferenceable(1) %p)
define i8 @reads_despite_memory(ptr %p) memory(none) {
  %v = load i8, ptr %p
  ret i8 %v
}

; lacks: writeonly
define void @dead_but_readonly(ptr dead_on_return readonly %p) {
  ret void
}

; lacks: dereferenceable
define void @may_write_back(ptr writable %p) {
  store i8 0, ptr %p
  ret void
}

; The constant would refine poison, but differ from %x.
; has: ret i8 %x
; lacks: ret i8 0
define i8 @returns_argument(i8 %x, i1 %again) {
  br i1 %again, label %recurse, label %done
recurse:
  %r = call i8 @returns_argument(i8 range(i8 0, 1) %x, i1 false)
  ret i8 %r
done:
  ret i8 %x
}

; lacks: nonnull
define void @takes_copy(ptr byval(i8) %p) {
  ret void
}

define void @copies_from_null() null_pointer_is_valid {
  call void @takes_copy(ptr byval(i8) null)
  ret void
}

declare void @allows_null(ptr dereferenceable(2)) null_pointer_is_valid

; lacks: nonnull
define void @passes_any_pointer(ptr %p) {
  call void @allows_null(ptr %p)
  ret void
}

@named = internal global i32 0

; The parameter may point to the variable that the function also names.
; has: ret i32 %v
define i32 @names_and_takes(ptr %p) {
  store i32 1, ptr @named
  store i32 0, ptr %p
  %v = load i32, ptr @named
  ret i32 %v
}

define i32 @hands_over() {
  %r = call i32 @names_and_takes(ptr @named)
  ret i32 %r
}

declare void @may_spin()

define weak_odr void @progresses_itself() mustprogress memory(read) {
  call void @may_spin()
  ret void
}

; `mustprogress` does not reach into a callee that lacks it.
; lacks: willreturn
define void @waits_for_a_spinner() {
  call void @progresses_itself()
  ret void
}

; The callee may have `nonnull` on its parameter, and make poison of null.
; has: call void %callee(ptr %p)
define void @passes_to_any_callee(ptr %callee, ptr noundef %p) {
  call void %callee(ptr %p)
  ret void
}

define internal i1 @becomes_true(i1 %c) {
  ret i1 %c
}

; For `false` this returns poison, and `true` once its callee is simplified.
; lacks: returned
define i1 @keeps_its_call(ptr %p, i1 %c) {
  %copy = call i1 @becomes_true(i1 range(i1 -1, 0) %c) [ "deopt"(ptr %p) ]
  ret i1 %copy
}

declare void @takes(ptr) nounwind willreturn nofree nosync

; lacks: @takes(ptr noundef
define internal void @steps_from_null(ptr %p) {
  %next = getelementptr inbounds i8, ptr %p, i64 1
  call void @takes(ptr %next)
  ret void
}

define i64 @has_an_object_at_null(ptr %p) null_pointer_is_valid {
  call void @steps_from_null(ptr %p)
  %v = load i64, ptr %p
  ret i64 %v
}

; lacks: @takes(ptr noundef
define void @learns_of_an_object_at_null(ptr %p) {
  call i64 @has_an_object_at_null(ptr %p)
  %next = getelementptr inbounds i8, ptr %p, i64 1
  call void @takes(ptr %next)
  ret void
}

@lane0 = global i8 0
@lane1 = global i8 0

declare void @clear_all(<2 x ptr>) memory(argmem: write)

; The variables are no longer argument memory once they are named here.
; has: <ptr @lane0, ptr @lane1>
; has: memory(write, inaccessiblemem: none
define internal void @given_a_constant_vector(<2 x ptr> %all) {
  call void @clear_all(<2 x ptr> %all)
  ret void
}

define void @gives_a_constant_vector() {
  call void @given_a_constant_vector(<2 x ptr> <ptr @lane0, ptr @lane1>)
  ret void
}

@parked = internal global ptr null

; A load whose result is ignored still reads, also through a copy that has been in memory.
; lacks: readnone
define void @idle_load_through_copy(ptr %p) {
  store ptr %p, ptr @parked
  %copy = load ptr, ptr @parked
  %ignored = load atomic ptr, ptr %copy unordered, align 8
  ret void
}
