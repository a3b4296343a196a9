declare token @llvm.call.preallocated.setup(i32)
declare ptr @llvm.call.preallocated.arg(token, i32)
declare void @takes_preallocated(ptr preallocated(i32))
declare void @takes_inalloca(i32, ptr inalloca(i32))
declare i32 @variadic(ptr, ...)

define void @preallocates(i32 %x) {
  %setup = call token @llvm.call.preallocated.setup(i32 1)
  %slot = call ptr @llvm.call.preallocated.arg(token %setup, i32 0) preallocated(i32)
  store i32 %x, ptr %slot
  call void @takes_preallocated(ptr preallocated(i32) %slot) [ "preallocated"(token %setup) ]
  ret void
}

define void @in_place(i32 %x) {
  %slot = alloca inalloca i32
  store i32 %x, ptr %slot
  call void @takes_inalloca(i32 %x, ptr inalloca(i32) %slot)
  ret void
}

define swiftcc float @throws(ptr swifterror %error, ptr %p) {
  store ptr %p, ptr %error
  %old = load ptr, ptr %error
  %r = call swiftcc float @throws(ptr swifterror %error, ptr %old)
  ret float %r
}

define ptr @catches(ptr %p) {
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  %r = call swiftcc float @throws(ptr swifterror %error, ptr %p)
  %e = load ptr, ptr %error
  ret ptr %e
}

define i32 @thunk(ptr inreg %this, ...) "thunk" {
  %adjusted = getelementptr i8, ptr %this, i64 8
  %r = musttail call i32 (ptr, ...) @variadic(ptr inreg %adjusted, ...)
  ret i32 %r
}

define fastcc signext i8 @by_value(ptr byval(i64) align 16 %p, i64 %x) {
  %y = add i64 %x, 1
  %r = musttail call fastcc signext i8 @by_value_again(ptr byval(i64) align 16 %p, i64 %y)
  ret i8 %r
}

define internal fastcc signext i8 @by_value_again(ptr byval(i64) align 16 %p, i64 %x) {
  %r = trunc i64 %x to i8
  ret i8 %r
}

define tailcc void @guaranteed(i64 %x, ptr %next) {
  musttail call tailcc void %next(i64 %x, i64 %x, ptr %next)
  ret void
}

define x86_intrcc void @interrupt(ptr byval(i64) %frame, i64 %code) {
  store i64 %code, ptr %frame
  ret void
}

define void @bare(i32 %unusable) naked {
  call void asm sideeffect "ret", ""()
  unreachable
}

declare noalias ptr @allocate(i64, i64 allocalign) allockind("alloc,aligned,uninitialized") allocsize(0) "alloc-family"="own" "alloc-variant-zeroed"="allocate_zeroed"
declare noalias ptr @allocate_zeroed(i64, i64 allocalign) allockind("alloc,aligned,zeroed") allocsize(0) "alloc-family"="own"
declare !callback !0 void @broker(ptr, ptr)

define ptr @allocates(i64 %n, ptr %indirect) "sign-return-address"="all" "sign-return-address-key"="b_key" {
  %p = call ptr @allocate(i64 %n, i64 8) allocsize(0)
  %q = call ptr %indirect(i64 %n, i64 %n) allocsize(0, 1)
  call void @broker(ptr %indirect, ptr %q)
  %count = call i32 (ptr, ...) @variadic(ptr %p, double 1.5, i64 %n)
  ret ptr %p
}

!0 = !{!1}
!1 = !{i64 0, i64 1, i1 false}
