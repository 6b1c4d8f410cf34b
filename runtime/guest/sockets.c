// Messages and socket options, whose structures hold pointers and longs.

#include "handlers.h"

#include <limits.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>

struct iovec* host_vectors(u32 address, u32 count) {
  static struct iovec vectors[IOV_MAX];
  const u32* words = host(address);
  if (count > IOV_MAX || (count && !can_read(words, 8 * count))) {
    errno = count > IOV_MAX ? EINVAL : EFAULT;
    return NULL;
  }
  for (u32 i = 0; i < count; ++i) vectors[i] = (struct iovec){host_or_null(words[2 * i]), words[2 * i + 1]};
  return vectors;
}

typedef struct {
  u32 name, name_size, vectors, vector_count, control, control_size, flags;
} GuestMessage;

// Its data follows, and then padding to a word.
typedef struct {
  u32 size;
  i32 level, type;
} GuestControl;

typedef struct {
  struct msghdr header;
  _Alignas(struct cmsghdr) char control[8192];
} HostMessage;

static long start_message(const GuestMessage* from, HostMessage* to) {
  if (!can_read(from, sizeof *from) || (from->control_size && !can_read(host(from->control), from->control_size)))
    return -EFAULT;
  if (from->control_size > sizeof to->control / 2) return -ENOBUFS;
  to->header = (struct msghdr){.msg_name = host_or_null(from->name),
                               .msg_namelen = from->name_size,
                               .msg_iov = host_vectors(from->vectors, from->vector_count),
                               .msg_iovlen = from->vector_count,
                               .msg_control = to->control};
  return to->header.msg_iov ? 0 : -errno;
}

long do_sendmsg(const long* a) {
  const GuestMessage* given = (const GuestMessage*)a[1];
  HostMessage message;
  const long error = start_message(given, &message);
  if (error) return error;
  for (u32 at = 0; at + sizeof(GuestControl) <= given->control_size;) {
    const GuestControl* from = host(given->control + at);
    if (from->size < sizeof *from || from->size > given->control_size - at) return -EINVAL;
    const u32 size = from->size - sizeof *from;
    struct cmsghdr* to = (struct cmsghdr*)(message.control + message.header.msg_controllen);
    *to = (struct cmsghdr){CMSG_LEN(size), from->level, from->type};
    memcpy(CMSG_DATA(to), from + 1, size);
    message.header.msg_controllen += CMSG_SPACE(size);
    at += (from->size + 3) & ~3U;
  }
  return KERNEL(SYS_sendmsg, a[0], &message.header, a[2]);
}

long do_recvmsg(const long* a) {
  GuestMessage* given = (GuestMessage*)a[1];
  HostMessage message;
  const long error = start_message(given, &message);
  if (error) return error;
  message.header.msg_controllen = 2 * given->control_size;
  const long result = KERNEL(SYS_recvmsg, a[0], &message.header, a[2]);
  if (is_error(result)) return result;
  given->name_size = message.header.msg_namelen;
  given->flags = message.header.msg_flags;
  u32 at = 0;
  for (struct cmsghdr* from = CMSG_FIRSTHDR(&message.header); from; from = CMSG_NXTHDR(&message.header, from)) {
    const u32 size = sizeof(GuestControl) + from->cmsg_len - CMSG_LEN(0);
    if (at + size > given->control_size) {
      given->flags |= MSG_CTRUNC;
      break;
    }
    GuestControl* to = host(given->control + at);
    *to = (GuestControl){size, from->cmsg_level, from->cmsg_type};
    memcpy(to + 1, CMSG_DATA(from), size - sizeof *to);
    at += (size + 3) & ~3U;
  }
  if (at < given->control_size) given->control_size = at;
  return result;
}

static bool is_timeout(const long* a) { return a[1] == SOL_SOCKET && (a[2] == SO_RCVTIMEO || a[2] == SO_SNDTIMEO); }

long do_setsockopt(const long* a) {
  if (!is_timeout(a)) return KERNEL(SYS_setsockopt, a[0], a[1], a[2], a[3], a[4]);
  const i32* given = (const i32*)a[3];
  if (a[4] < 8) return -EINVAL;
  if (!can_read(given, 8)) return -EFAULT;
  const struct timeval timeout = {given[0], given[1]};
  return KERNEL(SYS_setsockopt, a[0], a[1], a[2], &timeout, sizeof timeout);
}

long do_getsockopt(const long* a) {
  if (!is_timeout(a)) return KERNEL(SYS_getsockopt, a[0], a[1], a[2], a[3], a[4]);
  struct timeval timeout;
  socklen_t size = sizeof timeout;
  u32* room = (u32*)a[4];
  if (!can_write(room, sizeof *room)) return -EFAULT;
  if (getsockopt(a[0], a[1], a[2], &timeout, &size) != 0) return -errno;
  const i32 words[] = {timeout.tv_sec, timeout.tv_usec};
  if (*room > sizeof words) *room = sizeof words;
  return copy_out(a[3], words, *room);
}
