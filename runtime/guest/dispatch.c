// Finds the function for a guest address, and stands in for the code that is in no file.

#include "guest.h"

#include <stdlib.h>

enum { CACHE_ENTRIES = 1 << 14 };

// An empty entry has the address 0, so the first one, where 0 would be looked for, starts with another.
_Alignas(16) struct CacheEntry lathe_guest_jump_cache[CACHE_ENTRIES];

__attribute__((constructor)) static void start_cache(void) { lathe_guest_jump_cache[0].address = 2; }

const Image* image_with_role(u32 role) {
  for (const Image* image = images; image < images_end; ++image)
    if (image->role == role) return image;
  return NULL;
}

const Image* image_at(u32 address) {
  for (const Image* image = images; image < images_end; ++image)
    if (address >= image->start && address < image->end) return image;
  return NULL;
}

static const u32* search(const u32* addresses, u32 count, u32 address) {
  const u32* const end = addresses + count;
  for (u32 half; count > 0; count = half) {
    half = count / 2;
    if (addresses[half] < address) addresses += count - half;
  }
  return addresses < end && *addresses == address ? addresses : NULL;
}

typedef struct Addition {
  const Image* image;
  const struct Addition* next;
} Addition;

static const Addition* additions;

void add_function(const Image* image, u32 address) {
  Addition* addition = malloc(sizeof *addition);
  if (!addition) stop("out of memory");
  *addition = (Addition){translate_late(image, address), additions};
  additions = addition;
}

// `found` is the function there. Gives whether either that or a place to resume is known.
static bool look_up(const Image* image, u32 address, void** found) {
  bool is_resumption = false;
  for (const Addition* each = &(Addition){image, additions}; each; each = each->next) {
    const u32* entry = search(each->image->entries, each->image->entry_count, address);
    if (entry) return *found = each->image->functions[entry - each->image->entries], true;
    is_resumption |= search(each->image->resumptions, each->image->resumption_count, address) != NULL;
  }
  return is_resumption;
}

static void report_exchange(bool has_happened) {
  STATE.r[0] = !has_happened;
  STATE.c = STATE.z = has_happened;
}

// The kernel's "Kernel-provided User Helpers".
static bool run_kernel_helper(u32 address) {
  u32* const r = STATE.r;
  switch (address - HELPER_PAGE) {
    case 0xf60:
      report_exchange(__sync_bool_compare_and_swap((u64*)host(r[2]), *(u64*)host(r[0]), *(u64*)host(r[1])));
      break;
    case 0xfa0: __sync_synchronize(); break;
    case 0xfc0: report_exchange(__sync_bool_compare_and_swap((u32*)host(r[2]), r[0], r[1])); break;
    case 0xfe0: r[0] = STATE.thread_pointer; break;
    default: return false;
  }
  r[PC] = r[LR];
  return true;
}

// For a pointer to a nested function GCC writes `ldr ip, chain; ldr pc, function` on the stack.
static bool run_trampoline(u32 address) {
  static const u32 instructions[2][2] = {{0xe59fc000, 0xe59ff000}, {0xc004f8df, 0xf004f8df}};
  const u32* words = host(address & ~1U);
  if (!can_read(words, 16) || memcmp(words, instructions[address & 1], 8) != 0) return false;
  STATE.r[IP] = words[2];
  STATE.r[PC] = words[3];
  return true;
}

// The function at the pc, which it may first move on. Null if the host's frames should unwind.
void* lathe_guest_find(void) {
  for (;;) {
    const u32 address = STATE.r[PC];
    const Image* image = image_at(address);
    if (!image) {
      if (run_kernel_helper(address) || !run_trampoline(address)) return NULL;
      continue;
    }
    void* function = NULL;
    if (!look_up(image, address, &function)) add_function(image, address), look_up(image, address, &function);
    if (function) lathe_guest_jump_cache[address / 2 % CACHE_ENTRIES] = (struct CacheEntry){address, function};
    return function;
  }
}
