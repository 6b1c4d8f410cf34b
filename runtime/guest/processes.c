// System calls that start processes and programs, or that describe the process and the machine.

#include "handlers.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

// ---- Processes

// It serves for `vfork` too, whose child would otherwise return through the host frames that its parent still needs.
long do_fork(const long* a) {
  (void)a;
  const long child = kernel_result(fork());
  if (child == 0) forget_signals();
  return child;
}

long do_clone(const long* a) {
  const long flags = a[0];
  const long known =
      CLONE_VM | CLONE_VFORK | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID;
  if (flags & CLONE_VM && !(flags & CLONE_VFORK)) stop("threads are not supported, and the program has started one");
  if ((flags & ~known) != SIGCHLD) stop("clone with the flags %#lx is not supported", flags);
  const long child = do_fork(a);
  const i32 id = child == 0 ? getpid() : child;
  if (child > 0 && flags & CLONE_PARENT_SETTID) copy_out(a[2], &id, sizeof id);
  if (child != 0) return child;
  if (a[1]) STATE.r[SP] = a[1];
  if (flags & CLONE_SETTLS) STATE.thread_pointer = a[3];
  if (flags & CLONE_CHILD_SETTID) copy_out(a[4], &id, sizeof id);
  return 0;
}

// Null, with `errno` set, if it cannot.
static char** host_strings(const u32* list) {
  u32 count = 0;
  for (; list; ++count) {
    if (!can_read(list + count, sizeof *list)) return errno = EFAULT, NULL;
    if (!list[count]) break;
  }
  char** strings = calloc(count + 1, sizeof *strings);
  for (u32 i = 0; strings && i < count; ++i) strings[i] = host(list[i]);
  return strings;
}

static bool is_original_program(const char* path) {
  const Image* program = image_with_role(PROGRAM);
  struct stat status;
  if (stat(path, &status) != 0 || status.st_size != program->file_size || access(path, X_OK) != 0) return false;
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  void* bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (bytes == MAP_FAILED) return false;
  const bool is_same = memcmp(bytes, program->file, status.st_size) == 0;
  munmap(bytes, status.st_size);
  return is_same;
}

// A program that runs its own original gets this translation again.
long do_execve(const long* a) {
  const char* path = (const char*)a[0];
  char** arguments = host_strings((const u32*)a[1]);
  char** environment = arguments ? host_strings((const u32*)a[2]) : NULL;
  const long result =
      environment ? KERNEL(SYS_execve, is_original_program(path) ? "/proc/self/exe" : path, arguments, environment)
                  : -errno;
  free(arguments);
  free(environment);
  return result;
}

// ---- The process

long do_set_tls(const long* a) { return STATE.thread_pointer = a[0], 0; }
long do_get_tls(const long* a) { return (void)a, STATE.thread_pointer; }

long do_prctl(const long* a) {
  switch (a[0]) {
    case PR_SET_NAME:
    case PR_GET_NAME:
    case PR_GET_PDEATHSIG:
    case PR_GET_CHILD_SUBREAPER: return KERNEL(SYS_prctl, a[0], host(a[1]), 0, 0, 0);
    case PR_SET_PDEATHSIG:
    case PR_GET_DUMPABLE:
    case PR_SET_DUMPABLE:
    case PR_GET_KEEPCAPS:
    case PR_SET_KEEPCAPS:
    case PR_CAPBSET_READ:
    case PR_CAPBSET_DROP:
    case PR_CAP_AMBIENT:
    case PR_SET_CHILD_SUBREAPER:
    case PR_GET_NO_NEW_PRIVS:
    case PR_SET_NO_NEW_PRIVS: return KERNEL(SYS_prctl, a[0], a[1], a[2], a[3], a[4]);
    default: return -EINVAL;
  }
}

static u32 guest_limit(rlim_t limit) { return limit > UINT32_MAX ? UINT32_MAX : limit; }
static rlim_t host_limit(u32 limit) { return limit == UINT32_MAX ? RLIM_INFINITY : limit; }

long do_getrlimit(const long* a) {
  struct rlimit limit;
  if (getrlimit(a[0], &limit) != 0) return -errno;
  const u32 words[] = {guest_limit(limit.rlim_cur), guest_limit(limit.rlim_max)};
  return copy_out(a[1], words, sizeof words);
}

long do_setrlimit(const long* a) {
  const u32* words = (const u32*)a[1];
  if (!can_read(words, 8)) return -EFAULT;
  return kernel_result(setrlimit(a[0], &(struct rlimit){host_limit(words[0]), host_limit(words[1])}));
}

// ---- The machine

long do_uname(const long* a) {
  struct utsname names;
  uname(&names);
  strncpy(names.machine, "armv7l", sizeof names.machine);
  return copy_out(a[0], &names, sizeof names);
}

// Memory is counted in pages, so that it fits.
long do_sysinfo(const long* a) {
  struct sysinfo from;
  sysinfo(&from);
  const u64 amounts[] = {from.totalram, from.freeram, from.sharedram, from.bufferram, from.totalswap, from.freeswap};
  u32 words[16] = {from.uptime, from.loads[0], from.loads[1], from.loads[2], [10] = from.procs, [13] = PAGE};
  for (u32 i = 0; i < COUNT(amounts); ++i) words[4 + i] = amounts[i] * from.mem_unit / PAGE;
  return copy_out(a[0], words, sizeof words);
}
