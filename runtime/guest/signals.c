// Signals. The guest's mask is the host's, and so are its default and ignored actions.
//
// Only at a system call are the guest's registers all known. So the host's handler just queues a signal, and the
// guest's runs at the next system call, or at the end of the one that was interrupted. That is in time for `raise`,
// `kill`, `wait`, `pause` and every other call that waits. A program that computes on and on instead is stopped.

#include "handlers.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

enum { SIGNAL_COUNT = 64, PATIENCE_SECONDS = 3 };
// No code is there, so a handler that returns to it comes back to the runtime.
#define HANDLER_RETURN (HELPER_PAGE + 0x500)

typedef struct __attribute__((packed)) {
  u32 handler, flags, restorer;
  u64 mask;
} Action;

typedef struct {
  i32 number, error, code;
  u32 fields[29];
} GuestInfo;

typedef struct {
  u32 start, flags, size;
} GuestStack;

typedef struct {
  GuestInfo info;
  u32 flags, link;
  GuestStack stack;
  u32 trap, error, old_mask, r[16], status, fault_address;
  u64 mask;
  u32 unused[158];
} Frame;

typedef struct {
  siginfo_t info;
  bool was_awaited;  // It came through the mask of a call like `sigsuspend`, and is blocked again by now.
} Arrival;

static Action actions[SIGNAL_COUNT + 1];
static GuestStack alternate = {.flags = SS_DISABLE};
static Arrival queue[128];
static volatile sig_atomic_t queued;

static u64 bit_of(int number) { return (u64)1 << (number - 1); }

// The C library's own would hide two of the signals.
static u64 set_mask(u64 mask) {
  u64 old;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask);
  return old;
}

static bool is_fault(const siginfo_t* info) {
  const u64 faults = bit_of(SIGSEGV) | bit_of(SIGBUS) | bit_of(SIGILL) | bit_of(SIGFPE) | bit_of(SIGTRAP);
  return bit_of(info->si_signo) & faults && info->si_code > 0;
}

static GuestInfo guest_info(const siginfo_t* from) {
  GuestInfo info = {from->si_signo, from->si_errno, from->si_code, {from->si_pid, from->si_uid, from->si_status}};
  if (is_fault(from)) info.fields[0] = guest(from->si_addr);
  if (from->si_signo == SIGCHLD && from->si_code > 0) info.fields[3] = from->si_utime, info.fields[4] = from->si_stime;
  return info;
}

// ---- The limit on waiting

static int watchdog = -1;

// It sends the same signal again, since only those that the guest handles come here.
static void start_watchdog(int number) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number, .sigev_value.sival_ptr = &watchdog};
  if (watchdog >= 0 || syscall(SYS_timer_create, CLOCK_PROCESS_CPUTIME_ID, &event, &watchdog) != 0) return;
  syscall(SYS_timer_settime, watchdog, 0, &(struct itimerspec){.it_value.tv_sec = PATIENCE_SECONDS}, NULL);
}

static void stop_watchdog(void) {
  if (watchdog >= 0) syscall(SYS_timer_delete, watchdog);
  watchdog = -1;
}

void forget_signals(void) {
  queued = 0;
  watchdog = -1;
}

// ---- Delivery

static bool is_on_alternate_stack(void) { return STATE.r[SP] - alternate.start <= alternate.size; }
static void install(int number);

// `mask` is the one to come back to. Gives whether the handler returned; if not, the pc is where it went.
static bool run_handler(const siginfo_t* info, u64* mask) {
  const int number = info->si_signo;
  const Action action = actions[number];
  if (action.handler <= (uintptr_t)SIG_IGN) return true;
  if (action.flags & SA_RESETHAND) actions[number].handler = 0, install(number);

  const State interrupted = STATE;
  const u32 float_control = lathe_guest_read_float_control();
  if (action.flags & SA_ONSTACK && alternate.size && !is_on_alternate_stack())
    STATE.r[SP] = alternate.start + alternate.size;
  STATE.r[SP] = (STATE.r[SP] - sizeof(Frame)) & ~7U;
  Frame* frame = host(STATE.r[SP]);
  if (!can_write(frame, sizeof *frame)) die_of(SIGSEGV);
  *frame = (Frame){.info = guest_info(info), .stack = alternate, .mask = *mask};
  memcpy(frame->r, interrupted.r, sizeof frame->r);
  STATE.r[0] = number;
  STATE.r[1] = guest(&frame->info);
  STATE.r[2] = guest(&frame->flags);
  STATE.r[LR] = HANDLER_RETURN;
  STATE.r[PC] = action.handler;
  set_mask(*mask | action.mask | (action.flags & SA_NODEFER ? 0 : bit_of(number)));
  lathe_guest_run();
  if (STATE.r[PC] != HANDLER_RETURN) return false;
  set_mask(~(u64)0);
  *mask = frame->mask;
  STATE = interrupted;
  lathe_guest_write_float_control(float_control);
  return true;
}

u32 deliver_signals(u32 resume) {
  if (!queued) return resume;
  u64 mask = set_mask(~(u64)0);
  stop_watchdog();
  for (int i = 0; i < queued;) {
    const Arrival arrival = queue[i++];
    if (mask & bit_of(arrival.info.si_signo) && !arrival.was_awaited) continue;
    memmove(&queue[i - 1], &queue[i], (queued - i) * sizeof *queue);
    --queued;
    STATE.r[PC] = resume;
    if (!run_handler(&arrival.info, &mask)) return STATE.r[PC];
    i = 0;
  }
  set_mask(mask);
  return resume;
}

