; Memory effects, and what is done through a parameter.
; options: only=memory;captures;readnone;readonly;writeonly;nofree;initializes

@total = global i32 0
@table = constant i32 7
@saved = internal global ptr null

declare void @unknown(ptr)
declare void @free(ptr)
declare void @fill(ptr captures(none) initializes((0, 4)))
declare i32 @personality(...)

; has: memory(none)
define i32 @local_and_constant() {
  %slot = alloca i32
  %v = load i32, ptr @table
  store i32 %v, ptr %slot
  ret i32 %v
}

; has: (ptr nofree readonly captures(none) %from, ptr nofree writeonly captures(none) initializes((0, 4)) %to, ptr nofree readnone captures(none) %idle)
; has: memory(argmem: readwrite)
define void @copies(ptr %from, ptr %to, ptr %idle) {
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret void
}

; has: memory(write, argmem: none, inaccessiblemem: none
define void @local_or_global(i1 %c) {
  %slot = alloca i32
  %p = select i1 %c, ptr %slot, ptr @total
  store i32 0, ptr %p
  ret void
}

; has: memory(write, inaccessiblemem: none
define void @recursion_passes_global(ptr %p, i1 %c) {
  store i32 0, ptr %p
  br i1 %c, label %again, label %done
again:
  call void @recursion_passes_global(ptr @total, i1 false)
  ret void
done:
  ret void
}

; has: memory(write, argmem: read, inaccessiblemem: none
define void @nested_pointer(ptr %p) {
  %q = load ptr, ptr %p
  store i8 0, ptr %q
  ret void
}

; has: captures(address_is_null) %p, ptr nofree readnone captures(address) %q)
define i1 @compares(ptr %p, ptr %q) {
  %moved = getelementptr i8, ptr %q, i64 1
  %a = icmp eq ptr %p, null
  %b = icmp eq ptr %moved, null
  %r = and i1 %a, %b
  ret i1 %r
}

; has: readnone captures(ret: address, provenance) %p
define ptr @same(ptr %p) {
  ret ptr %p
}

; has: (ptr %p)
define void @frees_returned_copy(ptr %p) {
  %q = call ptr @same(ptr %p)
  call void @free(ptr %q)
  ret void
}

; has: (ptr captures(none) %p)
define void @frees_through_memory(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot
  call void @free(ptr %q)
  ret void
}

; has: (ptr nofree readonly captures(none) %p)
define i8 @reads_through_memory(ptr %p) {
  %slot = alloca ptr
  store ptr %p, ptr %slot
  %q = load ptr, ptr %slot
  %v = load i8, ptr %q
  ret i8 %v
}

; lacks: captures
define void @saves(ptr %p) {
  store ptr %p, ptr @saved
  ret void
}

; has: (ptr nofree %p)
define void @writes_through_saved_copy(ptr %p) {
  call void @saves(ptr %p)
  %q = load ptr, ptr @saved
  %v = load i8, ptr %q
  store i8 %v, ptr %q
  ret void
}

; has: (ptr nofree readonly captures(none) %p)
define void @passes_a_copy(ptr %p) {
  call void @unknown(ptr byval(i32) %p)
  ret void
}

; has: initializes((4, 8)) %p
define void @reads_one_field_first(ptr %p) {
  %old = load i32, ptr %p
  %second = getelementptr i8, ptr %p, i64 4
  store i32 %old, ptr %second
  store i32 0, ptr %p
  ret void
}

; lacks: initializes
define void @writes_on_one_branch(ptr %p, i1 %c) {
  br i1 %c, label %write, label %done
write:
  store i32 0, ptr %p
  br label %done
done:
  ret void
}

; has: initializes((0, 4)) %p
define void @callee_writes(ptr %p) {
  call void @fill(ptr %p)
  ret void
}

; lacks: initializes
define void @callee_may_unwind(ptr %p) personality ptr @personality {
  invoke void @fill(ptr %p) to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

declare i64 @strlen(ptr)
declare i64 @strnlen(ptr, i64) nobuiltin

; has: (ptr nofree readonly captures(none) %s) nofree memory(argmem: read)
define i64 @library(ptr %s) {
  %n = call i64 @strlen(ptr %s)
  ret i64 %n
}

; has: (ptr %s) {
define i64 @not_the_library(ptr %s) {
  %n = call i64 @strnlen(ptr %s, i64 1)
  ret i64 %n
}

; Only a heap block can be freed.
; has: (ptr nofree %p)
define internal void @given_a_global(ptr %p) {
  call void @unknown(ptr %p)
  ret void
}

define void @gives_a_global() {
  call void @given_a_global(ptr @total)
  ret void
}

; has: (ptr nofree readonly captures(none) %p)
; has: memory(none)
define void @ignores_what_it_loads(ptr %p) {
  %v = load i32, ptr %p
  %next = add i32 %v, 1
  ret void
}

; has: (ptr nofree writeonly captures(none) %p)
; has: memory(argmem: write)
define void @loads_idly_and_stores(ptr %p) {
  %v = load i32, ptr %p
  store i32 0, ptr %p
  ret void
}

; has: memory(argmem: read)
define void @divides_by_what_it_loads(ptr %p) {
  %v = load i32, ptr %p
  %unused = udiv i32 1, %v
  ret void
}

@scratch = internal global i32 0

; has: memory(write, argmem: none, inaccessiblemem: none
define i32 @reads_its_own_write(i32 %x) {
  store i32 %x, ptr @scratch
  %v = load i32, ptr @scratch
  ret i32 %v
}

declare void @may_free()

; has: (ptr %early, ptr nofree %late)
define void @frees_between_copies(ptr %early, ptr %late) {
  store ptr %early, ptr @total
  call void @may_free()
  store ptr %late, ptr @total
  ret void
}

; has: (ptr %p, i1 %again)
define void @frees_in_the_next_round(ptr %p, i1 %again) {
  br label %round
round:
  call void @may_free()
  store ptr %p, ptr @total
  br i1 %again, label %round, label %done
done:
  ret void
}

declare i64 @write(i32, ptr, i64)

; has: (ptr nofree readonly captures(none) %text)
define void @knows_the_c_library(ptr %text) {
  call i64 @write(i32 1, ptr %text, i64 4)
  ret void
}

; has: (ptr nofree %p, i1 %keeps)
define void @frees_on_the_other_path(ptr %p, i1 %keeps) {
  br i1 %keeps, label %keep, label %other
keep:
  store ptr %p, ptr @total
  ret void
other:
  call void @may_free()
  ret void
}

; has: (ptr nofree %p)
define internal void @given_no_heap_block(ptr %p) {
  call void @unknown(ptr %p)
  ret void
}

define void @gives_no_heap_block(i64 %index) {
  %slots = alloca [4 x i8]
  %slot = getelementptr i8, ptr %slots, i64 %index
  call void @given_no_heap_block(ptr %slot)
  call void @given_no_heap_block(ptr @may_free)
  ret void
}

; has: (ptr nofree readnone %p)
define void @only_leaves_a_copy(ptr %p) {
  store ptr %p, ptr @total
  ret void
}

; has: (ptr nofree %p)
define void @picks_its_copy_up(ptr %p) {
  store ptr %p, ptr @total
  %again = load ptr, ptr @total
  %v = load i8, ptr %again
  store i8 %v, ptr %again
  ret void
}
