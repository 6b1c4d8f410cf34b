// RUN: %compare %s --clang=-std=c++14
// RUN: %compare %s --clang=-std=c++14 -relocation-model=static -function-sections

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace {

struct Base {};
struct Derived : Base {};
struct Noisy {
  const char* name;
  ~Noisy() { std::puts(name); }
};

[[gnu::noinline]] void raise(int kind) {
  if (kind == 1) throw 1;
  if (kind == 2) throw 2.0;
  if (kind == 3) throw Derived();
  if (kind == 4) throw "text";
}

[[gnu::noinline]] void catches_some(int before, int inside, int after) {
  raise(before);  // Has no landing pad, in a function that has some.
  try {
    Noisy noisy{"cleanup"};
    raise(inside);
  } catch (int) {
    std::puts("int");
  } catch (const Base&) {
    std::puts("base");
  }
  raise(after);
}

[[gnu::noinline]] void filters(int kind) throw(int, Base) { raise(kind); }

template <typename Action>
void attempt(Action action) {
  try {
    action();
    std::puts("returned");
  } catch (double) {
    std::puts("outer double");
  } catch (...) {
    std::puts("outer anything");
  }
}

}  // namespace

int main() {
  std::set_unexpected([] {
    std::puts("unexpected");
    throw 0;
  });
  for (volatile int kind = 0; kind < 5; kind = kind + 1) {
    attempt([&] { catches_some(kind, 0, 0); });
    attempt([&] { catches_some(0, kind, 0); });
    attempt([&] { catches_some(0, 0, kind); });
    attempt([&] { filters(kind); });
  }
}
