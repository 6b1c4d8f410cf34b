// System calls that wait for descriptors or for a word in memory.

#include "handlers.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <time.h>

long do_poll(const long* a) { return kernel_result(poll((struct pollfd*)a[0], a[1], a[2])); }

// The host would round each set up to 64 bits, and write past the guest's.
static long select_from(const long* a, struct timespec* timeout, const void* mask) {
  enum { MOST_DESCRIPTORS = 1 << 16 };
  if (a[0] < 0 || a[0] > MOST_DESCRIPTORS) return -EINVAL;
  const size_t size = (a[0] + 31) / 32 * 4;
  u64 sets[3][size / 8 + 1];
  memset(sets, 0, sizeof sets);
  for (u32 i = 0; i < 3; ++i) {
    if (a[i + 1] && !can_write((void*)a[i + 1], size)) return -EFAULT;
    if (a[i + 1]) memcpy(sets[i], (void*)a[i + 1], size);
  }
  const long result = KERNEL(SYS_pselect6, a[0], sets[0], sets[1], sets[2], timeout, mask);
  for (u32 i = 0; i < 3 && !is_error(result); ++i)
    if (a[i + 1]) memcpy((void*)a[i + 1], sets[i], size);
  return result;
}

long do_select(const long* a) {
  enum { MILLION = 1000000 };
  long* const given = (long*)a[4];
  if (!given) return select_from(a, NULL, NULL);
  struct timespec timeout = {given[0] + given[1] / MILLION, given[1] % MILLION * 1000};
  const long result = select_from(a, &timeout, NULL);
  given[0] = timeout.tv_sec;
  given[1] = timeout.tv_nsec / 1000;
  return result;
}

long do_pselect6(const long* a) {
  const u32* given = (const u32*)a[5];
  if (given && !can_read(given, 8)) return -EFAULT;
  const long mask[] = {given ? (long)host_or_null(given[0]) : 0, given ? given[1] : 0};
  return select_from(a, (struct timespec*)a[4], mask);
}

// On x86-64 an event has no padding.
typedef struct {
  u32 events;
  u64 data;
} GuestEvent;

long do_epoll_ctl(const long* a) {
  const GuestEvent* given = (const GuestEvent*)a[3];
  struct epoll_event event = {0};
  if (a[1] != EPOLL_CTL_DEL) {
    if (!can_read(given, sizeof *given)) return -EFAULT;
    event = (struct epoll_event){given->events, {.u64 = given->data}};
  }
  return KERNEL(SYS_epoll_ctl, a[0], a[1], a[2], &event);
}

long do_epoll_pwait(const long* a) {
  struct epoll_event events[256];
  const long most = a[2] < (long)COUNT(events) ? a[2] : (long)COUNT(events);
  if (most > 0 && !can_write((void*)a[1], most * sizeof(GuestEvent))) return -EFAULT;
  const long count = KERNEL(SYS_epoll_pwait, a[0], events, most, a[3], a[4], a[5]);
  for (long i = 0; i < count; ++i) ((GuestEvent*)a[1])[i] = (GuestEvent){events[i].events, events[i].data.u64};
  return count;
}

// The fourth argument is a time for the operations that wait, and a number for the rest.
static long use_futex(const long* a, bool is_wide) {
  const int operation = a[1] & FUTEX_CMD_MASK;
  const bool waits = operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET || operation == FUTEX_LOCK_PI ||
                     operation == FUTEX_WAIT_REQUEUE_PI;
  if (!waits || !a[3]) return KERNEL(SYS_futex, a[0], a[1], a[2], a[3], a[4], a[5]);
  const i32* given = host(a[3]);
  if (!can_read(given, 8 << is_wide)) return -EFAULT;
  const struct timespec timeout = {is_wide ? *(const i64*)given : given[0], given[1 << is_wide]};
  return KERNEL(SYS_futex, a[0], a[1], a[2], &timeout, a[4], a[5]);
}

long do_futex(const long* a) { return use_futex(a, false); }
long do_futex_time64(const long* a) { return use_futex(a, true); }
