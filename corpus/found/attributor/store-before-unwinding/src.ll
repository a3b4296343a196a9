declare void @f() nocallback

define void @f1(ptr %p) {
entry:
  store i32 0, ptr %p, align 1
  call void @f()
  unreachable
}

declare void @f2()

define i32 @f0() personality ptr @f2 {
entry:
  %alloca = alloca i32, align 4
  invoke void @f1(ptr %alloca)
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          catch ptr null
  br label %bb.2

bb.1:
  br label %bb.2

bb.2:
  %load = load i32, ptr %alloca, align 4
  ret i32 %load
}
