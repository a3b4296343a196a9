; Spellings from before and after LLVM 22, separated by blank lines.

%list = type { %list*, i32 (i8*, ...)* }
@head = global %list addrspace(1)* null
declare i8* @find(i8* nocapture readonly) argmemonly readonly
define void @f(%list* %l) {
  %p = call i32* bitcast (i8* (i8*)* @find to i32* (%list*)*)(%list* %l) inaccessiblemem_or_argmemonly
  ret void
}

@vtable = constant { [2 x ptr] } zeroinitializer
@pointer = global ptr getelementptr ({ [2 x ptr] }, ptr @vtable, i32 0, inrange i32 0, i32 1)

declare void @llvm.dbg.value(metadata, metadata, metadata)
define void @f(i32 %x) {
  call void @llvm.dbg.value(metadata i32 %x, metadata !DILocalVariable(scope: !0), metadata !DIExpression()), !dbg !DILocation(scope: !0)
  ret void
}
!0 = distinct !DISubprogram(name: "f")

declare void @llvm.lifetime.start.p0(i64, ptr captures(none))

define void @undeclared_intrinsics() {
  %small = call i8 @llvm.umax(i8 1, i8 2)
  %large = call i32 @llvm.umax(i32 1, i32 2)
  ret void
}

@a = global [5 x float] [float +inf, float -qnan, float +snan(0x1), float f0x3DCCCCCD, float 1.000000e-01]
@b = global { half, fp128, double } { half 2.5, fp128 -0x1.8p1, double +nan(0x2) }

define shiny(1, "two") i32 @f(ptr novel %p, i32 %x) later(a: b) {
  %y = add nuw fresh i32 %x, 1
  %z = icmp fresh eq i32 %y, 0
  %r = call shiny i32 @f(ptr novel null, i32 %y) later
  ret i32 %r
}

define void @f() !dbg !0 {
  ret void, !dbg !DILocation(scope: !1)
}
!0 = distinct !DISubprogram(name: "f")
!1 = distinct !DISubprogram(name: "g")

define void @f() {
  ret void, !dbg !{}
}

@g = global i32 mul (i32 2, i32 3)

declare void @f(x86_mmx)
