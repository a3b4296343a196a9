; Modules that LLVM 22 accepts, separated by blank lines. Together they use every construct.

source_filename = "a \22name\22"
target datalayout = "E-p:32:32-p1:16:16-i64:64-A2-P1-G3"
module asm "line one"
module asm "line\09two"
%0 = type { i8, %"a b" }
%"a b" = type <{ i16, [2 x <2 x float>] }>
%hidden = type opaque
$group = comdat largest
$own = comdat any
@0 = private unnamed_addr constant %0 { i8 -1, %"a b" zeroinitializer }
@own = weak_odr hidden thread_local(localexec) addrspace("G") global [3 x i8] c"a\\\00", section "s", partition "p", comdat, align 8, !type !0
@far = dso_local externally_initialized global i128 170141183460469231731687303715884105727, comdat($group), code_model "large", no_sanitize_address #0
@"1st" = external dllimport global %hidden
@alias = internal alias i8, getelementptr inbounds nuw inrange(-4, 4) (i8, ptr @far, i32 4)
@chosen = ifunc void (), ptr addrspace(1) @resolve
define ptr addrspace(1) @resolve() section "t" comdat($group) align 16 gc "shadow-stack" prefix i32 1 prologue i8 2 {
  %slot = alloca i64, i8 2, addrspace(2)
  %next = call ptr addrspace(1) @resolve()
  ret ptr addrspace(1) %next
}
attributes #0 = { "key"="value" }
!0 = !{i32 0, !"type"}

@half = global [3 x half] [half 0xH7C01, half 1.5, half -0.0]
@bfloat = global bfloat 0xR3F80
@float = global <4 x float> <float 0x7FF4000000000000, float 0x36A0000000000000, float 1.0e+10, float 0xFFF0000000000000>
@double = global { double, double, double } { double 0.1, double 4.9e-324, double 0x400921FB54442D18 }
@wide = global <{ x86_fp80, fp128, ppc_fp128 }> <{ x86_fp80 0xK4000C90FDAA22168C235, fp128 0xL00000000000000014000000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }>
@ints = global [4 x i16] [i16 u0xFF, i16 s0xFF, i16 65535, i16 poison]
@splat = global <4 x i1> splat (i1 true)
@empty = global { {}, [0 x i8] } { {} {}, [0 x i8] zeroinitializer }
@distance = global i32 trunc (i64 sub (i64 ptrtoint (ptr @ints to i64), i64 ptrtoaddr (ptr @half to i64)) to i32)
@signed = global ptr ptrauth (ptr @f, i32 1, i64 2, ptr @signed)
@others = global [3 x ptr] [ptr dso_local_equivalent @f, ptr no_cfi @f, ptr blockaddress(@f, %1)]
@llvm.used = appending global [1 x ptr] [ptr @ints], section "llvm.metadata"
define void @f(target("spirv.Image", float, 1, 0) %image) {
  indirectbr ptr blockaddress(@f, %named), [label %1, label %named]
1:
  ret void
named:
  ret void
}
define ptr @later() {
  ret ptr blockaddress(@f, %named)
}

define i32 @arithmetic(i32 %a, <2 x float> %v, ptr %p, { i8, [2 x i1] } %s) {
entry:
  %0 = add nuw nsw i32 %a, 1
  %5 = udiv exact i32 %0, 2
  %or = or disjoint i32 %5, %a
  %less = icmp samesign ult i32 %or, -7
  %narrow = trunc nuw i32 %or to i8
  %wide = zext nneg i8 %narrow to i64
  %sum = fadd fast <2 x float> %v, splat (float 1.0)
  %minus = fneg nnan nsz <2 x float> %sum
  %same = fcmp ninf une <2 x float> %minus, zeroinitializer
  %pick = select reassoc <2 x i1> %same, <2 x float> %v, <2 x float> undef
  %mix = shufflevector <2 x float> %pick, <2 x float> %v, <3 x i32> <i32 3, i32 poison, i32 0>
  %lane = extractelement <3 x float> %mix, i64 %wide
  %back = insertelement <2 x float> poison, float %lane, i1 false
  %bit = extractvalue { i8, [2 x i1] } %s, 1, 0, !note !{}
  %t = insertvalue { i8, [2 x i1] } %s, i1 %less, 1, 1
  %many = getelementptr nusw nuw { i8, i32 }, ptr %p, <2 x i8> zeroinitializer, i32 1
  %arg = va_arg ptr %p, i32
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ], !note !{}
  %next = freeze i32 %i
  switch i32 %next, label %"the end" [ i32 1, label %loop i32 2, label %loop ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
dead:
  %self = add i32 %self, 1
  unreachable
"the end":
  ret i32 %next
  uselistorder i32 %a, { 1, 0 }
}

