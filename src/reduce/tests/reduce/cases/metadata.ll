; passes: metadata, named-metadata, distinct-metadata
; keep: unroll.disable
define void @f(ptr %p) !note !0 {
entry:
  br label %loop
loop:
  %v = load i8, ptr %p, !range !1, !noundef !0
  br label %loop, !llvm.loop !2
}

!llvm.ident = !{!5}
!llvm.module.flags = !{!6}

!0 = !{}
!1 = !{i8 0, i8 2}
!2 = distinct !{!2, !3, !4}
!3 = !{!"llvm.loop.mustprogress"}
!4 = !{!"llvm.loop.unroll.disable"}
!5 = !{!"a compiler"}
!6 = !{i32 1, !"wchar_size", i32 4}
