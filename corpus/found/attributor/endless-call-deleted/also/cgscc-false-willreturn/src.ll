@g1 = external global i8

declare void @f()

define void @f0(ptr %p) personality ptr @f {
entry:
  invoke void @f0(ptr @g1)
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } zeroinitializer

bb.1:
  ret void
}
