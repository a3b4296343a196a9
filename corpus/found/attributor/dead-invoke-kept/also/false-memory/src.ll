declare dereferenceable(1) ptr @f6() memory(read, inaccessiblemem: none, target_mem0: none, target_mem1: none)

declare void @f()

define void @f5() personality ptr @f {
entry:
  %call = invoke ptr @f6() nounwind
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } zeroinitializer

bb.1:
  ret void
}
