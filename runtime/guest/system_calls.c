// Turns the system calls of Linux's ARM EABI into the host's.
//
// Most are a row of the table, which names the host's call and says how to make each of its arguments. Old calls
// become their `at` forms, since AArch64 has no others.

#include "handlers.h"

#include <fcntl.h>
#include <stdio.h>

// The letters of `arguments`. Those of the first group take one register each.
//   i  int          u  unsigned          p  pointer, to data that has the same layout      o  the flags of `open`
//   t  const timespec or timeval, of two longs      T  the same, written      m  the same, read and written
//   d  two of them, const      D  two of them, or a `tms`, written      R  an rusage, written
//   w  const timespec of 64 bits      W  the same, read and written      x  two of them, const
//   l  a long, read and written      v  iovecs, counted by the next register
//   q  64 bits, in an even register and the next      Q  the same in any two
//   c  AT_FDCWD      0  zero      8  the size of a signal set      n  AT_SYMLINK_NOFOLLOW      k  the flags of `creat`
typedef struct {
  long number;
  const char* arguments;
  Handler* handler;
  bool never_restarts;  // After a signal's handler.
} Row;

static long succeed(const long* a) { return (void)a, 0; }
// The C library has another way.
static long decline(const long* a) { return (void)a, -ENOSYS; }

#define CALL(name, arguments) {SYS_##name, arguments, NULL, false}
#define WAIT(name, arguments) {SYS_##name, arguments, NULL, true}
#define OWN(name, arguments) {0, arguments, do_##name, false}
#define OWN_WAIT(name, arguments) {0, arguments, do_##name, true}
#define DECLINED {0, "", decline, false}

