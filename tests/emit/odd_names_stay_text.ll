; A name may look like a register, a number, a modifier, a comment or one of Lathe's own labels.
; RUN: lathe -relocation-model=pic -function-sections %s -o %t.s
; RUN: %cc %t.s -o %t && %t
; RUN: llvm-nm %t | FileCheck %s
; RUN: lathe %s -o %t.s && %cc -no-pie %t.s -o %t && %t
; RUN: lathe -relocation-model=pic -filetype=obj %s -o %t.o
; RUN: %cc %t.o -o %t && %t
; RUN: llvm-nm %t | FileCheck %s

; CHECK-DAG: D %rax
; CHECK-DAG: D rbx
; CHECK-DAG: d $1
; CHECK-DAG: T a; b # "c" \ ,
; CHECK-DAG: t f@plt
; CHECK-DAG: D 1f

@"%rax" = global i32 1
@rbx = global i32 2
@"$1" = internal global i32 3
@"1f" = alias i32, ptr @"%rax"
@S0 = private global i32 4
@"line\0Abreak" = private global ptr @"$1"

define i32 @"a; b # \22c\22 \5C ,"() {
  %a = load i32, ptr @"%rax"
  %b = load i32, ptr @rbx
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal i32 @"f@plt"() {
  %pointer = load ptr, ptr @"line\0Abreak"
  %a = load i32, ptr %pointer
  %b = load i32, ptr @S0
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @main() {
  %a = call i32 @"a; b # \22c\22 \5C ,"()
  %b = call i32 @"f@plt"()
  %c = load i32, ptr @"1f"
  %ab = add i32 %a, %b
  %abc = add i32 %ab, %c
  %wrong = sub i32 %abc, 11
  ret i32 %wrong
}
