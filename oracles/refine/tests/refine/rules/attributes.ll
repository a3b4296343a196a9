;; a callee's noundef sees the poison that its call site makes => nonnull on call argument
define internal void @g(ptr noundef %p) { ret void }
define void @f(ptr %p) {
  call void @g(ptr [[|nonnull]] %p)
  ret void
}

;; a callee's noundef result may still be made poison by a caller => sound
define [[|noundef]] i8 @g() { ret i8 0 }
define void @f() {
  %v = call range(i8 1, 2) i8 @g()
  ret void
}

;; attributes apply on an indirect call => range on parameter
define internal i8 @g(i8 [[|range(i8 0, 9)]] %x) { ret i8 %x }
define i8 @f(i8 %x) {
  %s = alloca ptr
  store ptr @g, ptr %s
  %callee = load ptr, ptr %s
  %v = call i8 %callee(i8 %x)
  ret i8 %v
}

;; one lane is out of range => range on return
define [[|range(i8 0, 4)]] <2 x i8> @f(<2 x i8> %x) {
  %v = and <2 x i8> %x, <i8 3, i8 7>
  ret <2 x i8> %v
}

;; a range may wrap => sound
define [[|range(i8 -1, 1)]] i8 @f(i1 %c) {
  %v = sext i1 %c to i8
  ret i8 %v
}

;; padding is not undef to noundef => sound
define [[|noundef]] { i8, i32 } @f() {
  %s = alloca { i8, i32 }
  store { i8, i32 } { i8 1, i32 2 }, ptr %s
  %v = load { i8, i32 }, ptr %s
  ret { i8, i32 } %v
}

;; an external result may be poison => noundef on return
declare i8 @next()
define [[|noundef]] i8 @f() {
  %v = call i8 @next()
  ret i8 %v
}

;; a structure's memory is too small => sret
define internal void @g(ptr sret([[i32|i64]]) %p) { ret void }
define void @f() {
  %s = alloca i32, align 8
  call void @g(ptr sret([[i32|i64]]) %s)
  ret void
}

;; another argument is returned => returned on parameter
define ptr @f(ptr [[|returned]] %p, ptr %q, i1 %c) {
  %v = select i1 %c, ptr %p, ptr %q
  ret ptr %v
}

;; a returned argument may replace the result => sound
declare ptr @g(ptr returned)
define ptr @f(ptr %p) {
  %v = call ptr @g(ptr %p)
  ret ptr [[%v|%p]]
}

;; a returned pointer is captured => captures on parameter
define ptr @f(ptr [[|captures(none)]] %p) { ret ptr %p }

;; a null test that decides the result captures => captures on parameter
define i1 @f(ptr [[|captures(none)]] %p) {
  %c = icmp eq ptr %p, null
  ret i1 %c
}

;; low address bits are captured => captures on parameter
define i64 @f(ptr [[|captures(none)]] %p) {
  %a = ptrtoint ptr %p to i64
  %v = and i64 %a, 7
  ret i64 %v
}

;; a branch on an address captures it => captures on parameter
@g = global i8 0
declare void @hit()
define void @f(ptr [[|captures(provenance)]] %p) {
  %c = icmp eq ptr %p, @g
  br i1 %c, label %yes, label %no
yes:
  call void @hit()
  ret void
no:
  ret void
}

;; a distance within one object captures nothing => sound
define i64 @f(ptr [[|captures(none)]] %p, i64 %n) {
  %q = getelementptr i8, ptr %p, i64 %n
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %v = sub i64 %b, %a
  ret i64 %v
}

;; an overlap test that only picks a copy's direction captures nothing => sound
define void @f(ptr [[|captures(none)]] %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  br i1 %same, label %done, label %copy
copy:
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  br label %done
done:
  ret void
}

;; a volatile access captures its address => captures on parameter
define void @f(ptr [[|captures(none)]] %p) {
  store volatile i8 0, ptr %p
  ret void
}

;; an unknown bundle may capture its operand => captures on parameter
declare void @g() memory(none)
define void @f(ptr [[|captures(none)]] %p) {
  call void @g() ["unknown"(ptr %p)]
  ret void
}

;; a new block is also left in a global => noalias on return
@last = global ptr null
declare ptr @malloc(i64)
define [[|noalias]] ptr @f() {
  %p = call ptr @malloc(i64 4)
  store ptr %p, ptr @last
  ret ptr %p
}

;; a declaration may write what a noalias parameter reads => noalias on parameter
declare void @step()
define i8 @f(ptr [[|noalias]] %p) {
  %v = load i8, ptr %p
  call void @step()
  ret i8 %v
}