bool signals_restart_calls(void) {
  for (int i = 0; i < queued; ++i)
    if (!(actions[queue[i].info.si_signo].flags & SA_RESTART)) return false;
  return queued;
}

// The handler can report the fault and end the program, but the code that faulted cannot go on or be unwound.
static void handle_fault(const siginfo_t* info, u64 mask) {
  enum { STACK_SIZE = 1 << 20 };
  const long stack = map_memory(0, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  STATE.r[SP] = stack + STACK_SIZE;
  if (is_error(stack) || !run_handler(info, &mask) || actions[info->si_signo].handler)
    fprintf(stderr, "%s: going on after a fault (%s, at the address %#x) is not supported\n",
            program_invocation_short_name, strsignal(info->si_signo), guest(info->si_addr));
  die_of(info->si_signo);
}

static void catch_signal(int number, siginfo_t* info, void* context) {
  const int saved_error = errno;
  u64 mask;
  memcpy(&mask, &((ucontext_t*)context)->uc_sigmask, sizeof mask);
  if (is_fault(info)) handle_fault(info, mask);
  if (info->si_code == SI_TIMER && info->si_ptr == &watchdog)
    stop("asynchronous signals are not supported: a handler (%s) has waited %d seconds for a system call",
         strsignal(number), PATIENCE_SECONDS);
  for (int i = 0; i < queued && number < __SIGRTMIN; ++i)
    if (queue[i].info.si_signo == number) return;
  if (queued == COUNT(queue)) stop("too many signals are waiting for a system call");
  queue[queued] = (Arrival){*info, mask & bit_of(number)};
  ++queued;
  // These two are news that can wait.
  if (number != SIGCHLD && number != SIGWINCH) start_watchdog(number);
  errno = saved_error;
}

// ---- System calls

static void install(int number) {
  struct sigaction action = {.sa_flags = actions[number].flags & (SA_NOCLDSTOP | SA_NOCLDWAIT)};
  if (actions[number].handler <= (uintptr_t)SIG_IGN) {
    action.sa_handler = actions[number].handler ? SIG_IGN : SIG_DFL;
  } else {
    action.sa_sigaction = catch_signal;
    action.sa_flags |= SA_SIGINFO;
    sigfillset(&action.sa_mask);
  }
  sigaction(number, &action, NULL);
}

long do_rt_sigaction(const long* a) {
  const int number = a[0];
  const Action* given = (const Action*)a[1];
  if (number < 1 || number > SIGNAL_COUNT || a[3] != 8 || (given && (number == SIGKILL || number == SIGSTOP)))
    return -EINVAL;
  if (given && !can_read(given, sizeof *given)) return -EFAULT;
  Action old = actions[number];
  struct sigaction inherited;
  if (!old.handler && sigaction(number, NULL, &inherited) == 0) old.handler = inherited.sa_handler == SIG_IGN;
  if (given) actions[number] = *given, install(number);
  return a[2] ? copy_out(a[2], &old, sizeof old) : 0;
}

long do_sigaltstack(const long* a) {
  const GuestStack* given = (const GuestStack*)a[0];
  GuestStack old = alternate;
  if (old.size && is_on_alternate_stack()) old.flags = SS_ONSTACK;
  if (given && !can_read(given, sizeof *given)) return -EFAULT;
  if (given && old.flags == SS_ONSTACK) return -EPERM;
  if (given) alternate = given->flags & SS_DISABLE ? (GuestStack){.flags = SS_DISABLE} : *given;
  return a[1] ? copy_out(a[1], &old, sizeof old) : 0;
}

static long give_info(long result, const siginfo_t* from, long to) {
  if (is_error(result) || !to) return result;
  const GuestInfo info = guest_info(from);
  return copy_out(to, &info, sizeof info) == 0 ? result : -EFAULT;
}

long do_rt_sigtimedwait(const long* a) {
  siginfo_t info = {0};
  return give_info(KERNEL(SYS_rt_sigtimedwait, a[0], &info, a[2], a[3]), &info, a[1]);
}

long do_waitid(const long* a) {
  siginfo_t info = {0};
  return give_info(KERNEL(SYS_waitid, a[0], a[1], &info, a[3], a[4]), &info, a[2]);
}

long do_rt_sigqueueinfo(const long* a) {
  const GuestInfo* given = (const GuestInfo*)a[2];
  if (!can_read(given, sizeof *given)) return -EFAULT;
  siginfo_t info = {.si_signo = given->number, .si_errno = given->error, .si_code = given->code};
  info.si_pid = given->fields[0];
  info.si_uid = given->fields[1];
  info.si_int = given->fields[2];
  return KERNEL(SYS_rt_sigqueueinfo, a[0], a[1], &info);
}

long do_timer_create(const long* a) {
  const i32* given = (const i32*)a[1];
  if (!given) return KERNEL(SYS_timer_create, a[0], NULL, a[2]);
  if (!can_read(given, 16)) return -EFAULT;
  struct sigevent event = {.sigev_value.sival_int = given[0], .sigev_signo = given[1], .sigev_notify = given[2]};
  event._sigev_un._tid = given[3];
  return KERNEL(SYS_timer_create, a[0], &event, a[2]);
}
