declare void @f(ptr)

declare void @f1()

define void @f3(ptr dead_on_unwind writable %p) {
entry:
  call void @f(ptr %p)
  ret void
}

declare void @f4()

define void @f2() personality ptr @f1 {
entry:
  %alloca = alloca i8, align 1
  invoke void @f3(ptr noundef nonnull dereferenceable(1) %alloca)
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          catch ptr null
  call void @f4()
  ret void

bb.1:
  ret void
}
