// Steps through functions with the trap flag, and walks the stack from each instruction: in prologues, in epilogues and
// on the paths that skip both. The walk must reach `step_through` and find its callee-saved registers.
// RUN: %compare %s --clang=-fstack-clash-protection
// RUN: %compare %s --clang=-fno-omit-frame-pointer
#include <signal.h>
#include <stdio.h>
#include <unwind.h>

extern char returned[];
long step_through(long (*function)(long), long argument);
__asm__(
    ".text\n step_through: .cfi_startproc\n .cfi_undefined %rip\n"
    "pushq %rbx; pushq %rbp; pushq %r14; movl $3, %ebx; movl $6, %ebp; movl $14, %r14d; xchgq %rdi, %rsi\n"
    "pushfq; orq $0x100, (%rsp); popfq; callq *%rsi\n"
    "returned: pushfq; andq $-0x101, (%rsp); popfq; popq %r14; popq %rbp; popq %rbx; retq\n .cfi_endproc");

static volatile int found, lost, is_inside;
static volatile long seed = 1;

static _Unwind_Reason_Code visit(struct _Unwind_Context* context, void* reached) {
  if ((char*)_Unwind_GetIP(context) != returned) return _URC_NO_REASON;
  *(int*)reached = _Unwind_GetGR(context, 3) == 3 && _Unwind_GetGR(context, 6) == 6 && _Unwind_GetGR(context, 14) == 14;
  return _URC_END_OF_STACK;
}

static void on_step(int number, siginfo_t* info, void* context) {
  if (info->si_addr == returned) is_inside = 0;
  if (!is_inside) return;
  int reached = 0;
  _Unwind_Backtrace(visit, &reached);
  reached ? ++found : ++lost;
}

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define FUNCTION __attribute__((noinline)) static long

FUNCTION leaf(long x) { return x + seed; }
FUNCTION saves(long x) {
  const long a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed;
  if (leaf(x) > 2) return leaf(a * b ^ c * d ^ e * f ^ g);
  return a + leaf(b) * c ^ d * e ^ f * g;
}
FUNCTION early_exit(long x) { return x == 0 ? seed : saves(seed) * leaf(seed); }
FUNCTION probed(long x) { char array[30000]; KEEP(array); return leaf(x) + x; }
FUNCTION realigned(long x) {
  _Alignas(64) char fixed[8];
  char dynamic[x + 1];
  KEEP(fixed);
  KEEP(dynamic);
  return leaf(x) + x;
}

int main(void) {
  sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_step, .sa_flags = SA_SIGINFO}, 0);
  long (*const functions[])(long) = {leaf, saves, early_exit, probed, realigned};
  for (int i = 0; i < 10; ++i) {
    is_inside = 1, found = lost = 0;
    const long result = step_through(functions[i / 2], i % 2 * 5);
    printf("%ld %d %d\n", result, found > 0, lost);
  }
}
