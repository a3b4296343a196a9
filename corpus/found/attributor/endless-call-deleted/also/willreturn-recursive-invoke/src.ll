declare void @f(...)

define void @f1() personality ptr @f {
entry:
  invoke void @f1()
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } zeroinitializer

bb.1:
  ret void
}
