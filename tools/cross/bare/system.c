// What newlib needs of a system, for programs that only compute and print. MACHINE.s adds the entry point and the
// three calls that reach the host: _read, _write and _exit.

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

typedef void (*Hook)(void);
extern Hook __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];
int main(int argc, char** argv);

static void run_destructors(void) {
  for (Hook* hook = __fini_array_end; hook != __fini_array_start;) (*--hook)();
}

void __start_program(int argc, char** argv) {
  atexit(run_destructors);
  for (Hook* hook = __init_array_start; hook != __init_array_end; ++hook) (*hook)();
  exit(main(argc, argv));
}

void* _sbrk(ptrdiff_t growth) {
  static _Alignas(16) char heap[64 << 20];
  static size_t used;
  if (used + growth > sizeof heap) return errno = ENOMEM, (void*)-1;
  used += growth;
  return heap + used - growth;
}

#ifdef __hexagon__
// The linker puts thread-local variables just below the thread pointer. The offsets are ELF32's.
void* __make_thread_pointer(void) {
  extern const char __ehdr_start[];
  const struct {
    unsigned type, offset, address, physical_address, file_size, size, flags, alignment;
  }* segment = (const void*)(__ehdr_start + *(const unsigned*)(__ehdr_start + 28));
  for (unsigned left = *(const unsigned short*)(__ehdr_start + 44); left > 0; --left, ++segment) {
    if (segment->type != 7) continue;
    const size_t mask = segment->alignment - 1;
    const size_t size = (segment->size + mask) & ~mask;
    char* block = (char*)(((size_t)_sbrk(size + mask) + mask) & ~mask);
    return (char*)memcpy(block, (const void*)segment->address, segment->file_size) + size;
  }
  return NULL;
}
#endif

// A signal ends the program, with the status that a shell would report.
int _kill(int process, int signal) { _exit(128 + signal); }
int _getpid(void) { return 1; }

// There are no files but the three standard streams, and no clock.
static int refuse(void) { return errno = ENOSYS, -1; }
int _open(const char* path, int flags, int mode) { return refuse(); }
int _stat(const char* path, struct stat* status) { return refuse(); }
int _link(const char* path, const char* name) { return refuse(); }
int _unlink(const char* path) { return refuse(); }
off_t _lseek(int file, off_t offset, int whence) { return refuse(); }
clock_t _times(struct tms* times) { return refuse(); }
int _close(int file) { return 0; }
int _isatty(int file) { return 1; }

int _fstat(int file, struct stat* status) {
  *status = (struct stat){.st_mode = S_IFCHR};
  return 0;
}

int _gettimeofday(struct timeval* time, void* zone) {
  *time = (struct timeval){0};
  return 0;
}
