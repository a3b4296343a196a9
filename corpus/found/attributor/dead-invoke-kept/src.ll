declare void @f()

define void @f4() {
entry:
  ret void
}

define void @f1() {
entry:
  ret void
}

define void @f0(i1 %c) personality ptr @f {
entry:
  %select = select i1 %c, ptr @f4, ptr @f1
  invoke void %select()
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          catch ptr null
  ret void

bb.1:
  ret void
}
