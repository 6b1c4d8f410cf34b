// DEFINE: %{lift} = -O2 -c %s -o %t.o && lathe lift %t.o -o %t.ll && opt -passes=verify -disable-output %t.ll && \
// DEFINE:           FileCheck %s < %t.ll
// RUN: arm-linux-gnueabihf-gcc -mthumb -fno-toplevel-reorder %{lift}
// RUN: arm-linux-gnueabihf-gcc -marm -fno-toplevel-reorder -fno-pic %{lift}
// RUN: clang --target=armv7a-linux-gnueabihf -mthumb %{lift}

int puts(const char*);
int first(void), second(void), third(void), fourth(void), fifth(void);

// CHECK:      define {{.*}}i32 @add(i32 [[A:%.*]], i32 [[B:%.*]])
// CHECK:      [[SUM:%.*]] = add i32 {{%[^ ]*}}, {{%[^ ]*}} {{.*}}0x
// CHECK-NEXT: ret i32 [[SUM]]
int add(int a, int b) { return a + b; }

// CHECK: define {{.*}}double @area(double {{%[^ ]*}}, double {{%[^ ]*}})
// CHECK: fmul double
double area(double width, double height) { return width * height; }

// CHECK:     define {{.*}}i32 @is_below(i32 {{%[^ ]*}}, i32 {{%[^ ]*}})
// CHECK-NOT: overflow
// CHECK:     icmp {{slt|sge|sgt|sle}} i32
int is_below(int a, int b) { return a < b; }

// CHECK: define {{.*}} @greet()
// CHECK: call {{.*}} @puts(ptr @
void greet(void) { puts("Hello"); }

// CHECK: define {{.*}} @choose(
// CHECK: switch i32
// CHECK: call {{.*}} @third(
int choose(int which) {
  switch (which) {
    case 0: return first() + 1;
    case 1: return second() + 2;
    case 2: return third() + 3;
    case 3: return fourth() + 4;
    case 4: return fifth() + 5;
    default: return 0;
  }
}

// CHECK:     define {{.*}} @sixth({{.*}}, i32 %a5)
// CHECK-NOT: alloca
// CHECK:     ret
int sixth(int a, int b, int c, int d, int e, int f) { return a ^ b ^ c ^ d ^ e ^ f; }
