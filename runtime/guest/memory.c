// The guest's address space: the host's lowest 4 GiB, of which a table says what each page is.
//
// All of it stays mapped, without access where the guest has nothing, so that the host never puts anything there.

#include "handlers.h"

#include <sys/mman.h>

enum { PAGE_COUNT = 1 << 20, IN_USE = 8, SPARE_FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE };
// Linux keeps this much free of mappings, by default.
#define HOST_LOWEST 0x10000U

uintptr_t memory_base;
static u8 pages[PAGE_COUNT];  // IN_USE and the protection.
static u32 heap_start, heap_end;

void reserve_memory(u32 base) {
  if (getpagesize() != PAGE) stop("the host's pages have %d bytes, and an ARM program's have %d", getpagesize(), PAGE);
  memory_base = base;
  void* const start = (void*)(uintptr_t)HOST_LOWEST;
  if (mmap(start, ((size_t)1 << 32) + base, PROT_NONE, SPARE_FLAGS | MAP_FIXED_NOREPLACE, -1, 0) != start)
    stop("cannot reserve the lowest 4 GiB of addresses: %s", strerror(errno));
}

static bool is_range(u32 address, u64 size) {
  return address % PAGE == 0 && address >= LOWEST_ADDRESS && (uintptr_t)host(address) >= HOST_LOWEST &&
         address + size <= HELPER_PAGE + PAGE;
}

static bool all_pages(u32 address, u64 size, u8 mask, u8 wanted) {
  if (address + size > (u64)PAGE_COUNT * PAGE) return false;
  for (u32 page = address / PAGE; page < whole_pages(address + size) / PAGE; ++page)
    if ((pages[page] & mask) != wanted) return false;
  return true;
}

static bool is_free(u32 address, u64 size) { return is_range(address, size) && all_pages(address, size, IN_USE, 0); }
bool can_read(const void* pointer, size_t size) { return all_pages(guest(pointer), size, PROT_READ, PROT_READ); }
bool can_write(const void* pointer, size_t size) { return all_pages(guest(pointer), size, PROT_WRITE, PROT_WRITE); }

static void mark(u32 address, u64 size, u8 what) { memset(pages + address / PAGE, what, size / PAGE); }

// Guest code is only ever read.
static int host_protection(int protection) {
  return protection & (PROT_READ | PROT_WRITE | PROT_EXEC) ? (protection & PROT_WRITE) | PROT_READ : PROT_NONE;
}

// The highest free run, or 0.
static u32 find_room(u64 size) {
  const u32 count = size / PAGE, lowest = HOST_LOWEST / PAGE;
  for (u32 end = MAPPINGS_END / PAGE;;) {
    const u8* last = memrchr(pages + lowest, 0, end - lowest);
    if (!last || (end = last + 1 - pages) - lowest < count) return 0;
    u32 start = end;
    while (start > end - count && !pages[start - 1]) --start;
    if (start == end - count) return start * PAGE;
    end = start;
  }
}

static void release(u32 address, u64 size) {
  mmap(host(address), size, PROT_NONE, SPARE_FLAGS | MAP_FIXED, -1, 0);
  mark(address, size, 0);
}

long map_memory(u32 address, u32 bytes, int protection, int flags, int descriptor, i64 offset) {
  const u64 size = whole_pages(bytes);
  if (size == 0) return -EINVAL;
  if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
    if (!is_range(address, size)) return address % PAGE ? -EINVAL : -ENOMEM;
    if (flags & MAP_FIXED_NOREPLACE && !is_free(address, size)) return -EEXIST;
  } else if (!is_free(address &= -PAGE, size) && !(address = find_room(size))) {
    return -ENOMEM;
  }
  flags = (flags & ~(MAP_FIXED_NOREPLACE | MAP_GROWSDOWN)) | MAP_FIXED;
  if (mmap(host(address), size, host_protection(protection), flags, descriptor, offset) == MAP_FAILED) return -errno;
  mark(address, size, IN_USE | host_protection(protection));
  return address;
}

long protect_memory(u32 address, u32 bytes, int protection) {
  const u64 size = whole_pages(bytes);
  if (address % PAGE) return -EINVAL;
  if (!all_pages(address, size, IN_USE, IN_USE)) return -ENOMEM;
  if (mprotect(host(address), size, host_protection(protection)) != 0) return -errno;
  mark(address, size, IN_USE | host_protection(protection));
  return 0;
}

void start_heap(u32 address) { heap_start = heap_end = whole_pages(address); }

long do_brk(const long* a) {
  const u32 wanted = a[0];
  const u64 from = whole_pages(heap_end), to = whole_pages(wanted);
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  if (wanted < heap_start || wanted > MAPPINGS_END) return heap_end;
  if (to > from && is_error(map_memory(from, to - from, PROT_READ | PROT_WRITE, flags, -1, 0))) return heap_end;
  if (to < from) release(to, from - to);
  return heap_end = wanted;
}

// A library must go where its code was translated for.
long do_mmap2(const long* a) {
  const bool may_be_library = a[0] == 0 && a[5] == 0 && a[2] & PROT_READ && !(a[3] & MAP_ANONYMOUS);
  return map_memory(may_be_library ? library_address(a[4]) : a[0], a[1], a[2], a[3], a[4], a[5] * PAGE);
}

long do_munmap(const long* a) {
  if (a[1] == 0 || !is_range(a[0], whole_pages(a[1]))) return -EINVAL;
  release(a[0], whole_pages(a[1]));
  return 0;
}

long do_mprotect(const long* a) { return protect_memory(a[0], a[1], a[2]); }

long do_mremap(const long* a) {
  const u32 from = a[0], flags = a[3];
  const u64 old_size = whole_pages(a[1]), size = whole_pages(a[2]);
  if (!is_range(from, old_size) || !size || !old_size || flags & ~(MREMAP_MAYMOVE | MREMAP_FIXED)) return -EINVAL;
  if (!all_pages(from, old_size, IN_USE, IN_USE)) return -EFAULT;
  const u8 what = pages[from / PAGE];
  if (!(flags & MREMAP_FIXED) && size <= old_size) {
    if (size < old_size) release(from + size, old_size - size);
    return from;
  }
  if (!(flags & MREMAP_FIXED) && is_free(from + old_size, size - old_size)) {
    munmap(host(from + old_size), size - old_size);
    if (mremap(host(from), old_size, size, 0) != MAP_FAILED) {
      mark(from, size, what);
      return from;
    }
    release(from + old_size, size - old_size);
  }
  const u32 to = flags & MREMAP_FIXED ? a[4] : find_room(size);
  if (!(flags & MREMAP_MAYMOVE) || !is_range(to, size)) return -ENOMEM;
  if (mremap(host(from), old_size, size, MREMAP_MAYMOVE | MREMAP_FIXED, host(to)) == MAP_FAILED) return -errno;
  release(from, old_size);
  mark(to, size, what);
  return to;
}
