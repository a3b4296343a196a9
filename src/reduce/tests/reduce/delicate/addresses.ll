$group = comdat any

@labels = constant [2 x ptr] [ptr blockaddress(@jumps, %left), ptr blockaddress(@jumps, %right)]
@member = linkonce_odr global i32 1, comdat($group), !associated !0
@group = linkonce_odr global [4 x i32] [i32 1, i32 2, i32 3, i32 4], comdat
@inner = internal alias i32, getelementptr (i8, ptr @group, i64 4)
@outer = alias i32, ptr @inner
@entry_point = alias i32 (i32), ptr @jumps
@relative = constant i64 sub (i64 ptrtoint (ptr dso_local_equivalent @entry_point to i64), i64 ptrtoint (ptr @relative to i64))
@unchecked = global ptr no_cfi @jumps
@chosen = ifunc i32 (i32), ptr @resolves
@shared = common global [8 x i64] zeroinitializer
@imported = external dllimport global i32
@maybe = extern_weak global i32
@per_thread = thread_local(initialexec) global { i32, i8 } { i32 1, i8 2 }
@per_thread_alias = thread_local(initialexec) alias i32, ptr @per_thread
@signed = global ptr ptrauth (ptr @member, i32 0, i64 7, ptr @signed)
@llvm.used = appending global [3 x ptr] [ptr @inner, ptr @jumps, ptr @member], section "llvm.metadata"
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @resolves, ptr @member }]

declare ptr @llvm.threadlocal.address.p0(ptr)
declare i32 @llvm.callbr.landingpad.i32(i32)

define internal ptr @resolves() unnamed_addr jumptable {
  %tls = call ptr @llvm.threadlocal.address.p0(ptr @per_thread_alias)
  store i32 0, ptr %tls
  ret ptr @jumps
}

define i32 @jumps(i32 %x) {
entry:
  %slot = getelementptr [2 x ptr], ptr @labels, i32 0, i32 %x
  %target = load ptr, ptr %slot
  indirectbr ptr %target, [label %left, label %right, label %left]
left:
  %v = phi i32 [ 1, %entry ], [ 1, %entry ]
  %out = callbr i32 asm "", "=r,r,i,!i"(i32 %v, i32 4) to label %right [label %taken]
taken:
  %landed = call i32 @llvm.callbr.landingpad.i32(i32 %out)
  call void asm "", "=*m"(ptr elementtype(i32) @imported)
  br label %right
right:
  %r = phi i32 [ 0, %entry ], [ %out, %left ], [ %landed, %taken ]
  %again = call i32 @chosen(i32 %r)
  ret i32 %again
unreached:
  %itself = add i32 %other, 1
  %other = add i32 %itself, 1
  br label %unreached
}

!0 = !{ptr @group}
