; RUN: %compare %s
; RUN: lathe -filetype=obj -relocation-model=pic -stats %s -o %t.o 2>&1 | not grep "system's assembler"

target triple = "x86_64-unknown-linux-gnu"

module asm ".intel_syntax"
module asm "plus_one: lea rax, [rdi + 1] // As rustc writes a naked function."
module asm "ret"
module asm ".att_syntax"

@format = private constant [13 x i8] c"%x %ld %ld\0A\00\00"
@numbers = internal global [4 x i64] [i64 1, i64 20, i64 300, i64 4000]

declare i32 @printf(ptr, ...)
declare hidden i64 @plus_one(i64)

define i32 @main() {
  %leaf = call { i32, i32, i32, i32 } asm sideeffect inteldialect "mov ${0:q}, rbx\0Acpuid // Rust's\0Axchg ${0:q}, rbx",
      "=&r,=&{ax},=&{cx},=&{dx},1,2,~{memory}"(i32 0, i32 0)
  %vendor = extractvalue { i32, i32, i32, i32 } %leaf, 0
  %sum = call i64 asm inteldialect "movzx ${0:k}, byte ptr [$1]\0A2:\0Aadd $0, qword ptr [$1 + 8*$0]\0Acmp $0, $2\0Ajb 2b",
      "=&r,r,i,~{flags},~{memory}"(ptr @numbers, i64 4)
  %last = call i64 asm inteldialect "mov $0, [rip + ${1:P} + 24]\0Asub $0, qword ptr $2",
      "=&r,s,*m,~{flags}"(ptr @numbers, ptr elementtype(i64) @numbers)
  %next = call i64 @plus_one(i64 %last)
  call i32 (ptr, ...) @printf(ptr @format, i32 %vendor, i64 %sum, i64 %next)
  ret i32 0
}
