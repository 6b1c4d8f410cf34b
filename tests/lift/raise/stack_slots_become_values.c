// RUN: arm-linux-gnueabihf-gcc -O0 -c %s -o %t.o
// RUN: lathe lift %t.o --function sum | FileCheck %s --check-prefix=SUM --implicit-check-not=alloca
// RUN: lathe lift %t.o --function escapes | FileCheck %s --check-prefix=ESCAPES --implicit-check-not=@sum

// SUM: define {{.*}}i32 @sum(i32
// SUM: phi i32
int sum(int count) {
  int total = 0;
  for (int i = 0; i < count; ++i) total += i;
  return total;
}

void fill(int*);

// ESCAPES: define {{.*}} @escapes(
// ESCAPES: alloca
// ESCAPES: call {{.*}} @fill(
int escapes(void) {
  int value;
  fill(&value);
  return value;
}
