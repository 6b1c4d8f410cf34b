// A32 and Thumb functions reach each other by calls, tail calls, pointers and aliases, whatever their linkage.
// RUN: %compare %s --target=arm
// RUN: %compare %s --target=thumb
// RUN: %compare %s --target=thumb -relocation-model=static --clang=-Os
// RUN: %compare %s --target=arm -relocation-model=static -function-sections
// RUN: %compare %s --target=thumb --clang=-fno-semantic-interposition

#include <stdio.h>

#define ARM __attribute__((target("arm"), noinline))
#define THUMB __attribute__((target("thumb"), noinline))

typedef int Step(int);

static ARM int local_arm(int x) { return x * 3 + 1; }
static THUMB int local_thumb(int x) { return x * 5 + 2; }
ARM int global_arm(int x) { return local_thumb(x + 1); }
THUMB int global_thumb(int x) { return local_arm(x + 2); }
ARM int arm_calls(int x) { return global_thumb(x) + local_thumb(x); }
THUMB int thumb_calls(int x) { return global_arm(x) + local_arm(x); }
Step arm_alias __attribute__((alias("global_arm")));
Step thumb_alias __attribute__((alias("local_thumb")));
extern Step absent __attribute__((weak));

Step* volatile in_data[] = {local_arm, local_thumb, global_arm, global_thumb, arm_alias, thumb_alias};
Step* volatile in_code;

THUMB int jumps_to_labels(int x) {
  static void* const labels[] = {&&even, &&odd};
  void* volatile last = &&done;
  goto* labels[x & 1];
even:
  x += 10;
odd:
  x *= 7;
  goto* last;
done:
  return x;
}

#define THROUGH_POINTER(f) (in_code = f, in_code(9))

int main(void) {
  for (unsigned i = 0; i < sizeof in_data / sizeof in_data[0]; ++i) printf("%d\n", in_data[i](i));
  printf("%d %d %d %d\n", arm_calls(1), thumb_calls(2), arm_alias(3), thumb_alias(4));
  printf("%d\n", THROUGH_POINTER(local_arm));
  printf("%d\n", THROUGH_POINTER(local_thumb));
  printf("%d\n", THROUGH_POINTER(global_thumb));
  printf("%d\n", THROUGH_POINTER(thumb_alias));
  printf("%d %d %d\n", jumps_to_labels(2), jumps_to_labels(3), absent ? absent(0) : -1);
}
