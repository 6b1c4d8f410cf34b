// Runs a 64-bit XCOFF program on big-endian PPC64 Linux:  loader PROGRAM [ARGUMENT...]
//
// ELFv1 has AIX's function descriptors and nearly its calling convention, so imports are bound to the GNU C library.
// As on AIX, the text is read-only and the data moves, so a program runs only if its relocations are complete.
// The structures are those of IBM's "XCOFF Object File Format". Every offset and index in them is checked.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PACKED __attribute__((packed))

typedef struct PACKED {
  uint16_t magic, section_count;
  uint32_t time;
  uint64_t symbols;
  uint16_t auxiliary_size, flags;
  uint32_t symbol_count;
} FileHeader;

typedef struct PACKED {
  char unused[80];
  uint64_t entry;  // The address of a descriptor.
} AuxiliaryHeader;

typedef struct PACKED {
  char name[8];
  uint64_t physical_address, address, size, contents, relocations, lines;
  uint32_t relocation_count, line_count, flags, padding;
} SectionHeader;

typedef struct PACKED {
  uint32_t version, symbol_count, relocation_count, import_files_size, import_file_count, strings_size;
  uint64_t import_files, strings, symbols, relocations;
} LoaderHeader;

typedef struct PACKED {
  uint64_t value;
  uint32_t name;
  int16_t section;
  uint8_t type, storage_class;
  uint32_t import_file, parameters;
} LoaderSymbol;

typedef struct PACKED {
  uint64_t address;
  uint8_t length, type;
  int16_t section;
  uint32_t symbol;  // 0, 1 and 2 stand for the text, the data and the zeros.
} LoaderRelocation;

enum { xcoff64_magic = 0x01f7, executable_flag = 2 };
enum { text_type = 0x20, data_type = 0x40, zeros_type = 0x80, thread_types = 0xc00, loader_type = 0x1000 };
enum { weak_symbol = 0x08, exported_symbol = 0x10, descriptor_class = 10, first_symbol = 3 };
enum { positive_relocation = 0, negative_relocation = 1, descriptor_size = 24, failure_status = 127 };

typedef struct {
  const char* start;
  uint64_t size;
} Bytes;

typedef struct {
  uint64_t address, size;  // As linked.
  char* memory;
} Segment;

typedef struct {
  const char* name;
  void (*run)(void);
} Structor;

static const char* program_name;
static Segment text, data;
static Bytes loader_section;

__attribute__((noreturn, format(printf, 1, 2))) static void fail(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "aix loader: %s: ", program_name);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  _exit(failure_status);
}

static bool is_inside(uint64_t offset, uint64_t size, uint64_t whole) {
  return offset <= whole && size <= whole - offset;
}

static const void* part(Bytes whole, uint64_t offset, uint64_t size, const char* what) {
  if (!is_inside(offset, size, whole.size)) fail("%s is out of bounds", what);
  return whole.start + offset;
}

static void* in_segment(Segment segment, uint64_t address, uint64_t size, const char* what) {
  return (void*)part((Bytes){segment.memory, segment.size}, address - segment.address, size, what);
}

static uint64_t displacement(Segment segment) { return (uint64_t)segment.memory - segment.address; }

static Bytes read_file(const char* path) {
  struct stat status;
  const int file = open(path, O_RDONLY);
  if (file < 0 || fstat(file, &status) != 0) fail("%s", strerror(errno));
  const char* start = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (start == MAP_FAILED) fail("not a 64-bit XCOFF program");
  close(file);
  return (Bytes){start, status.st_size};
}

