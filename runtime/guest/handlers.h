// The system calls that need more than their arguments converted. The table in system_calls.c says what those are.
#pragma once

#include "guest.h"

// Like the kernel, all give an error as its negative number.
static inline long kernel_result(long result) { return result == -1 ? -errno : result; }
#define KERNEL(...) kernel_result(syscall(__VA_ARGS__))

static inline long copy_out(long to, const void* from, size_t size) {
  if (!can_write((void*)to, size)) return -EFAULT;
  memcpy((void*)to, from, size);
  return 0;
}

typedef long Handler(const long* a);

// memory.c
Handler do_brk, do_mmap2, do_mprotect, do_mremap, do_munmap;

// files.c
Handler do_dup2, do_fcntl, do_fstat64, do_fstatat64, do_fstatfs64, do_getdents64, do_ioctl, do_llseek, do_lseek,
    do_fstatfs, do_openat, do_rmdir, do_statfs, do_statfs64, do_utimes;
long host_open_flags(u32 flags);

// waiting.c
Handler do_epoll_ctl, do_epoll_pwait, do_futex, do_futex_time64, do_poll, do_pselect6, do_select;

// sockets.c
Handler do_getsockopt, do_recvmsg, do_sendmsg, do_setsockopt;
// Gives the host's `struct iovec`s, which last until the next call, or null with `errno` set.
struct iovec* host_vectors(u32 address, u32 count);

// processes.c
Handler do_clone, do_execve, do_fork, do_getrlimit, do_prctl, do_set_tls, do_get_tls, do_setrlimit, do_sysinfo,
    do_uname;

// signals.c
Handler do_rt_sigaction, do_rt_sigqueueinfo, do_rt_sigtimedwait, do_sigaltstack, do_timer_create, do_waitid;
