// Does the kernel's part in starting a program, and hands the dynamic linker the libraries that were translated.
//
// The executable holds a copy of each file. They were checked when they were translated.

#include "guest.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

// A Cortex-A15's: half, thumb, fastmult, vfp, edsp, neon, vfpv3, tls, vfpv4, idiva, idivt and vfpd32.
enum { CAPABILITIES = 0xfb0d6 };

static const Elf32_Ehdr* header_of(const Image* image) { return (const Elf32_Ehdr*)image->file; }

static Elf32_Phdr segment_of(const Image* image, u32 index) {
  Elf32_Phdr segment;
  memcpy(&segment, image->file + header_of(image)->e_phoff + index * sizeof segment, sizeof segment);
  return segment;
}

static void map_zeros(u32 address, u32 size) {
  const long result = map_memory(address, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  if (is_error(result)) stop("cannot map %u bytes at %#x: %s", size, address, strerror(-result));
}

// Segments may share a page, so each step is done for all of them before the next. Gives the program headers' address.
static u32 load_image(const Image* image) {
  enum { MAP, FILL, PROTECT };
  const Elf32_Ehdr* header = header_of(image);
  u32 headers = 0;
  for (u32 step = MAP; step <= PROTECT; ++step) {
    for (u32 i = 0; i < header->e_phnum; ++i) {
      const Elf32_Phdr segment = segment_of(image, i);
      if (segment.p_type != PT_LOAD || segment.p_memsz == 0) continue;
      const u32 address = segment.p_vaddr + image->bias, lead = address % PAGE;
      // A mapping would show what comes before it in its first page, and the headers may be there.
      const u32 shown = i == 0 && lead <= segment.p_offset ? lead : 0;
      if (step == MAP) map_zeros(address - lead, lead + segment.p_memsz);
      if (step == FILL) memcpy(host(address - shown), image->file + segment.p_offset - shown, shown + segment.p_filesz);
      if (step == PROTECT)
        protect_memory(address - lead, lead + segment.p_memsz, PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0));
      if (!headers) headers = address - segment.p_offset + header->e_phoff;
    }
  }
  return headers;
}

static u32 push(const void* bytes, size_t size) {
  STATE.r[SP] -= size;
  memcpy(host(STATE.r[SP]), bytes, size);
  return STATE.r[SP];
}

static u32 push_string(const char* text) { return push(text, strlen(text) + 1); }

static u32 count_strings(char** strings) {
  u32 count = 0;
  while (strings[count]) ++count;
  return count;
}

// The arguments are limited to a quarter of the host's stack, or else to 6 MiB, so they fit.
static void map_stack(void) {
  const rlim_t least = 8 << 20, most = 128 << 20;
  struct rlimit limit = {0};
  getrlimit(RLIMIT_STACK, &limit);
  const u32 size = whole_pages(limit.rlim_cur < least ? least : limit.rlim_cur > most ? most : limit.rlim_cur);
  map_zeros(STACK_END - size, size);
  STATE.r[SP] = STACK_END - 8;
}

static void map_helper_page(void) {
  enum { HELPER_COUNT = 5 };
  map_zeros(HELPER_PAGE, PAGE);
  *(u32*)host(HELPER_PAGE + PAGE - 4) = HELPER_COUNT;
  protect_memory(HELPER_PAGE, PAGE, PROT_READ);
}

void load_program(char** arguments, char** environment) {
  const Image* program = image_with_role(PROGRAM);
  const Image* interpreter = image_with_role(INTERPRETER);
  const u32 headers = load_image(program);
  if (interpreter) load_image(interpreter);
  start_heap(program->end);
  map_helper_page();
  map_stack();

  const u32 argument_count = count_strings(arguments), variable_count = count_strings(environment);
  const u32 word_count = 1 + argument_count + 1 + variable_count + 1;
  u32* const words = calloc(word_count, sizeof *words);
  if (!words) stop("out of memory");
  const u32 path = push_string((const char*)getauxval(AT_EXECFN));
  words[0] = argument_count;
  for (u32 i = variable_count; i-- > 0;) words[argument_count + 2 + i] = push_string(environment[i]);
  for (u32 i = argument_count; i-- > 0;) words[1 + i] = push_string(arguments[i]);
  const u32 platform = push_string("v7l");
  const u32 random = push((const void*)getauxval(AT_RANDOM), 16);
  const u32 entry = header_of(program)->e_entry + program->bias;
  const u32 auxiliary[][2] = {
      {AT_HWCAP, CAPABILITIES},
      {AT_PAGESZ, PAGE},
      {AT_CLKTCK, getauxval(AT_CLKTCK)},
      {AT_PHDR, headers},
      {AT_PHENT, sizeof(Elf32_Phdr)},
      {AT_PHNUM, header_of(program)->e_phnum},
      {AT_BASE, interpreter ? interpreter->bias : 0},
      {AT_FLAGS, 0},
      {AT_ENTRY, entry},
      {AT_UID, getauxval(AT_UID)},
      {AT_EUID, getauxval(AT_EUID)},
      {AT_GID, getauxval(AT_GID)},
      {AT_EGID, getauxval(AT_EGID)},
      {AT_SECURE, getauxval(AT_SECURE)},
      {AT_RANDOM, random},
      {AT_HWCAP2, 0},
      {AT_EXECFN, path},
      {AT_PLATFORM, platform},
      {AT_NULL, 0},
  };
  STATE.r[SP] -= (STATE.r[SP] - sizeof auxiliary - word_count * sizeof *words) % 16;
  push(auxiliary, sizeof auxiliary);
  push(words, word_count * sizeof *words);
  free(words);
  STATE.r[PC] = interpreter ? header_of(interpreter)->e_entry + interpreter->bias : entry;
}

// ---- Libraries

// The one that was opened last. The dynamic linker maps each before it opens another.
static struct {
  const Image* image;
  int descriptor;
  ino_t inode;
} opened;

// With a larger alignment the linker would choose the address itself, from a mapping that names no file.
static bool write_library(int descriptor, const Image* image) {
  if (write(descriptor, image->file, image->file_size) != image->file_size) return false;
  for (u32 i = 0; i < header_of(image)->e_phnum; ++i) {
    Elf32_Phdr segment = segment_of(image, i);
    if (segment.p_type == PT_LOAD) segment.p_align = PAGE;
    if (pwrite(descriptor, &segment, sizeof segment, header_of(image)->e_phoff + i * sizeof segment) < 0) return false;
  }
  return lseek(descriptor, 0, SEEK_SET) == 0;
}

int open_library(const char* path) {
  for (const Image* image = images; image < images_end; ++image) {
    if (image->role != LIBRARY || strcmp(image->name, basename(path)) != 0) continue;
    const int descriptor = memfd_create(image->name, MFD_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || !write_library(descriptor, image) || fstat(descriptor, &status) != 0)
      stop("cannot make a copy of %s: %s", image->name, strerror(errno));
    opened.image = image;
    opened.descriptor = descriptor;
    opened.inode = status.st_ino;
    return descriptor;
  }
  return -1;
}

u32 library_address(int descriptor) {
  struct stat status;
  const bool is_library = opened.image && descriptor == opened.descriptor && fstat(descriptor, &status) == 0 &&
                          status.st_ino == opened.inode;
  return is_library ? opened.image->start & -PAGE : 0;
}