// Anywhere, but aligned as it was linked.
static Segment map_segment(Bytes file, const SectionHeader* section, uint64_t size) {
  const uint64_t alignment = 1 << 20;
  if (size >> 36) fail("a section is too large");
  char* room = mmap(NULL, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (room == MAP_FAILED) fail("%s", strerror(errno));
  char* memory = room + (section->address - (uint64_t)room) % alignment;
  memcpy(memory, part(file, section->contents, section->size, "a section"), section->size);
  return (Segment){section->address, size, memory};
}

static void load_sections(Bytes file, const FileHeader* header) {
  const SectionHeader* sections = part(file, sizeof *header + header->auxiliary_size,
                                       header->section_count * sizeof *sections, "the table of sections");
  const SectionHeader *code = NULL, *variables = NULL, *zeros = NULL;
  for (const SectionHeader* section = sections; section < sections + header->section_count; ++section) {
    const uint16_t type = section->flags;
    if (type == text_type) code = section;
    if (type == data_type) variables = section;
    if (type == zeros_type && section->size) zeros = section;
    if ((type & thread_types) && section->size) fail("thread-local storage is not supported");
    if (type == loader_type)
      loader_section = (Bytes){part(file, section->contents, section->size, "the loader section"), section->size};
  }
  if (!code || !variables || !loader_section.start) fail("the text, data or loader section is missing");
  text = map_segment(file, code, code->size);
  // GNU ld may pad the data beyond the end of the zeros.
  const uint64_t span = zeros ? zeros->address + zeros->size - variables->address : 0;
  data = map_segment(file, variables, span > variables->size ? span : variables->size);
  char* first_page = text.memory - (uint64_t)text.memory % getpagesize();
  __builtin___clear_cache(text.memory, text.memory + text.size);
  if (mprotect(first_page, text.memory + text.size - first_page, PROT_READ | PROT_EXEC)) fail("%s", strerror(errno));
}

static const LoaderHeader* loader_header(void) {
  return part(loader_section, 0, sizeof(LoaderHeader), "the loader section's header");
}

static const LoaderSymbol* symbol_at(uint32_t index) {
  const LoaderHeader* header = loader_header();
  const LoaderSymbol* symbols =
      part(loader_section, header->symbols, header->symbol_count * sizeof *symbols, "the table of symbols");
  if (index >= header->symbol_count) fail("a relocation's symbol is out of bounds");
  return symbols + index;
}

static const char* name_of(const LoaderSymbol* symbol) {
  const LoaderHeader* header = loader_header();
  const Bytes strings = {part(loader_section, header->strings, header->strings_size, "the table of names"),
                         header->strings_size};
  const char* name = part(strings, symbol->name, 1, "a name");
  if (!memchr(name, 0, strings.size - symbol->name)) fail("a name has no end");
  return name;
}

// Takes a destructor off the list of `atexit`, so that a `__sterm` function can run it. Here `exit` has run them all
// by then, and a result other than zero says so.
static int unatexit(void (*destructor)(void)) { return destructor != NULL; }

static void* find_import(const char* name) {
  if (strcmp(name, "unatexit") == 0) return unatexit;
  if (strcmp(name, "atexit") == 0) return atexit;  // The shared library lacks it.
  // AIX keeps some routines at fixed addresses, under names such as ___memmove64.
  char plain[32];
  if (sscanf(name, "___%31[a-z]64", plain) == 1) name = plain;
  void* found = dlsym(RTLD_DEFAULT, name);
  static const char* const libraries[] = {"libm.so.6", "libgcc_s.so.1", "libatomic.so.1"};
  for (size_t i = 0; !found && i < sizeof libraries / sizeof *libraries; ++i) {
    void* library = dlopen(libraries[i], RTLD_LAZY | RTLD_GLOBAL);
    if (library) found = dlsym(library, name);
  }
  return found;
}

// What must be added to a field that holds the symbol's address as it was linked.
static uint64_t adjustment(uint32_t index) {
  if (index < first_symbol) return displacement(index == 0 ? text : data);
  const LoaderSymbol* symbol = symbol_at(index - first_symbol);
  if (symbol->section > 0) return displacement(symbol->value - text.address < text.size ? text : data);
  const void* found = find_import(name_of(symbol));
  if (!found && !(symbol->type & weak_symbol)) fail("undefined symbol '%s'", name_of(symbol));
  return (uint64_t)found;
}

static void relocate(void) {
  const LoaderHeader* header = loader_header();
  const LoaderRelocation* all =
      part(loader_section, header->relocations, header->relocation_count * sizeof *all, "the table of relocations");
  for (const LoaderRelocation* relocation = all; relocation < all + header->relocation_count; ++relocation) {
    const int bits = (relocation->length & 63) + 1;
    if (bits != 64 || (relocation->type != positive_relocation && relocation->type != negative_relocation))
      fail("a relocation of type %d and %d bits is not supported", relocation->type, bits);
    uint64_t value;
    void* field = in_segment(data, relocation->address, sizeof value, "a relocation's field");
    memcpy(&value, field, sizeof value);
    value += relocation->type == negative_relocation ? -adjustment(relocation->symbol) : adjustment(relocation->symbol);
    memcpy(field, &value, sizeof value);
  }
}

static int compare_names(const void* left, const void* right) {
  return strcmp(((const Structor*)left)->name, ((const Structor*)right)->name);
}

// The exported functions whose names start with `prefix`, in order of the priority that follows it.
static void visit_structors(const char* prefix, void (*visit)(void (*)(void))) {
  const uint32_t symbol_count = loader_header()->symbol_count;
  if (symbol_count == 0) return;
  symbol_at(0);  // Checks the count.
  Structor* found = calloc(symbol_count, sizeof *found);
  if (!found) fail("%s", strerror(errno));
  size_t count = 0;
  for (uint32_t i = 0; i < symbol_count; ++i) {
    const LoaderSymbol* symbol = symbol_at(i);
    const char* name = name_of(symbol);
    if ((symbol->type & exported_symbol) && symbol->storage_class == descriptor_class &&
        strncmp(name, prefix, strlen(prefix)) == 0)
      found[count++] =
          (Structor){name, in_segment(data, symbol->value, descriptor_size, "a constructor or destructor")};
  }
  qsort(found, count, sizeof *found, compare_names);
  for (size_t i = 0; i < count; ++i) visit(found[i].run);
  free(found);
}

static void run_now(void (*function)(void)) { function(); }
static void run_at_exit(void (*function)(void)) { atexit(function); }

int main(int argc, char** argv, char** environment) {
  if (argc < 2) {
    fprintf(stderr, "Usage: %s PROGRAM [ARGUMENT...]\n", argv[0]);
    return failure_status;
  }
  program_name = argv[1];
  const Bytes file = read_file(program_name);
  const FileHeader* header = part(file, 0, sizeof *header, "the header");
  if (header->magic != xcoff64_magic || !(header->flags & executable_flag) ||
      header->auxiliary_size < sizeof(AuxiliaryHeader))
    fail("not a 64-bit XCOFF program");
  const AuxiliaryHeader* auxiliary = part(file, sizeof *header, sizeof *auxiliary, "the auxiliary header");
  load_sections(file, header);
  int (*entry)(int, char**, char**) = in_segment(data, auxiliary->entry, descriptor_size, "the entry point");
  relocate();
  visit_structors("__sterm", run_at_exit);
  visit_structors("__sinit", run_now);
  return entry(argc - 1, argv + 1, environment);
}
