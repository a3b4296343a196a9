declare void @f()

declare dereferenceable(8) ptr @f1() nounwind memory(read)

define void @f4() personality ptr @f {
entry:
  %call = invoke ptr @f1()
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } zeroinitializer

bb.1:
  ret void
}
