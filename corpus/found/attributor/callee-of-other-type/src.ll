define void @f1() {
entry:
  ret void
}

define half @f() {
entry:
  ret half 0xH0000
}

declare void @f2()

define void @f3(i1 %c) personality ptr @f2 {
entry:
  %select = select i1 %c, ptr @f1, ptr @f
  %call = invoke half %select()
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          cleanup
  resume { ptr, i32 } zeroinitializer

bb.1:
  ret void
}
