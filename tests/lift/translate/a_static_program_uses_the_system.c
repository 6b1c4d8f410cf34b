// RUN: %agree %s -static -mthumb -mfpu=neon | FileCheck %s --match-full-lines
// RUN: %agree %s -static -marm --host=aarch64 --lathe=-O0 | FileCheck %s --match-full-lines
#define _GNU_SOURCE
#include <dirent.h>
#include <fcntl.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

static __thread int own = 40;
static jmp_buf back;
static volatile sig_atomic_t caught;
static volatile double zero;

static void note(int number) { caught = number; }
static int by_size(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

static int descend(int depth) {
  if (depth == 0) longjmp(back, 7);
  volatile int below = descend(depth - 1);
  return below;
}

static int (*resolve(void))(const void*, const void*) { return by_size; }
int compare(const void*, const void*) __attribute__((ifunc("resolve")));

int main(int count, char** arguments) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  // CHECK: 3 two words 43
  printf("%d %s %d\n", count, arguments[2], own += count);

  // CHECK-NEXT: 1 5 9
  int numbers[] = {9, 1, 5};
  qsort(numbers, 3, sizeof *numbers, compare);
  printf("%d %d %d\n", numbers[0], numbers[1], numbers[2]);

  // ARM's own NaN is positive, and its conversions saturate.
  // CHECK-NEXT: 1.732051 nan 2147483647
  printf("%f %f %d\n", sqrt(count), zero / zero, (int)(zero + 1e30));

  // CHECK-NEXT: jumped
  if (setjmp(back) == 7) puts("jumped");
  else descend(100);

  // CHECK-NEXT: 5000000005 world file
  const int file = open("file", O_RDWR | O_CREAT | O_LARGEFILE, 0600);
  lseek64(file, 8192 - 5, SEEK_SET);
  writev(file, (struct iovec[]){{"hello", 5}, {"world", 5}}, 2);
  ftruncate64(file, 5000000005);
  struct stat64 status;
  fstat64(file, &status);
  const char* page = mmap64(NULL, 4096, PROT_READ, MAP_PRIVATE, file, 8192);
  DIR* folder = opendir(".");
  struct dirent64* entry;
  while ((entry = readdir64(folder))->d_name[0] == '.') continue;
  printf("%lld %s %s\n", status.st_size, page, entry->d_name);

  // CHECK-NEXT: signal 10
  signal(SIGUSR1, note);
  raise(SIGUSR1);
  printf("signal %d\n", caught);

  // CHECK-NEXT: from the shell
  // CHECK-NEXT: child 3
  if (fork() == 0) execl("/bin/sh", "sh", "-c", "echo from the shell; exit 3", NULL);
  int result;
  wait(&result);
  printf("child %d\n", WEXITSTATUS(result));

  // CHECK-NEXT: status 5
  return 5;
}
