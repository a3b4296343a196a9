;; a loaded pointer may be null => !nonnull on instruction
define ptr @f(ptr %p) {
  %v = load ptr, ptr %p [[|, !nonnull !{}]]
  ret ptr %v
}

;; a loaded pointer may be misaligned => !align on instruction
define ptr @f(ptr %p) {
  %v = load ptr, ptr %p [[|, !align !{i64 8}]]
  ret ptr %v
}

;; a loaded number may lie between two ranges => !range on instruction
define i8 @f(ptr %p) {
  %v = load i8, ptr %p, !range !{i8 0, i8 [[9|3, i8 5, i8 9]]}
  ret i8 %v
}

;; a call's result may lie outside its range => !range on instruction
declare i8 @next()
define i8 @f() {
  %v = call i8 @next() [[|, !range !{i8 0, i8 2}]]
  ret i8 %v
}

;; an unwritten slot is undef => !noundef on instruction
define void @f() {
  %s = alloca i8
  %v = load i8, ptr %s [[|, !noundef !{}]]
  ret void
}

;; a loaded pointer's object may be short => !dereferenceable on instruction
define void @f(ptr %p) {
  %v = load ptr, ptr %p, !dereferenceable !{i64 [[4|5]]}
  ret void
}

;; so may that of one which may be null => !dereferenceable_or_null on instruction
define void @f(ptr %p) {
  %v = load ptr, ptr %p, !dereferenceable_or_null !{i64 [[4|5]]}
  ret void
}

;; a stored copy is written through => !captures on instruction
define void @f(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s [[|, !captures !{!"address", !"read_provenance"}]]
  %q = load ptr, ptr %s
  store i8 0, ptr %q
  ret void
}

;; a stored copy is only read through => sound
define i8 @f(ptr %p) {
  %s = alloca ptr
  store ptr %p, ptr %s [[|, !captures !{!"read_provenance"}]]
  %q = load ptr, ptr %s
  %v = load i8, ptr %q
  ret i8 %v
}

;; a callee is not listed => !callees on instruction
declare void @a()
declare void @b()
define void @f(i1 %c) {
  %callee = select i1 %c, ptr @a, ptr @b
  call void %callee() [[|, !callees !{ptr @a}]]
  ret void
}

;; an object is freed after all => !nofree on instruction
declare void @free(ptr)
define void @f(ptr %p) {
  %address = ptrtoint ptr %p to i64
  %q = inttoptr i64 %address to ptr [[|, !nofree !{}]]
  call void @free(ptr %p)
  ret void
}

;; an invariant location changes => !invariant.load on instruction
define i8 @f() {
  %s = alloca i8
  store i8 1, ptr %s
  %v = load i8, ptr %s [[|, !invariant.load !{}]]
  store i8 2, ptr %s
  ret i8 %v
}

;; the caller may change an invariant location => !invariant.load on instruction
define i8 @f(ptr %p) {
  %v = load i8, ptr %p [[|, !invariant.load !{}]]
  ret i8 %v
}

;; an invariant load may cross a call => sound
declare void @step()
define i8 @f(ptr %p) {
  %a = load i8, ptr %p, !invariant.load !{}
  call void @step()
  [[%b = load i8, ptr %p|%b = add i8 %a, 0]]
  ret i8 %b
}

;; accesses in exclusive scopes overlap => !noalias on instruction
define i8 @f(ptr %p, ptr %q) {
  store i8 1, ptr %p [[|, !alias.scope !0]]
  %v = load i8, ptr %q [[|, !noalias !0]]
  ret i8 %v
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

;; a new declaration starts a new scope => sound
define i8 @f(ptr %p, ptr %q) {
  store i8 1, ptr %p [[|, !alias.scope !0]]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %v = load i8, ptr %q [[|, !noalias !0]]
  ret i8 %v
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

;; scopes in the source license forwarding => sound
define i8 @f(ptr %p, ptr %q) {
  store i8 1, ptr %p, !alias.scope !0
  store i8 2, ptr %q, !noalias !0
  %v = load i8, ptr %p, !alias.scope !0
  ret i8 [[%v|1]]
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

;; type tags license forwarding => sound
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !{!1, !1, i64 0}
  store float 2.0, ptr %q, !tbaa !{!2, !2, i64 0}
  %v = load i32, ptr %p, !tbaa !{!1, !1, i64 0}
  ret i32 [[%v|1]]
}
!0 = !{!"char", !{!"root"}, i64 0}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}

;; a field aliases its own type => result differs
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !{!2, !1, i64 4}
  store i32 2, ptr %q, !tbaa !{!1, !1, i64 0}
  %v = load i32, ptr %p, !tbaa !{!2, !1, i64 4}
  ret i32 [[%v|1]]
}
!0 = !{!"char", !{!"root"}, i64 0}
!1 = !{!"int", !0, i64 0}
!2 = !{!"pair", !1, i64 0, !1, i64 4}

;; a loop that must progress spins => !llvm.loop on instruction
define void @f(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done [[|, !llvm.loop !0]]
done:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}

;; a loop that must progress may be deleted => sound
define void @f(i1 %c) {
entry:
  br label %loop
loop:
  br i1 [[%c|false]], label %loop, label %done, !llvm.loop !0
done:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}

;; an assumed extent is too long => false assumption
define void @f(ptr dereferenceable(4) %p) {
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 [[4|8]])]
  ret void
}

;; assumed separate storage is shared => false assumption
define void @f(ptr %p, ptr %q) {
  call void @llvm.assume(i1 true) [[|["separate_storage"(ptr %p, ptr %q)] ]]
  ret void
}
