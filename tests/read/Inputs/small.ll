source_filename = "small"

@text = constant [4 x i8] c"a;b\00" ; A comment with a " and a {.

define i32 @pick(i1 %which) {
entry:
  br i1 %which, label %"the end", label %other, !prof !0
other: /* Another }. */
  br label %"the end"
"the end":
  %result = phi i32 [ 1, %entry ], [ 2, %other ]
  ret i32 %result
}

!0 = !{!"branch_weights", i32 1, i32 1000}
