// Each kind of frame is unwound, and gives back the registers that it saved.
// RUN: %compare %s --target=arm --clang=-std=c++14
// RUN: %compare %s --target=thumb --clang=-std=c++14 -function-sections --link=-Wl,--gc-sections
// RUN: clang++ --target=thumbv7a-linux-gnueabihf -std=c++14 -O2 -fPIC -c -emit-llvm %s -o %t.bc
// RUN: %python %S/Inputs/same_code.py %t.bc

extern "C" int printf(const char*, ...);
namespace std {
void (*set_unexpected(void (*)()))();
}

#define APART __attribute__((noinline))

volatile int one = 1;
volatile double half = 0.5;

struct Noisy {
  APART ~Noisy() { printf("leaving %d\n", id); }
  int id;
};

APART void raise(int what, volatile char* = nullptr) {
  if (what == 1) throw 42;
  if (what == 2) throw 2.5;
}

APART void many_registers(int what) {
  const int a = one, b = one + 1, c = one + 2, d = one + 3, e = one + 4, f = one + 5, g = one + 6;
  const double x = half, y = half * 3, z = half * 5;
  raise(what);
  printf("%d %g\n", a * b + c * d + e * f + g, x * y + z);
}

template <int size>
APART void sized(int what) {
  volatile char room[size];
  raise(what, room);
}

APART void dynamic(int what) {
  raise(what, static_cast<char*>(__builtin_alloca(one * 100)));
  printf("unreached\n");
}

APART void aligned(int what) {
  alignas(64) volatile char room[64];
  const double x = half;
  raise(what, room);
  half = x;
}

APART void variadic(int what, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, what);
  raise(what * __builtin_va_arg(list, int));
  __builtin_va_end(list);
}

// A cleanup that throws and catches while another is under way.
struct Busy {
  APART ~Busy() {
    try {
      Noisy inner{7};
      raise(2);
    } catch (double) {
    }
  }
};

APART void cleans_up(int what) {
  Busy busy;
  Noisy noisy{what};
  many_registers(what);
}

APART void filtered(int what) throw(char, int) { raise(what); }

APART void attempt(void (*function)(int), int what) {
  const int a = one * 11, b = one * 13, c = one * 17;
  const double x = half * 7, y = half * 9;
  try {
    function(what);
  } catch (int number) {
    printf("int %d: %d %d %d %g %g\n", number, a, b, c, x, y);
  } catch (...) {
    printf("other: %d %d %d %g %g\n", a, b, c, x, y);
  }
}

int main() {
  std::set_unexpected([] { throw 'u'; });
  void (*const functions[])(int) = {many_registers, sized<8>, sized<300>, sized<600>, sized<70000>, dynamic,
                                    aligned,        cleans_up, filtered,  [](int what) { variadic(what, 1); }};
  for (const auto function : functions)
    for (int what = 1; what <= 2; ++what) attempt(function, what);
}
