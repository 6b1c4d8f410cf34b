// RUN: %compare %s
// RUN: clang -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe -filetype=obj -relocation-model=pic -stats %t.bc -o %t.o 2>&1 | not grep "system's assembler"
// RUN: llvm-readelf -s %t.o | FileCheck %s

// CHECK-DAG: 0 NOTYPE LOCAL HIDDEN {{[0-9]+}} greeting
// CHECK-DAG: 20 FUNC GLOBAL HIDDEN {{[0-9]+}} twice_scaled

#include <stdio.h>

__asm__(".pushsection .text.twice, \"ax\", @progbits\n"
        ".globl twice_scaled; .hidden twice_scaled; .type twice_scaled, @function\n"
        ".p2align 4\n"
        "twice_scaled: addl %edi, %edi\n"
        "  imull .Lfactor(%rip), %edi\n"
        "  testl %edi, %edi; js 1f\n"
        "  jmp finish\n"
        "1: ud2\n"
        ".size twice_scaled, . - twice_scaled\n"
        ".popsection\n"
        ".section .rodata\n"
        ".byte 1; .balign 4\n"
        ".Lfactor: .long 3 * (1 << 2)\n"
        ".Ltext: .asciz \"a;b#c\\t\\101\"\n"
        ".data\n"
        ".align 8\n"
        "greeting: .quad .Ltext + 1\n"
        ".text");

extern const char* greeting __attribute__((visibility("hidden")));
int twice_scaled(int);
int finish(int x) { return x + 1; }

int main(void) { printf("%d %s\n", twice_scaled(5), greeting); }
