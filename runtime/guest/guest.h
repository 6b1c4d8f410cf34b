// The runtime of a translated program: what Linux on ARM would do for it.
//
// `lathe translate` carries these files, compiles them with the host's C compiler, and links them with the translated
// code. src/lift/exact/guest_state.h describes the data that the two share.
#pragma once

#define _GNU_SOURCE

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t i32;
typedef int64_t i64;

#define COUNT(array) (sizeof(array) / sizeof *(array))

// ---- The processor

enum { IP = 12, SP, LR, PC };

typedef struct {
  _Alignas(16) u32 r[16];
  u32 n, z, c, v;
  u32 other_flags[6];
  u32 monitor_is_open;
  u32 thread_pointer;
  u32 monitored_value[4];
  u32 floats[64];
} State;

extern State lathe_guest_state;
#define STATE lathe_guest_state

// Runs the guest from its pc, until it jumps to an address that is no function's. That is then the pc.
void lathe_guest_run(void);
u32 lathe_guest_system_call(u32 resume);
void lathe_guest_trap(u32 reason, u32 address);
u32 lathe_guest_read_float_control(void);
void lathe_guest_write_float_control(u32 bits);
_Noreturn __attribute__((format(printf, 1, 2))) void stop(const char* format, ...);
_Noreturn void die_of(int number);

extern struct CacheEntry {
  u32 address;
  void* function;
} lathe_guest_jump_cache[];

// ---- The files that were translated, as src/lift/translate/image_source.cpp lays them out

enum { PROGRAM, INTERPRETER, LIBRARY };

typedef struct {
  const char* name;
  const u8* file;
  const char* translator;  // Of the program: the words of a command, each ending in a zero, and then another zero.
  const u32* entries;      // Sorted.
  void* const* functions;
  const u32* resumptions;  // Sorted: the return addresses and the landing pads.
  u32 file_size;
  u32 entry_count;
  u32 resumption_count;
  u32 role;
  u32 bias;
  u32 start;
  u32 end;
  u32 memory_base;
} Image;

extern const Image images[] __asm__("__start_lathe_guest_images");
extern const Image images_end[] __asm__("__stop_lathe_guest_images");

const Image* image_with_role(u32 role);
const Image* image_at(u32 address);
// Both stop the program if they cannot. The first gives only the new functions, and the second also keeps them.
const Image* translate_late(const Image* image, u32 address);
void add_function(const Image* image, u32 address);
void load_program(char** arguments, char** environment);
// For a file that is not one of the translated libraries, these give -1 and 0.
int open_library(const char* path);
u32 library_address(int descriptor);

// ---- Memory

enum { PAGE = 4096 };
// Mappings grow down from below the libraries, which are at fixed addresses.
#define LOWEST_ADDRESS 0x8000U
#define MAPPINGS_END 0xa0000000U
#define STACK_END 0xbf000000U
#define HELPER_PAGE 0xffff0000U

extern uintptr_t memory_base;
static inline void* host(u32 address) { return (void*)(memory_base + address); }
static inline void* host_or_null(u32 address) { return address ? host(address) : NULL; }
static inline u32 guest(const void* pointer) { return (uintptr_t)pointer - memory_base; }
static inline u64 whole_pages(u64 size) { return (size + PAGE - 1) & -(u64)PAGE; }

void reserve_memory(u32 base);
void start_heap(u32 address);
long map_memory(u32 address, u32 size, int protection, int flags, int descriptor, i64 offset);
long protect_memory(u32 address, u32 size, int protection);
bool can_read(const void* pointer, size_t size);
bool can_write(const void* pointer, size_t size);

// ---- Signals

// Runs the handlers of those that have arrived, and gives `resume`, or else where a handler jumped to.
u32 deliver_signals(u32 resume);
// Whether signals wait for that, and all their handlers ask for an interrupted call to start again.
bool signals_restart_calls(void);
void forget_signals(void);

// Of a system call's result.
static inline bool is_error(long result) { return result < 0 && result >= -4095; }
// Where the system call that is being made returns to.
extern u32 caller_address;
