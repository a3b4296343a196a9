;; a pure call may be dropped => sound
declare i8 @pure(i8) nounwind willreturn memory(none)
define void @f(i8 %x) {
  [[%v = call i8 @pure(i8 %x)|]]
  ret void
}

;; one that may not return may not => outcome differs
declare i8 @pure(i8) nounwind memory(none)
define void @f(i8 %x) {
  [[%v = call i8 @pure(i8 %x)|]]
  ret void
}

;; a speculatable call may be hoisted => sound
declare i8 @pure(i8) nounwind willreturn memory(none) speculatable
define i8 @f(i8 %x, i1 %c) {
  [[|%v = call i8 @pure(i8 %x)]]
  br i1 %c, label %yes, label %no
yes:
  [[%v = call i8 @pure(i8 %x)|]]
  ret i8 %v
no:
  ret i8 0
}

;; any other may not => call is added
declare i8 @pure(i8) nounwind willreturn memory(none)
define i8 @f(i8 %x, i1 %c) {
  [[|%v = call i8 @pure(i8 %x)]]
  br i1 %c, label %yes, label %no
yes:
  [[%v = call i8 @pure(i8 %x)|]]
  ret i8 %v
no:
  ret i8 0
}

;; a pure call's undef argument may be refined => sound
declare i8 @pure(i8) nounwind willreturn memory(none)
define i8 @f() {
  %v = call i8 @pure(i8 [[undef|3]])
  ret i8 %v
}

;; a reader is merged across a writer => result differs
declare i8 @peek() nounwind willreturn memory(read)
declare void @step()
define i8 @f() {
  %a = call i8 @peek()
  call void @step()
  [[%b = call i8 @peek()|%b = add i8 %a, 0]]
  ret i8 %b
}

;; a call that writes only a dead slot may be dropped => sound
declare void @fill(ptr captures(none)) nounwind willreturn memory(argmem: write)
define void @f() {
  %s = alloca i32
  [[call void @fill(ptr %s)|]]
  ret void
}

;; a callee may fill the destination directly => sound
declare void @fill(ptr captures(none) writeonly) nounwind willreturn memory(argmem: write, inaccessiblemem: readwrite)
define void @f(ptr noalias writable dereferenceable(8) %p) {
  %s = alloca i64, align 1
  call void @fill(ptr [[%s|%p]])
  [[call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 8, i1 false)|]]
  ret void
}

;; two events change places => calls differ
declare void @a()
declare void @b()
define void @f() {
  call void [[@a|@b]]()
  call void [[@b|@a]]()
  ret void
}

;; a store is sunk past a call that reads it => memory differs
@g = global i8 0
declare void @step() nounwind willreturn
define void @f() {
  [[store i8 1, ptr @g|]]
  call void @step()
  store i8 1, ptr @g
  ret void
}

;; the world keeps a pointer for a later call => result differs
declare void @keep(ptr)
declare void @step()
define i8 @f() {
  %s = alloca i8
  call void @keep(ptr %s)
  store i8 1, ptr %s
  call void @step()
  %v = load i8, ptr %s
  ret i8 [[%v|1]]
}

;; the world calls an internal function whose address it has => result differs
define internal i8 @g() { ret i8 [[1|2]] }
declare void @each(ptr)
define void @f() {
  call void @each(ptr @g)
  ret void
}

;; a callback changes an internal variable => result differs
@state = internal global i8 0
declare void @step()
define void @set() {
  store i8 1, ptr @state
  ret void
}
define i8 @f() {
  store i8 0, ptr @state
  call void @step()
  %v = load i8, ptr @state
  ret i8 [[%v|0]]
}

;; two escaped slots become one => argument differs
declare void @keep(ptr, ptr)
define void @f() {
  %a = alloca i8
  %b = alloca i8
  call void @keep(ptr %a, ptr [[%b|%a]])
  ret void
}

;; two constants without a significant address may => sound
@a = private unnamed_addr constant i8 1
@b = private unnamed_addr constant i8 1
declare void @keep(ptr, ptr)
define i1 @f() {
  call void @keep(ptr @a, ptr [[@b|@a]])
  %same = icmp eq ptr @a, [[@b|@a]]
  ret i1 %same
}

;; merged functions may compare equal => sound
define internal void @a() unnamed_addr { ret void }
define internal void @b() unnamed_addr { ret void }
define i1 @f() {
  %same = icmp eq ptr @a, [[@b|@a]]
  ret i1 %same
}

;; the order of two slots is not specified => sound
define i1 @f() {
  %a = alloca i8
  %b = alloca i8
  %below = icmp ult ptr %a, %b
  ret i1 [[%below|false]]
}