// clang-format off
static const Row rows[] = {
    // Files
    [3] = CALL(read, "ipu"),                [4] = CALL(write, "ipu"),               [6] = CALL(close, "i"),
    [5] = OWN(openat, "cpou"),              [322] = OWN(openat, "ipou"),            [8] = OWN(openat, "cpku"),
    [145] = CALL(readv, "ivu"),             [146] = CALL(writev, "ivu"),            [436] = CALL(close_range, "uuu"),
    [180] = CALL(pread64, "ipuq"),          [181] = CALL(pwrite64, "ipuq"),
    [361] = CALL(preadv, "ivuQ0"),          [362] = CALL(pwritev, "ivuQ0"),
    [392] = CALL(preadv2, "ivuQ0i"),        [393] = CALL(pwritev2, "ivuQ0i"),
    [19] = OWN(lseek, "iii"),               [140] = OWN(llseek, "iuupi"),           [217] = OWN(getdents64, "ipu"),
    [41] = CALL(dup, "i"),                  [63] = OWN(dup2, "ii"),                 [358] = CALL(dup3, "iio"),
    [42] = CALL(pipe2, "p0"),               [359] = CALL(pipe2, "po"),              [143] = CALL(flock, "ii"),
    [54] = OWN(ioctl, "iuu"),               [55] = OWN(fcntl, "iiu"),               [221] = OWN(fcntl, "iiu"),
    [92] = CALL(truncate, "pi"),            [93] = CALL(ftruncate, "ii"),           [352] = CALL(fallocate, "iiqq"),
    [193] = CALL(truncate, "pq"),           [194] = CALL(ftruncate, "iq"),          [225] = CALL(readahead, "iqu"),
    [36] = CALL(sync, ""),                  [118] = CALL(fsync, "i"),               [148] = CALL(fdatasync, "i"),
    [373] = CALL(syncfs, "i"),              [270] = {0, "", succeed, false},        [385] = CALL(memfd_create, "pu"),
    [187] = CALL(sendfile, "iilu"),         [239] = CALL(sendfile, "iipu"),         [342] = CALL(tee, "iiuu"),
    [340] = CALL(splice, "ipipuu"),         [391] = CALL(copy_file_range, "ipipuu"),

    // Names and attributes
    [195] = OWN(fstatat64, "cpp0"),         [196] = OWN(fstatat64, "cppn"),         [197] = OWN(fstat64, "ip"),
    [327] = OWN(fstatat64, "ippi"),         [397] = CALL(statx, "ipiup"),           [437] = DECLINED,
    [266] = OWN(statfs64, "pup"),           [267] = OWN(fstatfs64, "iup"),
    [99] = OWN(statfs, "pp"),               [100] = OWN(fstatfs, "ip"),
    [9] = CALL(linkat, "cpcp0"),            [330] = CALL(linkat, "ipipi"),
    [10] = CALL(unlinkat, "cp0"),           [328] = CALL(unlinkat, "ipi"),          [40] = OWN(rmdir, "p"),
    [38] = CALL(renameat, "cpcp"),          [329] = CALL(renameat, "ipip"),         [382] = CALL(renameat2, "ipipu"),
    [39] = CALL(mkdirat, "cpu"),            [323] = CALL(mkdirat, "ipu"),
    [14] = CALL(mknodat, "cpuu"),           [324] = CALL(mknodat, "ipuu"),
    [83] = CALL(symlinkat, "pcp"),          [331] = CALL(symlinkat, "pip"),
    [85] = CALL(readlinkat, "cppi"),        [332] = CALL(readlinkat, "ippi"),
    [33] = CALL(faccessat, "cpi"),          [334] = CALL(faccessat, "ipi"),         [439] = CALL(faccessat2, "ipii"),
    [15] = CALL(fchmodat, "cpu"),           [333] = CALL(fchmodat, "ipu"),          [94] = CALL(fchmod, "iu"),
    [212] = CALL(fchownat, "cpuu0"),        [198] = CALL(fchownat, "cpuun"),        [325] = CALL(fchownat, "ipuui"),
    [207] = CALL(fchown, "iuu"),            [60] = CALL(umask, "u"),
    [269] = OWN(utimes, "pd"),              [348] = CALL(utimensat, "ipdi"),        [412] = CALL(utimensat, "ipxi"),
    [12] = CALL(chdir, "p"),                [133] = CALL(fchdir, "i"),              [183] = CALL(getcwd, "pu"),
    [61] = CALL(chroot, "p"),               [21] = CALL(mount, "pppup"),            [52] = CALL(umount2, "pi"),
    [226] = CALL(setxattr, "pppui"),        [227] = CALL(lsetxattr, "pppui"),       [228] = CALL(fsetxattr, "ippui"),
    [229] = CALL(getxattr, "pppu"),         [230] = CALL(lgetxattr, "pppu"),        [231] = CALL(fgetxattr, "ippu"),
    [232] = CALL(listxattr, "ppu"),         [233] = CALL(llistxattr, "ppu"),        [234] = CALL(flistxattr, "ipu"),
    [235] = CALL(removexattr, "pp"),        [236] = CALL(lremovexattr, "pp"),       [237] = CALL(fremovexattr, "ip"),
    [316] = CALL(inotify_init1, "0"),       [360] = CALL(inotify_init1, "i"),
    [317] = CALL(inotify_add_watch, "ipu"), [318] = CALL(inotify_rm_watch, "ii"),

    // Memory
    [45] = OWN(brk, "u"),                   [192] = OWN(mmap2, "uuiiiu"),           [91] = OWN(munmap, "uu"),
    [125] = OWN(mprotect, "uui"),           [163] = OWN(mremap, "uuuuu"),           [220] = CALL(madvise, "pui"),
    [144] = CALL(msync, "pui"),             [219] = CALL(mincore, "pup"),
    [150] = CALL(mlock, "pu"),              [151] = CALL(munlock, "pu"),

    // Processes
    [1] = CALL(exit_group, "i"),            [248] = CALL(exit_group, "i"),          [11] = OWN(execve, "ppp"),
    [2] = OWN(fork, ""),                    [190] = OWN(fork, ""),                  [120] = OWN(clone, "uupup"),
    [435] = DECLINED,                       [398] = DECLINED,                       [338] = DECLINED,
    [114] = CALL(wait4, "ipiR"),            [280] = OWN(waitid, "iipiR"),           [256] = CALL(gettid, ""),
    [20] = CALL(getpid, ""),                [64] = CALL(getppid, ""),               [224] = CALL(gettid, ""),
    [57] = CALL(setpgid, "ii"),             [132] = CALL(getpgid, "i"),             [65] = CALL(getpgid, "0"),
    [66] = CALL(setsid, ""),                [147] = CALL(getsid, "i"),              [172] = OWN(prctl, "iuuuu"),
    [191] = OWN(getrlimit, "ip"),           [75] = OWN(setrlimit, "ip"),            [369] = CALL(prlimit64, "iipp"),
    [77] = CALL(getrusage, "iR"),           [43] = CALL(times, "D"),                [136] = CALL(personality, "u"),
    [96] = CALL(getpriority, "ii"),         [97] = CALL(setpriority, "iii"),        [158] = CALL(sched_yield, ""),
    [154] = CALL(sched_setparam, "ip"),     [156] = CALL(sched_setscheduler, "iip"),
    [155] = CALL(sched_getparam, "ip"),     [157] = CALL(sched_getscheduler, "i"),
    [159] = CALL(sched_get_priority_max, "i"),    [160] = CALL(sched_get_priority_min, "i"),
    [241] = CALL(sched_setaffinity, "iup"), [242] = CALL(sched_getaffinity, "iup"), [345] = CALL(getcpu, "pp0"),
    [314] = CALL(ioprio_set, "iii"),        [315] = CALL(ioprio_get, "ii"),         [434] = CALL(pidfd_open, "iu"),
    [122] = OWN(uname, "p"),                [116] = OWN(sysinfo, "p"),              [384] = CALL(getrandom, "puu"),

    // Users
    [199] = CALL(getuid, ""),               [201] = CALL(geteuid, ""),              [213] = CALL(setuid, "u"),
    [200] = CALL(getgid, ""),               [202] = CALL(getegid, ""),              [214] = CALL(setgid, "u"),
    [203] = CALL(setreuid, "uu"),           [208] = CALL(setresuid, "uuu"),         [209] = CALL(getresuid, "ppp"),
    [204] = CALL(setregid, "uu"),           [210] = CALL(setresgid, "uuu"),         [211] = CALL(getresgid, "ppp"),
    [215] = CALL(setfsuid, "u"),            [216] = CALL(setfsgid, "u"),
    [205] = CALL(getgroups, "ip"),          [206] = CALL(setgroups, "ip"),
    [184] = CALL(capget, "pp"),             [185] = CALL(capset, "pp"),

    // Signals
    [174] = OWN(rt_sigaction, "ippu"),      [175] = CALL(rt_sigprocmask, "ippu"),   [176] = CALL(rt_sigpending, "pu"),
    [179] = WAIT(rt_sigsuspend, "pu"),      [29] = WAIT(ppoll, "00008"),            [186] = OWN(sigaltstack, "pp"),
    [37] = CALL(kill, "ii"),                [238] = CALL(tkill, "ii"),              [268] = CALL(tgkill, "iii"),
    [177] = OWN_WAIT(rt_sigtimedwait, "pptu"),    [421] = OWN_WAIT(rt_sigtimedwait, "ppwu"),
    [178] = OWN(rt_sigqueueinfo, "iip"),    [355] = CALL(signalfd4, "ipui"),

    // Time
    [78] = CALL(gettimeofday, "Tp"),        [162] = WAIT(nanosleep, "tm"),
    [263] = CALL(clock_gettime, "iT"),      [403] = CALL(clock_gettime, "ip"),
    [264] = CALL(clock_getres, "iT"),       [406] = CALL(clock_getres, "ip"),
    [265] = WAIT(clock_nanosleep, "iitm"),  [407] = WAIT(clock_nanosleep, "iiwp"),
    [104] = CALL(setitimer, "idD"),         [105] = CALL(getitimer, "iD"),
    [257] = OWN(timer_create, "ipp"),       [260] = CALL(timer_getoverrun, "i"),    [261] = CALL(timer_delete, "i"),
    [258] = CALL(timer_settime, "iidD"),    [409] = CALL(timer_settime, "iixp"),
    [259] = CALL(timer_gettime, "iD"),      [408] = CALL(timer_gettime, "ip"),      [350] = CALL(timerfd_create, "ii"),
    [353] = CALL(timerfd_settime, "iidD"),  [411] = CALL(timerfd_settime, "iixp"),
    [354] = CALL(timerfd_gettime, "iD"),    [410] = CALL(timerfd_gettime, "ip"),

    // Waiting
    [168] = OWN_WAIT(poll, "pui"),          [336] = WAIT(ppoll, "pumpu"),           [414] = WAIT(ppoll, "puWpu"),
    [142] = OWN_WAIT(select, "ipppm"),      [335] = OWN_WAIT(pselect6, "ipppmp"),   [413] = OWN_WAIT(pselect6, "ipppWp"),
    [250] = CALL(epoll_create1, "0"),       [357] = CALL(epoll_create1, "i"),       [251] = OWN(epoll_ctl, "iiip"),
    [252] = OWN_WAIT(epoll_pwait, "ipii08"),      [346] = OWN_WAIT(epoll_pwait, "ipiipu"),
    [240] = OWN(futex, "piuupu"),           [422] = OWN(futex_time64, "piuupu"),
    [351] = CALL(eventfd2, "u0"),           [356] = CALL(eventfd2, "ui"),

    // Sockets
    [281] = CALL(socket, "iii"),            [288] = CALL(socketpair, "iiip"),       [293] = CALL(shutdown, "ii"),
    [282] = CALL(bind, "ipu"),              [283] = CALL(connect, "ipu"),           [284] = CALL(listen, "ii"),
    [285] = CALL(accept4, "ipp0"),          [366] = CALL(accept4, "ippi"),
    [286] = CALL(getsockname, "ipp"),       [287] = CALL(getpeername, "ipp"),
    [289] = CALL(sendto, "ipui00"),         [290] = CALL(sendto, "ipuipu"),         [296] = OWN(sendmsg, "ipi"),
    [291] = CALL(recvfrom, "ipui00"),       [292] = CALL(recvfrom, "ipuipp"),       [297] = OWN(recvmsg, "ipi"),
    [294] = OWN(setsockopt, "iiipu"),       [295] = OWN(getsockopt, "iiipp"),       [374] = DECLINED,
};