;; noalias licenses forwarding across a call => sound
declare void @step()
define i8 @f(ptr noalias %p) {
  store i8 1, ptr %p
  call void @step()
  %v = load i8, ptr %p
  ret i8 [[%v|1]]
}

;; a declaration reads a readnone parameter => readnone on parameter
declare i8 @peek(ptr) memory(argmem: read) nounwind willreturn
define i8 @f(ptr [[|readnone]] %p) {
  %v = call i8 @peek(ptr %p)
  ret i8 %v
}

;; freeing is a write => readonly on parameter
declare void @free(ptr)
define void @f(ptr [[|readonly]] %p) {
  call void @free(ptr %p)
  ret void
}

;; a volatile store does not initialize => initializes on parameter
define void @f(ptr [[|initializes((0, 1))]] %p) {
  store volatile i8 0, ptr %p
  ret void
}

;; a store before an initializing call is dead => sound
declare void @fill(ptr initializes((0, 4))) nounwind memory(argmem: readwrite)
define void @f(ptr %p) {
  [[store i32 1, ptr %p|]]
  call void @fill(ptr %p)
  ret void
}

;; storing the same value is a write => memory on function
@g = global i8 0
define void @f() [[|memory(read)]] {
  %v = load i8, ptr @g
  store i8 %v, ptr @g
  ret void
}

;; a dead read cannot be observed => sound
@g = global i8 0
define void @f() [[|memory(none)]] {
  %v = load i8, ptr @g
  ret void
}

;; a declaration reads hidden state => memory on function
declare i8 @peek() nounwind willreturn memory(inaccessiblemem: read)
define i8 @f() [[|memory(none)]] {
  %v = call i8 @peek()
  ret i8 %v
}

;; returning a new block is an effect => memory on function
declare ptr @malloc(i64)
define ptr @f() [[|memory(none)]] {
  %p = call ptr @malloc(i64 1)
  ret ptr %p
}

;; an attribute on the target's declaration does not tame the world => memory on function
declare void @step() [[|memory(none)]]
define void @f() {
  call void @step()
  ret void
}

;; nor does one on its call => nounwind on call
declare void @step()
define void @f() {
  call void @step() [[|nounwind]]
  ret void
}

;; a fence synchronizes => nosync on function
define void @f() [[|nosync]] {
  fence seq_cst
  ret void
}

;; a relaxed atomic does not => sound
define i8 @f(ptr %p) [[|nosync]] {
  %v = atomicrmw add ptr %p, i8 1 monotonic
  ret i8 %v
}

;; a declaration may synchronize through its argument => nosync on function
declare void @lock(ptr) nounwind willreturn memory(argmem: readwrite)
define void @f(ptr %p) [[|nosync]] {
  call void @lock(ptr %p)
  ret void
}

;; a declaration may call back => nocallback on function
declare void @step() [[|nocallback]]
define void @f() {
  call void @step()
  ret void
}

;; an overflow creates poison => nocreateundeforpoison on function
define i8 @f(i8 %x) [[|nocreateundeforpoison]] {
  %v = add nsw i8 %x, 1
  ret i8 %v
}

;; a visible function divides by its argument => speculatable on function
define i8 @f(i8 %x) memory(none) nounwind willreturn [[|speculatable]] {
  %v = udiv i8 1, %x
  ret i8 %v
}

;; a tail callee reads its caller's slot => tail callee uses its caller's stack
define internal i8 @g(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @f() {
  %s = alloca i8
  store i8 1, ptr %s
  %v = [[|tail]] call i8 @g(ptr %s)
  ret i8 %v
}

;; only the callee changes its convention => call does not match its callee
define internal [[|fastcc]] void @g() { ret void }
define void @f() {
  call void @g()
  ret void
}

;; a number is passed for a pointer => call passes other types than its callee takes
define internal void @g([[i64|ptr]] %x) { ret void }
define void @f() {
  call void @g(i64 0)
  ret void
}

;; only the callee extends its argument => call does not match its callee
define internal void @g(i8 [[|zeroext]] %x) { ret void }
define void @f() {
  call void @g(i8 1)
  ret void
}

;; a described allocator zeroes, and its blocks may vanish => sound
declare ptr @make(i64) allockind("alloc,zeroed") allocsize(0) "alloc-family"="pool"
define i8 @f() {
  [[%p = call ptr @make(i64 1)|]]
  %v = [[load i8, ptr %p|add i8 0, 0]]
  ret i8 %v
}

;; mustprogress lets a callee spin => willreturn on function (callee of a mustprogress function spins)
define internal void @spin() memory(none) {
entry:
  br label %loop
loop:
  br label %loop
}
define void @f() mustprogress memory(none) [[|willreturn]] {
  call void @spin()
  ret void
}

;; a loop with a wide counter and no way out never ends => willreturn on function
define void @f(i1 %c) [[|willreturn]] {
entry:
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%j, %loop]
  %j = add i64 %i, 1
  br i1 %c, label %loop, label %done
done:
  ret void
}

