// RUN: %compare %s
// RUN: %compare %s -relocation-model=static -function-sections -data-sections --link=-Wl,--gc-sections

#include <stdio.h>

int numbers[3] = {1, 2, 3};
extern int same_numbers[3] __attribute__((alias("numbers")));
int twice(int x) { return 2 * x; }
int doubled(int) __attribute__((alias("twice")));
static int doubled_again(int) __attribute__((alias("doubled")));
int overridable(int) __attribute__((weak, alias("twice")));

static void* choose(void) { return twice; }
int chosen(int) __attribute__((ifunc("choose")));
int (*volatile chosen_pointer)(int) = chosen;

__attribute__((constructor)) static void last(void) { puts("no priority"); }
__attribute__((constructor(1000))) static void second(void) { puts("1000"); }
__attribute__((constructor(200))) static void first(void) { puts("200"); }
__attribute__((destructor(200))) static void after(void) { puts("end 200"); }
__attribute__((destructor)) static void before(void) { puts("end"); }
static void by_section(void) { puts("by section"); }
__attribute__((used, section(".init_array.500"))) static void (*entry)(void) = by_section;

__attribute__((used, section("registry"))) static int one = 1;
__attribute__((used, section("registry"))) static int two = 2;
extern int __start_registry[], __stop_registry[];

int main(void) {
  same_numbers[1] = 7;
  printf("%d %d %d %d\n", *(volatile int*)&numbers[1], doubled(1), doubled_again(2), overridable(3));
  printf("%d %d\n", chosen(4), chosen_pointer(5));
  for (int* at = __start_registry; at != __stop_registry; ++at) printf("%d\n", *at);
}