// ARM's own, from PRIVATE_BASE on. The first is `cacheflush`.
enum { PRIVATE_BASE = 0xf0000 };
static const Row private_rows[] = {[2] = {0, "", succeed, false}, [5] = OWN(set_tls, "u"), [6] = OWN(get_tls, "")};
// clang-format on

// A structure of longs, in the host's form for the length of the call.
typedef struct {
  i32* original;
  u32 count;
  u32 stride;  // In the guest's words: 2 where each is 64 bits wide, but the kernel ignores the upper half of every
               // other.
  bool is_written;
  long values[18];
} Longs;

static bool start_longs(Longs* longs, char letter, u32 address) {
  longs->original = host(address);
  longs->count = letter == 'l' ? 1 : letter == 'R' ? 18 : strchr("dDx", letter) ? 4 : 2;
  longs->stride = strchr("wWx", letter) ? 2 : 1;
  longs->is_written = strchr("TmDRWl", letter);
  if (!(longs->is_written ? can_write : can_read)(longs->original, 4 * longs->count * longs->stride)) return false;
  for (u32 i = 0; i < longs->count; ++i) {
    longs->values[i] = longs->original[i * longs->stride];
    if (longs->stride == 2 && i % 2 == 0) memcpy(&longs->values[i], &longs->original[2 * i], sizeof(long));
  }
  return true;
}

