// Keeps the FPSCR's rounding mode, flushing and cumulative exceptions in the host's own control register.

#include "guest.h"

#if defined(__aarch64__)

// The FPCR and the FPSR are the two halves of the FPSCR.
enum { CONTROL_BITS = 0x07c00000, STATUS_BITS = 0x0800009f };

u32 lathe_guest_read_float_control(void) {
  u64 control, status;
  __asm__ volatile("mrs %0, fpcr\nmrs %1, fpsr" : "=r"(control), "=r"(status));
  return (control & CONTROL_BITS) | (status & STATUS_BITS);
}

void lathe_guest_write_float_control(u32 bits) {
  __asm__ volatile("msr fpcr, %0\nmsr fpsr, %1" : : "r"((u64)(bits & CONTROL_BITS)), "r"((u64)(bits & STATUS_BITS)));
}

#else

enum { ROUNDING_SHIFT = 22, FLUSHES = 1 << 24, EXCEPTIONS = 0x1f };
enum { SSE_MASKED = 0x1f80, SSE_ROUNDING_SHIFT = 13, SSE_FLUSHES = 0x8040 };

static u32 written_control;

// SSE has the same exceptions in the same order, but with "denormal" in the second place.
u32 lathe_guest_read_float_control(void) {
  const u32 status = __builtin_ia32_stmxcsr();
  return written_control | (status & 1) | (status >> 1 & (EXCEPTIONS - 1));
}

void lathe_guest_write_float_control(u32 bits) {
  static const u32 roundings[] = {0, 2, 1, 3};
  written_control = bits & ~EXCEPTIONS;
  __builtin_ia32_ldmxcsr(SSE_MASKED | roundings[bits >> ROUNDING_SHIFT & 3] << SSE_ROUNDING_SHIFT |
                         (bits & FLUSHES ? SSE_FLUSHES : 0) | (bits & 1) | (bits & (EXCEPTIONS - 1)) << 1);
}

#endif
