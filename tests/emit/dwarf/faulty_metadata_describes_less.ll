; Links of the wrong kind are ignored, and cycles end.
; RUN: lathe -O0 -filetype=obj %s -o %t.o
; RUN: llvm-dwarfdump %t.o | FileCheck %s

; CHECK: DW_TAG_subprogram
; CHECK: DW_AT_name ("f")
; CHECK: DW_TAG_variable
; CHECK-NEXT: DW_AT_name ("x")
; CHECK: DW_TAG_structure_type
; CHECK-NEXT: DW_AT_name ("own_scope")

; RUN: sed 's/scope: !3, file: !1) ; parent/scope: !5, file: !1)/' %s | not lathe -O0 -o %t.s 2>&1 | FileCheck %s --check-prefix=CYCLE
; CYCLE: error: {{.*}}a debug scope contains itself

define i32 @f() !dbg !3 {
  %x = alloca i32
    #dbg_declare(ptr %x, !4, !DIExpression(), !6)
    #dbg_declare(ptr %x, !4, !DIExpression(DW_OP_plus_uconst), !6)
    #dbg_declare(ptr %x, !1, !DIExpression(), !6)
  store i32 1, ptr %x, !dbg !6
  %y = load i32, ptr %x, !dbg !1
  ret i32 %y, !dbg !9
}

!llvm.dbg.cu = !{!0, !1}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !1, enums: !{!1, null})
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !8, file: !3, line: 1, type: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "x", scope: !5, type: !7)
!5 = distinct !DILexicalBlock(scope: !3, file: !1) ; parent
!6 = !DILocation(line: 2, scope: !5)
!7 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "own_scope", scope: !7, elements: !{!7, !1})
!8 = distinct !DINamespace(name: "loop", scope: !8)
!9 = !DILocation(line: 3, scope: !1, inlinedAt: !9)
