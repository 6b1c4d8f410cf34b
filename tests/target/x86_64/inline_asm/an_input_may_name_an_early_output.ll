; The constraints contradict each other, but llc obeys the names. The other input still keeps clear.
; RUN: %compare %s

define i32 @twice_plus_one(i32 %a) noinline {
  %sum = call i32 asm "incl $0\0Aaddl $2, $0", "=&{ax},{ax},r,~{flags}"(i32 %a, i32 %a)
  ret i32 %sum
}

define i32 @main() {
  %sum = call i32 @twice_plus_one(i32 20)
  %wrong = sub i32 %sum, 41
  ret i32 %wrong
}
