// System calls on files, whose flags, offsets or structures differ between ARM and the host.

#include "handlers.h"

#include <fcntl.h>
#include <net/if.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/time.h>

// ---- Opening

// The rest are the same everywhere. A 64-bit kernel always sets its own O_LARGEFILE.
enum { GUEST_LARGE_FILE = 0400000, MOVED_FLAGS = 0740000 };
static const struct {
  u32 guest, host;
} open_flags[] = {{040000, O_DIRECTORY}, {0100000, O_NOFOLLOW}, {0200000, O_DIRECT}};

long host_open_flags(u32 flags) {
  long result = flags & ~MOVED_FLAGS;
  for (u32 i = 0; i < COUNT(open_flags); ++i)
    if (flags & open_flags[i].guest) result |= open_flags[i].host;
  return result;
}

static long guest_open_flags(long flags) {
  long result = (flags & ~MOVED_FLAGS) | GUEST_LARGE_FILE;
  for (u32 i = 0; i < COUNT(open_flags); ++i)
    if (flags & open_flags[i].host) result |= open_flags[i].guest;
  return result;
}

// Wherever the dynamic linker first looks for a library that was translated, it finds it.
long do_openat(const long* a) {
  const Image* caller = image_at(caller_address);
  const char* path = (const char*)a[1];
  const bool is_linker = caller && caller->role == INTERPRETER && a[2] == (O_RDONLY | O_CLOEXEC) && can_read(path, 1);
  const int library = is_linker ? open_library(path) : -1;
  return library >= 0 ? library : KERNEL(SYS_openat, a[0], a[1], a[2], a[3]);
}

long do_dup2(const long* a) { return kernel_result(dup2(a[0], a[1])); }
long do_rmdir(const long* a) { return kernel_result(rmdir((const char*)a[0])); }
long do_utimes(const long* a) { return kernel_result(utimes((const char*)a[0], (const struct timeval*)a[1])); }

// ---- Positions

// A position in a directory may be a hash of 64 bits, on which a 32-bit `readdir` gives up. So the guest sees an index.
enum { FIRST_COOKIE = 1 << 30 };
static struct {
  i64* positions;
  u32 count, capacity;
} cookies;

static i64 guest_position(i64 position) {
  if (position >= 0 && position < FIRST_COOKIE) return position;
  if (cookies.count == cookies.capacity) {
    cookies.capacity = 2 * cookies.capacity + 512;
    if (!(cookies.positions = reallocarray(cookies.positions, cookies.capacity, sizeof(i64)))) stop("out of memory");
  }
  cookies.positions[cookies.count] = position;
  return FIRST_COOKIE + cookies.count++;
}

long do_getdents64(const long* a) {
  struct __attribute__((packed)) Entry {
    u64 inode;
    i64 next;
    u16 size;
  };
  const long size = KERNEL(SYS_getdents64, a[0], a[1], a[2]);
  for (long at = 0; at < size;) {
    struct Entry* entry = (struct Entry*)(a[1] + at);
    entry->next = guest_position(entry->next);
    at += entry->size;
  }
  return size;
}

static long seek(int descriptor, i64 offset, int whence) {
  struct stat status;
  const bool is_cookie = whence == SEEK_SET && (u64)offset - FIRST_COOKIE < cookies.count &&
                         fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode);
  return KERNEL(SYS_lseek, descriptor, is_cookie ? cookies.positions[offset - FIRST_COOKIE] : offset, whence);
}

long do_lseek(const long* a) {
  const long position = seek(a[0], a[1], a[2]);
  return position > INT32_MAX ? -EOVERFLOW : position;
}

long do_llseek(const long* a) {
  const long position = seek(a[0], (u64)a[1] << 32 | a[2], a[4]);
  return is_error(position) ? position : copy_out(a[3], &position, sizeof position);
}

// ---- Status

static long write_status(int result, const struct stat* from, long to) {
  if (result != 0) return -errno;
  const struct {
    u64 device;
    u32 unused, short_inode, mode, links, user, group;
    u64 special_device, more_unused, size;
    u32 block_size;
    u64 blocks;
    u32 times[6];
    u64 inode;
  } status = {from->st_dev,
              0,
              from->st_ino,
              from->st_mode,
              from->st_nlink,
              from->st_uid,
              from->st_gid,
              from->st_rdev,
              0,
              from->st_size,
              from->st_blksize,
              from->st_blocks,
              {from->st_atim.tv_sec, from->st_atim.tv_nsec, from->st_mtim.tv_sec, from->st_mtim.tv_nsec,
               from->st_ctim.tv_sec, from->st_ctim.tv_nsec},
              from->st_ino};
  return copy_out(to, &status, sizeof status);
}

long do_fstat64(const long* a) {
  struct stat status;
  return write_status(fstat(a[0], &status), &status, a[1]);
}

long do_fstatat64(const long* a) {
  struct stat status;
  return write_status(syscall(SYS_newfstatat, a[0], a[1], &status, a[3]), &status, a[2]);
}

