declare void @f(ptr initializes((0, 1)))

declare void @f1()

define void @f5(ptr initializes((0, 1)) %p) nounwind personality ptr @f1 {
entry:
  invoke void @f(ptr %p)
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          catch ptr null
  ret void

bb.1:
  ret void
}