;; a block may move to the stack => sound
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(ptr captures(none) nofree) nounwind
define void @f() {
  %p = [[call ptr @malloc(i64 4)|alloca i32, align 16]]
  call void @use(ptr %p)
  [[call void @free(ptr %p)|]]
  ret void
}

;; the caller's block is not freed => lifetime differs
declare void @free(ptr)
define void @f(ptr %p) {
  [[call void @free(ptr %p)|]]
  ret void
}

;; a missing weak symbol is null => result differs
@g = extern_weak global i8
define i1 @f() {
  %missing = icmp eq ptr @g, null
  ret i1 [[%missing|false]]
}

;; other modules may store to a visible variable => result differs
@g = global i8 1
define i8 @f() {
  %v = load i8, ptr @g
  ret i8 [[%v|1]]
}

;; a visible constant changes => memory differs
@g = constant i8 [[1|2]]
define void @f() { ret void }

;; a visible function loses a parameter => interface differs
define void @f([[i8 %x|]]) { ret void }

;; a constructor that unwinds ends the program => sound
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
declare void @start()
define void @f() [[|memory(none)]] { ret void }

;; a missing weak symbol leaves a reader's view of the globals alone => sound
@g = extern_weak global i32
declare ptr @peek() memory(read, inaccessiblemem: none)
define ptr @f() {
  %v = call ptr @peek()
  ret ptr %v
}

;; a volatile load is dropped => volatile accesses differ
define void @f(ptr %p) {
  [[%v = load volatile i8, ptr %p|]]
  ret void
}

;; other text is printed => output differs
declare i32 @putchar(i32)
define void @f() {
  %v = call i32 @putchar(i32 [[97|98]])
  ret void
}

;; a function that LLVM knows may be folded => discarded
declare i32 @getchar()
define i32 @f() {
  %v = [[call i32 @getchar()|add i32 0, 0]]
  ret i32 %v
}

;; a freeze is dropped => result differs
define i8 @f(i8 %x) {
  %v = freeze i8 %x
  ret i8 [[%v|%x]]
}

;; a slot is read outside its lifetime => result differs
define i8 @f() {
  %s = alloca i8
  call void @llvm.lifetime.start.p0(ptr %s)
  store i8 1, ptr %s
  [[|call void @llvm.lifetime.end.p0(ptr %s)]]
  %v = load i8, ptr %s
  ret i8 %v
}

;; a pointer survives a trip through an integer => result differs
define i8 @f() {
  %s = alloca i8
  store i8 1, ptr %s
  %address = ptrtoint ptr %s to i64
  %p = inttoptr i64 %address to ptr
  %v = load i8, ptr %p
  ret i8 [[%v|2]]
}

;; the high byte comes first on a big-endian target => sound
target datalayout = "E-p:32:32"
define i8 @f(ptr %p) {
  store i16 258, ptr %p
  %v = load i8, ptr %p
  ret i8 [[%v|1]]
}

;; vector elements have no padding => sound
target datalayout = "f16:32"
define ptr @f(ptr %p) {
  %q = getelementptr [[<2 x half>, ptr %p, i64 0, i64 1|i8, ptr %p, i64 2]]
  ret ptr %q
}

;; a deopt operand is neither written nor kept => sound
declare void @step()
define void @f(ptr [[|readonly captures(none)]] %p) {
  call void @step() ["deopt"(ptr %p)]
  ret void
}

;; but it is read => readnone on parameter
declare void @step()
define void @f(ptr [[|readnone]] %p) {
  call void @step() ["deopt"(ptr %p)]
  ret void
}

;; a bundle's effects are not its callee's => sound
declare void @pure() memory(none) [[|nofree nosync]]
define void @f(ptr %p) {
  call void @pure() ["unknown"(ptr %p)]
  ret void
}

;; a weak function that runs has not been replaced => sound
define weak void @f(i1 %c) {
  br i1 %c, label %again, label %done
again:
  [[call void @f(i1 false)|]]
  br label %done
done:
  ret void
}

;; what is written at address zero may be dead => sound
define void @f(ptr dead_on_return %p) null_pointer_is_valid {
  store i8 1, ptr %p
  ret void
}

;; a callee that is given no pointer cannot synchronize through one => sound
declare void @g() memory(argmem: readwrite)
define void @f() [[|nosync]] {
  call void @g()
  ret void
}

;; a broker's promise is not modelled => discarded
declare !callback !0 void @broker(ptr, i1)
define internal void @g(i1 %unused) { ret void }
define void @f() {
  call void @broker(ptr @g, i1 [[false|poison]])
  ret void
}
!0 = !{!{i64 0, i64 1, i1 false}}