// The two forms differ in the width of their five counts.
static long write_file_system(int result, const struct statfs* from, bool is_wide, long to) {
  if (result != 0) return -errno;
  const u64 counts[] = {from->f_blocks, from->f_bfree, from->f_bavail, from->f_files, from->f_ffree};
  u32 words[21] = {from->f_type, from->f_bsize};
  u32* next = words + 2;
  for (u32 i = 0; i < COUNT(counts); ++i) {
    *next++ = counts[i];
    if (is_wide) *next++ = counts[i] >> 32;
    if (!is_wide && counts[i] > UINT32_MAX && counts[i] != UINT64_MAX) return -EOVERFLOW;
  }
  const u32 rest[9] = {from->f_fsid.__val[0], from->f_fsid.__val[1], from->f_namelen, from->f_frsize, from->f_flags};
  memcpy(next, rest, sizeof rest);
  return copy_out(to, words, (next - words) * sizeof *words + sizeof rest);
}

long do_statfs(const long* a) {
  struct statfs status;
  return write_file_system(statfs((const char*)a[0], &status), &status, false, a[1]);
}

long do_fstatfs(const long* a) {
  struct statfs status;
  return write_file_system(fstatfs(a[0], &status), &status, false, a[1]);
}

long do_statfs64(const long* a) {
  struct statfs status;
  return write_file_system(statfs((const char*)a[0], &status), &status, true, a[2]);
}

long do_fstatfs64(const long* a) {
  struct statfs status;
  return write_file_system(fstatfs(a[0], &status), &status, true, a[2]);
}

// ---- Control

static long lock_with_short_offsets(int descriptor, int command, u32 address) {
  struct {
    short type, whence;
    i32 start, length, process;
  }* original = host(address);
  if (!(command == F_GETLK ? can_write : can_read)(original, sizeof *original)) return -EFAULT;
  struct flock lock = {original->type, original->whence, original->start, original->length, original->process};
  const long result = KERNEL(SYS_fcntl, descriptor, command, &lock);
  if (result == 0 && command == F_GETLK)
    *original = (__typeof__(*original)){lock.l_type, lock.l_whence, lock.l_start, lock.l_len, lock.l_pid};
  return result;
}

long do_fcntl(const long* a) {
  enum { GET_LOCK64 = 12, SET_LOCK64, WAIT_FOR_LOCK64 };
  switch (a[1]) {
    case F_GETFL: {
      const long flags = KERNEL(SYS_fcntl, a[0], F_GETFL);
      return is_error(flags) ? flags : guest_open_flags(flags);
    }
    case F_SETFL: return KERNEL(SYS_fcntl, a[0], F_SETFL, host_open_flags(a[2]));
    case F_GETLK:
    case F_SETLK:
    case F_SETLKW: return lock_with_short_offsets(a[0], a[1], a[2]);
    case GET_LOCK64:
    case SET_LOCK64:
    case WAIT_FOR_LOCK64: return KERNEL(SYS_fcntl, a[0], a[1] - GET_LOCK64 + F_GETLK, host(a[2]));
    case F_OFD_GETLK:
    case F_OFD_SETLK:
    case F_OFD_SETLKW:
    case F_GETOWN_EX:
    case F_SETOWN_EX: return KERNEL(SYS_fcntl, a[0], a[1], host(a[2]));
    default: return KERNEL(SYS_fcntl, a[0], a[1], (long)(i32)a[2]);
  }
}

// The host's `ifreq` is longer, for the sake of a member that none of these requests uses.
static long ask_interface(const long* a) {
  enum { GUEST_SIZE = 32 };
  struct ifreq request = {0};
  if (!can_write(host(a[2]), GUEST_SIZE)) return -EFAULT;
  memcpy(&request, host(a[2]), GUEST_SIZE);
  const long result = KERNEL(SYS_ioctl, a[0], a[1], &request);
  memcpy(host(a[2]), &request, GUEST_SIZE);
  return result;
}

// A terminal's structures have no longs. Nor, in practice, has that of a request which spells out the size that the
// host expects. Of any other the layout is unknown.
long do_ioctl(const long* a) {
  switch (a[1]) {
    case TCSBRK:
    case TCSBRKP:
    case TCXONC:
    case TCFLSH:
    case TIOCSCTTY:
    case TIOCGPTPEER: return KERNEL(SYS_ioctl, a[0], a[1], a[2]);
    case SIOCGIFNAME:
    case SIOCGIFFLAGS:
    case SIOCGIFADDR:
    case SIOCGIFDSTADDR:
    case SIOCGIFBRDADDR:
    case SIOCGIFNETMASK:
    case SIOCGIFMETRIC:
    case SIOCGIFMTU:
    case SIOCGIFHWADDR:
    case SIOCGIFINDEX:
    case SIOCGIFTXQLEN: return ask_interface(a);
    default:
      return _IOC_TYPE(a[1]) == 'T' || _IOC_SIZE(a[1]) ? KERNEL(SYS_ioctl, a[0], a[1], host_or_null(a[2])) : -ENOTTY;
  }
}
