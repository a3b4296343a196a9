; Modules that LLVM 22 rejects, separated by blank lines. Each breaks one rule.

@g = global i32 0
@g = global i32 1

@g = global ptr @missing

@1 = global i8 0
@0 = global i8 0

@g = global i0 0

@g = global i8 1.0

@g = global float 0.1

@g = global i32 null

@g = global [2 x i8] [i8 1]

@g = global { i8 } { i16 1 }

@g = global <{ i8 }> { i8 1 }

@g = global [2 x i8] c"abc"

@g = global <0 x i8> zeroinitializer

@g = global <vscale x 2 x i8> zeroinitializer

@g = global i8 0, align 3

@g = global i8 0, comdat($missing)

@g = global ptr* null

@g = global void* null

@g = global i64 ptrtoint (i64 1 to i64)

@g = global ptr addrspace(1) @g

@g = global %missing zeroinitializer

@g = common global i8 1

@g = appending global i8 1

@g = internal hidden global i8 1

@g = dllimport global i8 1

@g = external global ptr addrspace(1) addrspace(2)

@g = global [1 x i8] c"open

@llvm.used = appending global [1 x ptr] [ptr null]

@llvm.global_ctors = appending global [1 x i32] [i32 0]

%a = type { %b }
%b = type { [2 x %a] }

%a = type { label }

@a = alias i8, ptr @b
@b = alias i8, ptr @a

@a = alias i8, ptr @b
@b = external global i8

@i = ifunc void (), ptr @f
define i8 @f() { ret i8 0 }

target datalayout = "i8:16"

@g = global i8 0
target triple = "x86_64"

!0 = !{!1}

!0 = !DIFile(filename: "a", filename: "b", directory: "")

!llvm.module.flags = !{!0, !0}
!0 = !{i32 1, !"key", i32 1}

!llvm.module.flags = !{!0}
!0 = !{i32 9, !"key", i32 1}

declare internal void @f()

declare void @f(void)

declare void @f(..., i8)

declare void @f(token)

declare fastcc void @f(...)

declare x86_intrcc void @f(ptr)

declare void @f(i8 nonnull)

declare void @f(ptr nounwind)

declare void @f() nonnull

declare noundef void @f()

declare void @f(ptr readonly writeonly)

declare void @f(ptr byval(i8) inreg)

declare void @f(ptr dereferenceable(0))

declare void @f(i8 range(i16 0, 1))

declare void @f(i8 range(i8 1, 1))

declare void @f(ptr initializes((0, 4), (4, 8)))

declare void @f(ptr captures(none, address))

declare void @f(ptr writable) memory(read)

declare void @f() memory(argmem: read, write)

declare i8 @f(i16 returned)

declare i8 @f(i8 returned, i8 returned)

declare i8 @f(ptr sret(i8))

declare void @f(i8, i8, ptr sret(i8))

declare void @f(ptr inalloca(i8), i8)

declare void @f(i8 immarg)

declare void @f(ptr elementtype(i8))

declare void @f() optnone

declare void @f() builtin

declare ptr @f(ptr) allocsize(0)

declare ptr @f() allockind("alloc,free")

declare void @f() vscale_range(3)

declare void @f() "frame-pointer"="some"

%o = type opaque
declare void @f(ptr byval(%o))

define void @llvm.mine() { ret void }

define void @f(i8 %x, i8 %x) { ret void }

define i8 @f(i8 %x) naked { ret i8 %x }

define void @f() { a: ret void }
@g = global ptr blockaddress(@f, %a)

@g = global ptr blockaddress(@f, %b)
define void @f() { a: ret void }

@g = global ptr @llvm.trap
declare void @llvm.trap()