;; a volatile access keeps its address when that becomes insignificant => sound
@g = [[|local_unnamed_addr]] constant i8 0
define void @f() {
  %v = load volatile i8, ptr @g
  ret void
}

;; a broker that does not forward excuses everything => discarded
define internal void @broker(ptr %callee, i8 %x) !callback !0 {
  call void %callee(i8 0)
  ret void
}
define internal void @g(i8 %x) { ret void }
define i8 @f() {
  call void @broker(ptr @g, i8 1)
  ret i8 [[1|2]]
}
!0 = !{!{i64 0, i64 1, i1 false}}

;; one that does excuses nothing => result differs
define internal void @broker(ptr %callee, i8 %x) !callback !0 {
  call void %callee(i8 %x)
  ret void
}
define internal void @g(i8 %x) { ret void }
define i8 @f() {
  call void @broker(ptr @g, i8 1)
  ret i8 [[1|2]]
}
!0 = !{!{i64 0, i64 1, i1 false}}

;; a bitcast keeps poison to the lanes that share its bits => sound
define i16 @f() {
  %v = bitcast <4 x i8> <i8 1, i8 0, i8 poison, i8 0> to <2 x i16>
  %low = extractelement <2 x i16> %v, i32 0
  ret i16 [[1|%low]]
}

;; a dropped body cannot have used an internal function => discarded
define internal [[|fastcc]] void @g() { ret void }
[[define available_externally|declare]] void @elsewhere() [[{ call void @g() ret void }|]]
define void @f() {
  call void @elsewhere()
  ret void
}

;; a store to a dead parameter at address zero may go => sound
define void @f(ptr dead_on_return %p) null_pointer_is_valid {
  [[store i8 1, ptr %p|]]
  ret void
}

;; a bare address may be out of bounds under a promise too => sound
declare void @g(ptr captures(ret: address, provenance))
define void @f(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr
  %below = getelementptr i8, ptr %q, i64 -4
  call void @g(ptr %below)
  ret void
}

;; a writeonly bare address shows what the call has written => sound
define internal i8 @g(ptr writeonly %p, ptr %same) {
  store i8 1, ptr %p
  %own = load i8, ptr %p
  store i8 2, ptr %same
  %other = load i8, ptr %p
  %sum = add i8 %own, %other
  ret i8 %sum
}
define i8 @f() {
  %slot = alloca i8
  %address = ptrtoint ptr %slot to i64
  %bare = inttoptr i64 %address to ptr
  %sum = call i8 @g(ptr %bare, ptr %slot)
  ret i8 %sum
}

;; a volatile load through a bare address reads memory, not a device => sound
define i8 @f(ptr noalias %p) {
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr
  %v = load volatile i8, ptr %q
  ret i8 %v
}

;; a forbidden read by a callee whose result is unused cannot be observed => sound
@g = global i8 0
declare i8 @peek() nounwind willreturn memory(read)
define void @f() [[|memory(none)]] {
  %v = call i8 @peek()
  ret void
}

;; a weak exchange may fail => result differs
define i1 @f() {
  %p = alloca i8
  store i8 0, ptr %p
  %r = cmpxchg [[|weak]] ptr %p, i8 0, i8 1 monotonic monotonic
  %done = extractvalue { i8, i1 } %r, 1
  ret i1 %done
}

;; but need not => sound
define void @f(ptr %p, ptr %q) {
  %r = cmpxchg [[weak|]] ptr %p, i8 0, i8 1 monotonic monotonic
  %s = cmpxchg weak ptr %q, i8 0, i8 1 monotonic monotonic
  ret void
}

;; assembly without instructions passes its tied operand on => result differs
define i32 @f(ptr %p, i32 %x) {
  call void asm sideeffect "", "r,~{memory}"(ptr %p)
  %y = call i32 asm "", "=r,r,0"(ptr %p, i32 %x)
  ret i32 [[%y|0]]
}

;; other assembly is not run => discarded
define i32 @f(i32 %x) {
  %y = call i32 asm "bswap $0", "=r,0"(i32 %x)
  ret i32 [[%y|0]]
}

;; what a constructor makes invariant may become constant => sound
@g = [[global i32 0|constant i32 7]]
[[@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @init, ptr null }] |]]
define internal void @init() {
  store i32 7, ptr @g
  %token = call ptr @llvm.invariant.start.p0(i64 4, ptr @g)
  ret void
}
define i32 @f() {
  %v = load i32, ptr @g
  ret i32 [[%v|7]]
}