define void @memory(ptr %p) {
  %scalable = alloca <vscale x 2 x i32>, align 16
  %a = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !range !0
  %q = load ptr, ptr %p, !nonnull !{}, !align !{i64 8}, !alias.scope !1
  store atomic ptr %q, ptr %p unordered, align 8
  %x = cmpxchg weak volatile ptr %p, i32 0, i32 %a acq_rel monotonic
  %y = atomicrmw volatile usub_sat ptr %p, i32 1 seq_cst, align 8
  %z = atomicrmw fmaximum ptr %p, <2 x half> zeroinitializer monotonic
  fence syncscope("agent") release
  call void @llvm.experimental.noalias.scope.decl(metadata !1)
  call void @llvm.assume(i1 true) [ "align"(ptr %p, i64 8), "nonnull"(ptr %q) ]
  call void @llvm.lifetime.start.p0(ptr %scalable)
  ret void
}
declare void @llvm.experimental.noalias.scope.decl(metadata)
declare void @llvm.assume(i1)
!0 = !{i32 -5, i32 0, i32 7, i32 -9}
!1 = !{!2}
!2 = distinct !{!2, !3}
!3 = distinct !{!3, !"domain"}

declare cc 11 zeroext range(i8 -1, 5) i8 @attributes(ptr byval(i32) align 4, ptr captures(address_is_null, ret: address, read_provenance) initializes((-4, 0), (4, 8)) writable dead_on_unwind, float nofpclass(nan ninf zero), i64 "a"="b" %n) #1
declare noalias ptr @allocate(i64, i32 allocalign) allocsize(0,1) allockind("alloc,zeroed,aligned") uwtable(sync) vscale_range(1,16) alignstack(16) memory(read, argmem: none, errnomem: write)
define swifttailcc void @tail(ptr swiftself %s, ptr swiftasync %c) {
  musttail call swifttailcc void @tail(ptr swiftself %s, ptr swiftasync %c) #1
  ret void
}
define void @thunk(ptr swifterror %e, ...) {
  %r = notail call nnan float asm sideeffect inteldialect "op $0", "=r,*m,~{memory}"(ptr elementtype(i32) null) cold
  callbr void asm "", "!i"() to label %a [label %b]
a:
  musttail call void (ptr, ...) @thunk(ptr swifterror %e, ...) [ "deopt"(float %r), "empty"() ]
  ret void
b:
  unreachable
}
attributes #1 = { nounwind alignstack=8 "no-value" }

declare void @may_throw()
define void @landing() personality ptr @may_throw {
  invoke void @may_throw() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [1 x ptr] [ptr @landing]
  resume { ptr, i32 } %e
done:
  ret void
}
define void @funclets() personality ptr @may_throw {
  invoke void @may_throw() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind label %outer
catch:
  %caught = catchpad within %switch [ptr null, i32 64]
  invoke void @may_throw() [ "funclet"(token %caught) ] to label %leave unwind label %inner
inner:
  %first = cleanuppad within %caught []
  cleanupret from %first unwind label %outer
leave:
  catchret from %caught to label %done
outer:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
done:
  ret void
}

define i32 @debug(i32 %x) !dbg !3 {
    #dbg_value(!DIArgList(i32 %x, i32 %y), !4, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !5)
  %y = add i32 %x, 1, !dbg !5
    #dbg_label(!6, !5)
  ret i32 %y, !dbg !DILocation(line: 2, scope: !3)
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!odd\20name = !{!7}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "caf\C3\A9.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "debug", unit: !0, type: !DISubroutineType(types: !{null}), spFlags: DISPFlagDefinition|DISPFlagOptimized)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, column: 2, scope: !3)
!6 = !DILabel(scope: !3, name: "end", file: !1, line: 2)
!7 = !GenericDINode(tag: 3, header: "h", operands: {!1, null, ptr @debug})

define void @calls_its_slot(ptr swifterror %p) {
  call void %p()
  ret void
}

declare void @llvm.objc.clang.arc.use(...)
define void @marks_variadic_arguments(ptr %p) {
  call void (...) @llvm.objc.clang.arc.use(ptr immarg %p)
  call void (...) @llvm.objc.clang.arc.use(ptr swifterror null)
  ret void
}

; LLVM's verifier looks at no attribute of an `asm goto`.
define void @has_unchecked_attributes(i32 %x) {
  %slot = alloca i32
  callbr zeroext void asm "", "r,r"(i32 nonnull zeroext signext %x, i32 immarg returned range(i8 0, 3) %x) to label %a []
a:
  callbr void asm "", "r,r,r"(ptr swifterror %slot, ptr inalloca(i32) %slot, ptr byval(label) %slot) to label %b []
b:
  callbr void asm "", ""() speculatable noinline alwaysinline allocsize(7) align 4 to label %c []
c:
  ret void
}
