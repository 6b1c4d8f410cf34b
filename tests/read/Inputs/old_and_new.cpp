// Uses what has changed most in LLVM's IR: pointers, constant expressions, labels in assembly, and intrinsics.
#include <cstdarg>
#include <cstdio>
#include <stdexcept>

struct Node {
  Node* next;
  int (*visit)(Node);
  long values[3];
};

struct Shape {
  virtual int sides() const { throw std::runtime_error("no sides"); }
};
struct Square : Shape {
  int sides() const override { return 4; }
};

extern char absent __attribute__((weak));
thread_local int counter = 3;
Node ring = {&ring, [](Node node) { return static_cast<int>(node.values[1]); }, {1, 2, 3}};
long* middle = &ring.values[1];

[[gnu::noinline]] int sum(int count, ...) {
  va_list list;
  va_start(list, count);
  int total = 0;
  while (count-- > 0) total += va_arg(list, int);
  va_end(list);
  return total;
}

[[gnu::noinline]] int jump(int which) {
  static void* const places[] = {&&first, &&second};
  goto* places[which];
first:
  asm goto("testl %0, %0; jz %l[third]" : : "r"(which) : "cc" : third);
second:
  return 2;
third:
  return 3;
}

[[gnu::noinline]] int sides(const Shape& shape) {
  try {
    return shape.sides();
  } catch (const std::exception& error) {
    return std::puts(error.what()) < 0;
  }
}

int main() {
  int expected = 3;
  __atomic_compare_exchange_n(&counter, &expected, 8, false, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED);
  std::printf("%d %ld %d %d\n", ring.next->visit(ring), *middle, counter, &absent ? 1 : 0);
  std::printf("%d %d %d %d\n", sum(3, 1, 2, 3), jump(0), jump(1), sides(Square()));
  return sides(Shape());
}
