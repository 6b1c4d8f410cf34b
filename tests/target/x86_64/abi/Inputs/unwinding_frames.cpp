// One link of a chain of calls that ends in a throw. SELF names this link, and NEXT the one that it calls.
#include <cstdio>
#include <cstring>

long NEXT(int depth, int kind);

namespace {

struct Noisy {
  ~Noisy() { std::printf("unwound %d\n", depth); }
  int depth;
};

volatile long seed = 7;

[[gnu::noinline]] long in_awkward_frame(int depth, int kind) {
  alignas(64) char aligned[64];
  char* dynamic = static_cast<char*>(__builtin_alloca(depth * 16 + 16));
  std::snprintf(aligned, sizeof aligned, "%d", depth);
  std::strcpy(dynamic, aligned);
  try {
    return NEXT(depth, kind);
  } catch (const char* text) {
    std::printf("rethrowing %s in %s %s\n", text, aligned, dynamic);
    throw;
  }
}

}  // namespace

long SELF(int depth, int kind) {
  if (depth < 0) return 0;
  if (depth == 0 && kind == 0) throw 42;
  if (depth == 0 && kind == 1) throw "text";
  if (depth == 0) throw 2.5;
  const long a = seed * depth, b = seed + depth, c = seed - depth, d = seed ^ depth, e = seed << depth;
  const double f = seed / 2.0;
  Noisy noisy{depth};
  try {
    return (depth % 2 ? in_awkward_frame : NEXT)(depth - 1, kind) + a + b + c + d + e;
  } catch (int number) {
    std::printf("caught %d with %ld %ld %ld %ld %ld %g\n", number, a, b, c, d, e, f);
    if (depth < 5) throw number + 1;
    return number;
  }
}

#ifdef MAIN
int main() {
  for (int kind = 0; kind < 3; ++kind) {
    for (int depth = 6; depth < 9; ++depth) {
      try {
        std::printf("returned %ld\n", SELF(depth, kind));
      } catch (double number) {
        std::printf("main caught %g\n", number);
      } catch (...) {
        std::printf("main caught something else\n");
      }
    }
  }
}
#endif
