; passes: strip-debug-info, dbg-records, di-metadata, metadata, named-metadata
; keep: #dbg_value(i32 %y
@g = global i32 0, !dbg !10

define i32 @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !6, !DIExpression(), !8)
  %y = add i32 %x, 1, !dbg !8
    #dbg_value(i32 %y, !9, !DIExpression(), !8)
  %r = call i32 @f(i32 %y), !dbg !8
  ret i32 %r, !dbg !8
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !12)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !5)
!4 = !DISubroutineType(types: !{})
!5 = !{!6, !9}
!6 = !DILocalVariable(name: "x", arg: 1, scope: !3, type: !7)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocation(line: 2, scope: !3)
!9 = !DILocalVariable(name: "y", scope: !3, type: !7)
!10 = !DIGlobalVariableExpression(var: !11, expr: !DIExpression())
!11 = distinct !DIGlobalVariable(name: "g", scope: !0, type: !7, isLocal: false, isDefinition: true)
!12 = !{!10}