;; a source's false promise excuses everything => discarded
define void @f() noreturn {
  [[ret void|unreachable]]
}

;; so does an attribute that is not known => discarded
define i8 @f() frobnicates {
  ret i8 [[1|2]]
}

;; in the target alone, it excuses nothing => result differs
define i8 @f() [[|frobnicates]] {
  ret i8 [[1|2]]
}

;; a volatile memset captures nothing => sound
define void @f(ptr [[|captures(none)]] %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i1 true)
  ret void
}

;; nor does a test that only picks the callee => sound
declare void @a()
define void @f(ptr [[|captures(none)]] %p) {
  %is_a = icmp eq ptr %p, @a
  %callee = select i1 %is_a, ptr @a, ptr %p
  call void %callee()
  ret void
}

;; a byval copy is never null => sound
define internal void @g(ptr [[|noundef nonnull]] byval(i8) %p) { ret void }
define void @f() null_pointer_is_valid {
  call void @g(ptr byval(i8) null)
  ret void
}

;; a byval copy has just its type's size => dereferenceable on parameter
define void @f(ptr [[|dereferenceable(2)]] byval(i8) %p) { ret void }

;; null is dereferenceable only if the callee says so too => discarded
define internal void @g(ptr dereferenceable(1) [[|nonnull]] %p) { ret void }
define void @f() null_pointer_is_valid {
  call void @g(ptr null)
  ret void
}

;; an initializer of nothing but poison has poison padding => sound
@g = global { i8, i32 } [[{ i8 poison, i32 poison }|poison]]
define void @f() { ret void }

;; a callee's promises do not cover the store that its call site implies => sound
define internal void @g(ptr dereferenceable(4) [[|readnone]] %p) [[|memory(none)]] { ret void }
define void @f(ptr %p) {
  call void @g(ptr writable %p)
  ret void
}

;; but its caller's do => writable on call argument
define internal void @g(ptr dereferenceable(4) %p) { ret void }
define void @f(ptr [[|readonly]] %p) {
  call void @g(ptr writable %p)
  ret void
}

;; a failed exchange does not reveal bytes to a writeonly parameter => sound
define internal i8 @g(ptr writeonly %p, ptr %same) {
  %r = cmpxchg ptr %same, i8 1, i8 2 monotonic monotonic
  %v = load i8, ptr %p
  ret i8 %v
}
define i8 @f() {
  %p = alloca i8
  store i8 0, ptr %p
  %v = call i8 @g(ptr %p, ptr %p)
  ret i8 %v
}

;; an ordered load of a constant synchronizes with nothing => sound
@c = external constant i8
define i8 @f() [[|nosync]] {
  %v = load atomic i8, ptr @c seq_cst, align 1
  ret i8 %v
}

;; freeing a valid null may end what lies there => sound
declare void @free(ptr)
define void @f(ptr %p) null_pointer_is_valid {
  [[store i8 1, ptr %p|]]
  call void @free(ptr %p)
  ret void
}

;; a load may be speculated past a noalias parameter's store => sound
define i8 @f(ptr noalias %p, ptr dereferenceable(1) %q, i1 %c) {
entry:
  [[|%early = load i8, ptr %q]]
  store i8 1, ptr %p
  [[|%late = load i8, ptr %q]]
  br i1 %c, label %use, label %done
use:
  %v = load i8, ptr %q
  ret i8 %v
done:
  ret i8 0
}

;; but one that matters must stay based on it => noalias on parameter
@g = global i8 0
define internal i8 @read(ptr noalias %p) {
  %v = load i8, ptr [[%p|@g]]
  store i8 1, ptr %p
  ret i8 %v
}
define i8 @f() {
  %v = call i8 @read(ptr @g)
  ret i8 %v
}

;; the undef that a callee's initializes leaves initializes for its caller => sound
define internal void @g(ptr initializes((0, 1)) %p) { ret void }
define i8 @f(ptr [[|initializes((0, 1))]] %p) {
  call void @g(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

;; nothing is initialized through poison => discarded
define internal void @g(ptr initializes((0, 1)) %p) { ret void }
define i8 @f() {
  call void @g(ptr poison)
  ret i8 [[0|1]]
}