// What the kernel has left alone goes back as it came.
static void finish_longs(const Longs* longs) {
  for (u32 i = 0; i < longs->count && longs->is_written; ++i)
    memcpy(&longs->original[i * longs->stride], &longs->values[i], 4 * longs->stride);
}

static long make_call(const Row* row) {
  const u32* next = STATE.r;
  long a[6] = {0};
  Longs longs[2];
  u32 longs_count = 0;
  for (u32 i = 0; row->arguments[i]; ++i) {
    const char letter = row->arguments[i];
    switch (letter) {
      case 'c': a[i] = AT_FDCWD; break;
      case '0':
      case '8': a[i] = letter - '0'; break;
      case 'n': a[i] = AT_SYMLINK_NOFOLLOW; break;
      case 'k': a[i] = O_CREAT | O_WRONLY | O_TRUNC; break;
      case 'i': a[i] = (i32)*next++; break;
      case 'u': a[i] = *next++; break;
      case 'o': a[i] = host_open_flags(*next++); break;
      case 'p': a[i] = (long)host_or_null(*next++); break;
      case 'v':
        if (!(a[i] = (long)host_vectors(next[0], next[1]))) return -errno;
        ++next;
        break;
      case 'q':
      case 'Q':
        next += letter == 'q' && (next - STATE.r) % 2;
        a[i] = (u64)next[1] << 32 | next[0];
        next += 2;
        break;
      default:
        if (*next && !start_longs(&longs[longs_count], letter, *next)) return -EFAULT;
        if (*next++) a[i] = (long)longs[longs_count++].values;
    }
  }
  const long result = row->handler ? row->handler(a) : KERNEL(row->number, a[0], a[1], a[2], a[3], a[4], a[5]);
  for (u32 i = 0; i < longs_count; ++i) finish_longs(&longs[i]);
  return result;
}

static const Row* find_row(u32 number) {
  const Row* row = number < COUNT(rows)                          ? &rows[number]
                   : number - PRIVATE_BASE < COUNT(private_rows) ? &private_rows[number - PRIVATE_BASE]
                                                                 : NULL;
  return row && row->arguments ? row : NULL;
}

static long refuse_call(u32 number) {
  static u32 last_refused = ~0U;
  if (number != last_refused)
    fprintf(stderr, "%s: system call %u is not supported, at %#x\n", program_invocation_short_name, number,
            caller_address);
  last_refused = number;
  return -ENOSYS;
}

u32 caller_address;

// Gives the address at which the guest goes on.
u32 lathe_guest_system_call(u32 resume) {
  const Row* row = find_row(STATE.r[7]);
  for (;;) {
    const u32 went_to = deliver_signals(resume);
    if (went_to != resume) return went_to;
    caller_address = resume;
    const long result = row ? make_call(row) : refuse_call(STATE.r[7]);
    if (result == -EINTR && !row->never_restarts && signals_restart_calls()) continue;
    STATE.r[0] = result;
    return deliver_signals(resume);
  }
}
