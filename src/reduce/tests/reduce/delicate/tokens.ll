declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare i32 @llvm.experimental.gc.result.i32(token)
declare i32 @llvm.experimental.deoptimize.i32(...)
declare void @llvm.experimental.guard(i1, ...)
declare void @llvm.gcroot(ptr, ptr)
declare token @llvm.experimental.convergence.entry()
declare token @llvm.experimental.convergence.loop()
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare i32 @personality(...)
declare i32 @safepoint(i32)
declare void @barrier() convergent

define ptr addrspace(1) @relocates(ptr addrspace(1) %object, ptr %out) gc "statepoint-example" personality ptr @personality {
entry:
  %point = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i32 (i32)) @safepoint, i32 1, i32 0, i32 7, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %object) ] to label %normal unwind label %pad
normal:
  %result = call i32 @llvm.experimental.gc.result.i32(token %point)
  store i32 %result, ptr %out
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 0)
  ret ptr addrspace(1) %moved
pad:
  %landed = landingpad token cleanup
  %saved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %landed, i32 0, i32 0)
  ret ptr addrspace(1) %saved
}

define void @roots() gc "shadow-stack" {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  ret void
}

define i32 @deoptimizes(i1 %c, i32 %x) {
entry:
  call void (i1, ...) @llvm.experimental.guard(i1 %c, i32 %x) [ "deopt"(i32 %x) ]
  br i1 %c, label %slow, label %fast
slow:
  %r = call i32 (...) @llvm.experimental.deoptimize.i32(i32 %x) [ "deopt"() ]
  ret i32 %r
fast:
  %wide = zext i32 %x to i64
  %narrow = trunc i64 %wide to i32
  ret i32 %narrow
}

define internal void @uncontrolled() convergent {
  call void @barrier()
  ret void
}

define void @converges(i1 %c) convergent {
entry:
  %outer = call token @llvm.experimental.convergence.entry()
  br label %loop
loop:
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %outer) ]
  call void @barrier() [ "convergencectrl"(token %heart) ]
  call void @uncontrolled() [ "convergencectrl"(token %heart) ]
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define ptr @coroutine(ptr %memory) presplitcoroutine {
entry:
  %promise = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr %promise, ptr @coroutine, ptr null)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %state, label %exit [ i8 0, label %resume ]
resume:
  store i32 1, ptr %promise
  br label %exit
exit:
  ret ptr %handle
}
