; @missing is defined nowhere, so the program links only if its calls have gone.
; RUN: lathe -O0 -verify-machineinstrs -relocation-model=pic -filetype=obj %s -o %t.o && %cc %t.o -o %t && %t
; RUN: lathe -O2 -verify-machineinstrs -relocation-model=pic -filetype=obj %s -o %t.o && %cc %t.o -o %t && %t
; RUN: lathe opt -O0 %s -o - | opt -passes=verify -disable-output

declare i32 @missing()

define i32 @main() {
entry:
  br i1 false, label %never, label %next
never:
  %a = call i32 @missing()
  br label %next
next:
  %first = phi i32 [0, %entry], [%a, %never]
  br i1 true, label %done, label %nor
nor:
  %b = call i32 @missing()
  br label %done
done:
  %status = phi i32 [%first, %next], [%b, %nor]
  ret i32 %status
}
