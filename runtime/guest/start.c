// Starts the guest, and reports why it had to stop.

#include "guest.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

State lathe_guest_state;

enum { STOPPED = 125 };

void stop(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s: ", program_invocation_short_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(STOPPED);
}

void die_of(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  signal(number, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  _exit(STOPPED);
}

// The reasons are those of `Stop`.
void lathe_guest_trap(u32 reason, u32 address) {
  static const struct {
    const char* text;
    int signal;
  } reasons[] = {
      {"an undefined instruction", SIGILL},
      {"a breakpoint", SIGTRAP},
      {"an instruction that could not be translated", SIGILL},
      {"an instruction that a user's program may not run", SIGILL},
      {"an index beyond the end of a jump table", SIGILL},
  };
  const Image* image = image_at(address);
  fprintf(stderr, "%s: %s, at %#x in %s\n", program_invocation_short_name, reasons[reason].text, address - image->bias,
          image->name);
  die_of(reasons[reason].signal);
}

// If no host frame has taken up a return address, as after `swapcontext`, the code from there on becomes a function.
static void run_guest(void) {
  for (const Image* image; lathe_guest_run(), image = image_at(STATE.r[PC]);) add_function(image, STATE.r[PC]);
  const u32 address = STATE.r[PC];
  if (can_read(host(address), 1))
    stop("a jump to %#x, which is in no translated file; a library for dlopen needs --library", address);
  fprintf(stderr, "%s: a jump to %#x, where there is no memory\n", program_invocation_short_name, address);
  die_of(SIGSEGV);
}

// A host frame may be many times the size of the guest's, and it is the guest's stack that should overflow first.
static void run_on_large_stack(void) {
  const size_t size = (size_t)1 << 30;
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack.ss_size = size;
  context.uc_stack.ss_sp =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (context.uc_stack.ss_sp == MAP_FAILED) return run_guest();
  mprotect(context.uc_stack.ss_sp, PAGE, PROT_NONE);
  makecontext(&context, run_guest, 0);
  setcontext(&context);
}

int main(int count, char** arguments) {
  (void)count;
  reserve_memory(images[0].memory_base);
  load_program(arguments, environ);
  run_on_large_stack();
}