define void @f(ptr %p, i32 %i, i1 %c) {
  ret i8 0
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = add i32 1, 1
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = store i8 0, ptr %p
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = add i32 %x, 1
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = add i64 %i, 1
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = add exact i32 1, 1
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = fadd i32 1, 1
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = frobnicate i32 1
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = select nnan i1 %c, i32 1, i32 2
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = select i32 %i, i32 1, i32 2
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = zext i32 %i to i32
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = bitcast ptr %p to i64
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = extractvalue { i8 } undef, 1
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = insertvalue { i8 } undef, i16 1, 0
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = getelementptr { i8 }, ptr %p, i32 0, i32 %i
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = getelementptr i8, <2 x ptr> undef, <3 x i8> undef
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = load atomic i32, ptr %p release, align 4
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = load atomic i24, ptr %p acquire, align 4
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = load atomic i32, ptr %p acquire
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = load i32, ptr %p, !nonnull !{}
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = load i32, ptr %p, !range !{i32 0, i32 2, i32 2, i32 4}
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = load i32, ptr %p, !noalias !{!"scope"}
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = cmpxchg ptr %p, i32 0, i32 1 acquire release
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = atomicrmw fadd ptr %p, i32 1 acquire
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  fence monotonic
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
a:
  br label %a
}

define void @f(ptr %p, i32 %i, i1 %c) {
  br i32 %i, label %a, label %a
a:
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  br i1 %c, label %a, label %a, !prof !{!"branch_weights", i32 1}
a:
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  switch i32 %i, label %a [ i32 1, label %a i32 1, label %a ]
a:
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %x = add i32 1, 1
  br label %b
b:
  store i32 %x, ptr %p
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
e:
  br i1 %c, label %a, label %a
a:
  %x = phi i8 [ 0, %e ]
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
e:
  br i1 %c, label %a, label %a
a:
  %x = phi i8 [ 0, %e ], [ 1, %e ]
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
e:
  br label %a
a:
  fence acquire
  %x = phi i8 [ 0, %e ]
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void (i8) %p(i16 1)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void (i8) %p()
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void %p(ptr swifterror %p)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void %p() speculatable
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void %p() [ "deopt"(), "deopt"() ]
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void %p() [ "funclet"(token none) ]
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  musttail call void %p()
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  musttail call void @f(ptr %p, i32 %i, i1 %c)
  unreachable
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = call i32 @llvm.abs.i32(i32 %i, i1 %c)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = call i8 @llvm.bswap.i8(i8 1)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p) ]
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  %x = call i32 asm "", "r"(i32 %i)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) {
  call void asm "", "*m"(ptr %p)
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  invoke void %p() to label %a unwind label %b
a:
  ret void
b:
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  br label %a
a:
  %x = landingpad i8 cleanup
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  invoke void %p() to label %a unwind label %b
a:
  ret void
b:
  %x = landingpad i8
  ret void
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  invoke void %p() to label %a unwind label %b
a:
  ret void
b:
  %x = landingpad i8 cleanup
  resume i16 0
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  %x = invoke i32 %p() to label %a unwind label %b
a:
  ret void
b:
  %e = landingpad i32 cleanup
  resume i32 %x
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  ret void
a:
  %x = catchpad within none []
  unreachable
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  ret void
a:
  %x = cleanuppad within none []
  cleanupret from %x unwind label %b
b:
  %y = cleanuppad within none []
  cleanupret from %y unwind label %a
}

define void @f(ptr %p, i32 %i, i1 %c) personality ptr null {
  ret void
a:
  %x = cleanuppad within none []
  br i1 %c, label %b, label %d
b:
  cleanupret from %x unwind to caller
d:
  cleanupret from %x unwind label %e
e:
  %y = cleanuppad within none []
  unreachable
}

define void @f() {
  resume i8 0
}

define void @f(ptr %p, i1 %c) {
  call void @llvm.assume(i1 %c) [ "nonnull"(ptr %p) ]
  ret void
}

define void @f() {
  callbr void asm "", "r"(i32 nounwind 0) to label %a []
a:
  ret void
}

define void @f() {
  callbr void asm "", "r"(ptr dereferenceable(0) null) to label %a []
a:
  ret void
}

define void @f(ptr swifterror %e) {
  callbr void asm "", "r"(ptr swifterror %e) to label %a []
a:
  ret void
}

define void @f() {
  callbr void asm unwind "", ""() to label %a []
a:
  ret void
}
