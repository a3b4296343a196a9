declare void @f() nocallback

define void @f1(ptr nofree noundef nonnull writeonly captures(none) dereferenceable(4) %p) norecurse noreturn {
entry:
  store i32 0, ptr %p, align 1
  call void @f()
  unreachable
}

declare void @f2()

define i32 @f0() norecurse nounwind personality ptr @f2 {
entry:
  %alloca = alloca i32, align 4
  invoke void @f1(ptr noalias nofree noundef nonnull writeonly align 4 captures(none) dereferenceable(4) %alloca) noreturn
          to label %bb.1 unwind label %bb

bb:
  %landingpad = landingpad { ptr, i32 }
          catch ptr null
  br label %bb.2

bb.1:
  unreachable

bb.2:
  ret i32 undef
}