;; a device answers alike however a volatile copy is split => sound
define i8 @f(ptr %p, ptr %q) {
  [[call void @llvm.memcpy.p0.p0.i64(ptr %q, ptr %p, i64 1, i1 true)|%b = load volatile i8, ptr %p]]
  [[|store volatile i8 %b, ptr %q]]
  %v = load volatile i8, ptr null
  ret i8 %v
}

;; no other module can name an unnamed variable => sound
@0 = [[|internal]] global i8 0
define ptr @f() { ret ptr @0 }

;; an annotation passes its operand on, and a vector can be reversed => result differs
@note = constant i8 0
define i8 @f(<2 x i8> noundef %v) {
  %reversed = call <2 x i8> @llvm.vector.reverse.v2i8(<2 x i8> %v)
  %first = extractelement <2 x i8> [[%reversed|%v]], i32 0
  %noted = call i8 @llvm.annotation.i8.p0(i8 %first, ptr @note, ptr @note, i32 1)
  ret i8 %noted
}

;; the address of a frame is the implementation's choice => sound
define ptr @f() {
  [[%frame = call ptr @llvm.frameaddress.p0(i32 0)|]]
  ret ptr [[%frame|null]]
}

;; a dropped body keeps the addresses of its blocks => sound
[[|declare void @first()]]
[[define available_externally|declare]] void @g() [[{
entry:
  indirectbr ptr blockaddress(@g, %done), [label %done]
done:
  ret void
}|]]
define void @f() {
  call void @g()
  ret void
}

;; a tail call may reuse its caller's stack => sound
declare void @see(ptr) nocallback
define void @f() {
entry:
  %slot = alloca i8
  br label %again
again:
  call void @see(ptr %slot)
  [[tail call void @f()
  ret void|br label %again]]
}

;; a bundle does not make a callee that only reads keep its argument => sound
declare void @look(ptr) nounwind memory(read)
define void @f(ptr %p) {
  call void @look(ptr [[|captures(none)]] %p) ["unknown"(ptr %p)]
  ret void
}

;; of the source's behaviours, the one that the target follows the furthest is shown => align on call argument
declare void @left()
declare void @right(ptr)
define void @f(ptr %p) {
  %any = freeze i1 poison
  br i1 [[%any|false]], label %left, label %right
left:
  call void @left()
  ret void
right:
  call void @right(ptr null)
  call void @right(ptr [[|noundef align 64]] %p)
  ret void
}

;; a constant is merged into a visible one without an address of its own => sound
[[@own = internal constant i32 7|]]
@shared = [[unnamed_addr|]] constant i32 7
define ptr @f() {
  ret ptr [[@own|@shared]]
}

;; a constant is replaced by a visible one that has an address of its own => result differs
[[@own = internal constant i32 7|]]
@shared = constant i32 7
define ptr @f() {
  ret ptr [[@own|@shared]]
}

;; two calls in a row of a function that only writes are one, whatever it calls back => sound
declare void @log() memory(inaccessiblemem: write)
define void @relay(ptr %p) {
  call void %p()
  ret void
}
define void @f() {
  call void @log()
  [[call void @log()|]]
  ret void
}

;; a volatile store to null is inlined where null is valid => sound
define void @poke(ptr %p) {
  store volatile i8 0, ptr %p
  ret void
}
define void @f() null_pointer_is_valid {
  [[call void @poke(ptr null)|store volatile i8 0, ptr null]]
  ret void
}

;; the stack is restored to what was never saved => discarded
define void @f() {
  call void @llvm.stackrestore.p0(ptr null)
  ret void
}
declare void @llvm.stackrestore.p0(ptr)

;; a loop that must make progress calls a function that spins => discarded
define internal void @spin() {
  br label %again
again:
  br label %again
}
define void @f() {
  br label %loop
loop:
  call void @spin()
  br label %loop, !llvm.loop !0
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

;; an inbounds step back to null is poison even where null is valid => sound
define [[|nonnull]] ptr @f() null_pointer_is_valid {
  %one = getelementptr i8, ptr null, i64 1
  %back = getelementptr inbounds i8, ptr %one, i64 -1
  ret ptr %back
}

;; a bare address out of its bounds happens to lie in another object => sound
@before = internal global i32 0, align 16
@own = internal constant i32 0
define [[|noundef]] ptr @f() {
  %address = ptrtoint ptr @own to i64
  %bare = inttoptr i64 %address to ptr
  %below = getelementptr i8, ptr %bare, i64 -8
  ret ptr %below
}

;; a callback's store that changes nothing is dropped under writeonly => sound
@cell = internal global i8 0
declare void @fill(ptr writeonly)
define void @touch() {
  %old = load i8, ptr @cell
  [[store i8 %old, ptr @cell|]]
  ret void
}
define void @f() {
  call void @fill(ptr @cell)
  ret void
}
