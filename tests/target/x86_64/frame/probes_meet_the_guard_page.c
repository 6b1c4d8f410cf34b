// Each function's frame reaches past a guard page, into memory that is mapped. Only a probe can notice.
// RUN: %compare %s --clang=-fstack-clash-protection
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { page = 4096 };
static sigjmp_buf stopped;
static volatile int dynamic_size = 20 * page;

static void stop(int number) { siglongjmp(stopped, number); }
#define TOUCH(array) __asm__ volatile("movb $1, (%0)" : : "r"(array) : "memory")

static void unrolled(void) { char array[3 * page]; TOUCH(array); }
static void looped(void) { char array[40 * page]; TOUCH(array); }
static void aligned(void) { _Alignas(256) char array[10 * page]; TOUCH(array); }
static void dynamic(void) { char array[dynamic_size]; TOUCH(array); }

static int is_stopped(void (*function)(void), char* memory, int size) {
  static ucontext_t outer, inner;
  getcontext(&inner);
  inner.uc_stack = (stack_t){.ss_sp = memory, .ss_size = size};
  inner.uc_link = &outer;
  makecontext(&inner, function, 0);
  if (sigsetjmp(stopped, 1)) return 1;
  return swapcontext(&outer, &inner);
}

int main(void) {
  static char signal_stack[1 << 16];
  sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, 0);
  sigaction(SIGSEGV, &(struct sigaction){.sa_handler = stop, .sa_flags = SA_ONSTACK}, 0);
  char* memory = mmap(0, 128 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + 62 * page, page, PROT_NONE);
  void (*const functions[])(void) = {unrolled, looped, aligned, dynamic};
  for (int i = 0; i < 4; ++i)
    printf("%d %d\n", is_stopped(functions[i], memory, 64 * page), is_stopped(functions[i], memory, 128 * page));
}
