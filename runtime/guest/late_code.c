// Gets code that was not found ahead of time from the Lathe that translated the program, if that is still there.
//
// Lathe is given the file and the address, and answers with an object. That is put among the runtime's own data, so
// that its short relocations reach.

#include "guest.h"

#include <elf.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>

// ---- Linking

static _Alignas(PAGE) u8 late_memory[96 << 20];
static size_t late_memory_used;

extern char miss_function[] __asm__("lathe_guest_miss"), stray_function[] __asm__("lathe_guest_stray");

static uintptr_t find_import(const char* name) {
#define IMPORT(symbol)            \
  {                               \
    #symbol, (const void*)&symbol \
  }
  static const struct {
    const char* name;
    const void* address;
  } imports[] = {
      {"lathe_guest_miss", miss_function},
      {"lathe_guest_stray", stray_function},
      IMPORT(lathe_guest_jump_cache),
      IMPORT(lathe_guest_state),
      IMPORT(lathe_guest_system_call),
      IMPORT(lathe_guest_trap),
      IMPORT(lathe_guest_read_float_control),
      IMPORT(lathe_guest_write_float_control),
      IMPORT(fma),
      IMPORT(fmaf),
  };
  for (u32 i = 0; i < COUNT(imports); ++i)
    if (strcmp(imports[i].name, name) == 0) return (uintptr_t)imports[i].address;
  return 0;
}

// The two hosts' numbers do not collide.
static bool relocate(u32 type, u8* field, uintptr_t target) {
  const i64 distance = target - (uintptr_t)field, pages = (target >> 12) - ((uintptr_t)field >> 12);
  u32 word;
  memcpy(&word, field, sizeof word);
  switch (type) {
    case R_X86_64_64:
    case R_AARCH64_ABS64: memcpy(field, &target, sizeof target); return true;
    case R_X86_64_PC32:
    case R_X86_64_PLT32:
    case R_AARCH64_PREL32: word = distance; break;
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: word |= distance >> 2 & 0x3ffffff; break;
    case R_AARCH64_ADR_PREL_PG_HI21: word |= (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5; break;
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: word |= target % PAGE << 10; break;
    case R_AARCH64_LDST16_ABS_LO12_NC: word |= target % PAGE << 9; break;
    case R_AARCH64_LDST32_ABS_LO12_NC: word |= target % PAGE << 8; break;
    case R_AARCH64_LDST64_ABS_LO12_NC: word |= target % PAGE << 7; break;
    case R_AARCH64_LDST128_ABS_LO12_NC: word |= target % PAGE << 6; break;
    default: return false;
  }
  memcpy(field, &word, sizeof word);
  return true;
}

static bool apply_relocations(const u8* object, const Elf64_Shdr* sections, const Elf64_Shdr* table) {
  const Elf64_Sym* symbols = (const Elf64_Sym*)(object + sections[table->sh_link].sh_offset);
  const char* names = (const char*)object + sections[sections[table->sh_link].sh_link].sh_offset;
  for (size_t at = 0; at < table->sh_size; at += sizeof(Elf64_Rela)) {
    const Elf64_Rela* each = (const Elf64_Rela*)(object + table->sh_offset + at);
    const Elf64_Sym* symbol = &symbols[ELF64_R_SYM(each->r_info)];
    const uintptr_t address = symbol->st_shndx == SHN_UNDEF ? find_import(names + symbol->st_name)
                                                            : sections[symbol->st_shndx].sh_addr + symbol->st_value;
    u8* field = (u8*)sections[table->sh_info].sh_addr + each->r_offset;
    if (!address || !relocate(ELF64_R_TYPE(each->r_info), field, address + each->r_addend)) return false;
  }
  return true;
}

// Gives the object's record, or null.
static const Image* link_object(u8* object) {
  const Elf64_Ehdr* header = (const Elf64_Ehdr*)object;
  Elf64_Shdr* const sections = (Elf64_Shdr*)(object + header->e_shoff);
  const char* names = (const char*)object + sections[header->e_shstrndx].sh_offset;
  u8* const start = late_memory + late_memory_used;
  const Image* record = NULL;
  for (Elf64_Shdr* section = sections; section < sections + header->e_shnum; ++section) {
    if (!(section->sh_flags & SHF_ALLOC)) continue;
    u8* const place = late_memory + late_memory_used;
    late_memory_used += (section->sh_size + 63) & ~(size_t)63;
    if (late_memory_used > sizeof late_memory - PAGE) return NULL;
    if (section->sh_type != SHT_NOBITS) memcpy(place, object + section->sh_offset, section->sh_size);
    section->sh_addr = (uintptr_t)place;
    if (strcmp(names + section->sh_name, "lathe_guest_images") == 0) record = (const Image*)place;
  }
  for (const Elf64_Shdr* section = sections; section < sections + header->e_shnum; ++section)
    if (section->sh_type == SHT_RELA && !apply_relocations(object, sections, section)) return NULL;
  u8* const end = late_memory + (late_memory_used = whole_pages(late_memory_used));
  __builtin___clear_cache((char*)start, (char*)end);
  return mprotect(start, end - start, PROT_READ | PROT_EXEC) == 0 ? record : NULL;
}

// ---- Asking Lathe

// The guest may have closed its standard descriptors, and then a new one would be among them.
static int scratch_file(void) {
  const int first = memfd_create("lathe", MFD_CLOEXEC);
  const int moved = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(first);
  return moved;
}

static void run_translator(const char* words, char* request, int input, int output) {
  char* arguments[16];
  u32 count = 0;
  for (; *words && count < COUNT(arguments) - 2; words += strlen(words) + 1) arguments[count++] = (char*)words;
  arguments[count++] = request;
  arguments[count] = NULL;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  pid_t child;
  if (posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ) == 0)
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) continue;
  posix_spawn_file_actions_destroy(&actions);
}

const Image* translate_late(const Image* image, u32 address) {
  const char* translator = image_with_role(PROGRAM)->translator;
  const u32 in_file = address - image->bias;
  const int input = scratch_file(), output = scratch_file();
  char request[64];
  snprintf(request, sizeof request, "--patch=%x,%x,%x", address, image->start & -PAGE, image->memory_base);
  if (*translator && !getauxval(AT_SECURE) && pwrite(input, image->file, image->file_size, 0) == image->file_size)
    run_translator(translator, request, input, output);

  const Image* record = NULL;
  const off_t size = lseek(output, 0, SEEK_END);
  u8* object = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, output, 0);
  if (object != MAP_FAILED) {
    if (memcmp(object, ELFMAG, SELFMAG) == 0) record = link_object(object);
    munmap(object, size);
  }
  close(input);
  close(output);
  if (!record)
    stop("no code was translated for %#x in %s; translate again with --entry %s:%#x", in_file, image->name, image->name,
         in_file);
  return record;
}
