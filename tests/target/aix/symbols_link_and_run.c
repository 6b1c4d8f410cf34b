// RUN: %compare %s --target=aix
// RUN: %compare %s --target=aix -function-sections -code-model=large
// Every kind of symbol and initialiser reaches the running program, through an object and through GNU as.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define FOUR(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN(n) FOUR(n), FOUR((n) + 4), FOUR((n) + 8), FOUR((n) + 12)
#define SIXTY_FOUR(n) SIXTEEN(n), SIXTEEN((n) + 16), SIXTEEN((n) + 32), SIXTEEN((n) + 48)

unsigned char every_byte[256] = {SIXTY_FOUR(0), SIXTY_FOUR(64), SIXTY_FOUR(128), SIXTY_FOUR(192)};
const char* volatile awkward = "say \"a\"\"b\" \\ # no comment; '\\ /* nor this */\n";
int counter = 3;
int zeros[100];
static volatile char local_byte;
static volatile long local_zeros[5] __attribute__((aligned(64)));
__attribute__((common, aligned(16))) char common_bytes[3];
__attribute__((weak)) int weak_number = 7;
extern __attribute__((weak)) int missing_number;
extern __attribute__((weak)) int missing_function(void);
__attribute__((section("shelf"))) int first_on_shelf = 1, second_on_shelf = 2;
__attribute__((visibility("hidden"))) short tiny = 0x1234;
extern int counter_too __attribute__((alias("counter")));
struct __attribute__((packed)) {
  char tag;
  int* pointer;
  double number;
  __int128 wide;
} packed = {'p', &zeros[7], 2.5, (__int128)0x0102030405060708 << 60};

// GNU as knows `.data` and `.text` as sections.
__attribute__((noinline)) int data(int x) { return x + counter; }
__attribute__((noinline)) static int text(int x) { return x * 3; }
__attribute__((weak)) int weak_function(int x) { return x - 1; }
__attribute__((noinline, section("elsewhere"))) int far_away(int x) { return text(x) + 1; }
int odd(int) __asm__("an odd$name@");
__attribute__((noinline)) int odd(int x) { return x ^ 5; }
int data_too(int) __attribute__((alias("data")));
int (*const functions[])(int) = {data, text, weak_function, far_away, odd, data_too, abs};

__attribute__((noinline)) static double choose(int x, double y) {
  switch (x) {
    case 0: y += 0.1;
    case 1: y *= 1.7; break;
    case 2: puts("two");
    case 3: y -= 0.1; break;
    case 4: counter++;
    case 5: y /= 3.3f; break;
    case 6: return y * y;
    case 8: zeros[1]++;
  }
  return y;
}

__attribute__((noinline)) static int jump(int x) {
  static void* const places[] = {&&one, &&two};
  static const int distances[] = {&&one - &&one, &&three - &&one};
  goto *(x < 2 ? places[x] : &&one + distances[x - 2]);
one: return puts("one") > 0;
two: return 2;
three: return 3;
}

int main(int count, char** arguments) {
  for (int i = 0; i < 256; ++i) printf("%d ", every_byte[i]);
  puts(awkward);
  for (int i = count - 1; i < 7; ++i) printf("%d\n", functions[i](i - 3));
  for (int i = count - 1; i < 10; ++i) printf("%g\n", choose(i, i + 0.5));
  for (int i = count - 1; i < 4; ++i) printf("%d\n", jump(i));
  local_byte = common_bytes[2] = 9;
  local_zeros[4] = counter_too++;
  void* volatile aligned[] = {(void*)local_zeros, common_bytes};
  printf("%d %d\n", (int)((uintptr_t)aligned[0] % 64), (int)((uintptr_t)aligned[1] % 16));
  printf("%d %d %ld %d %d\n", local_byte, common_bytes[2], local_zeros[4], weak_number, data_too(1));
  printf("%d %d %d %x\n", !&missing_number + !missing_function, first_on_shelf, second_on_shelf, tiny);
  fprintf(stdout, "%c %d %g %lx\n", packed.tag, (int)(packed.pointer - zeros), packed.number,
          (long)(packed.wide >> 64));
  return 0;
}
