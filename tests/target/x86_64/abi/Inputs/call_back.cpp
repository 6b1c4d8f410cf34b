#include <cstdio>

struct Noisy {
  ~Noisy() {
    std::puts("destroyed in C++");
    std::fflush(stdout);
  }
};

extern "C" void call_back(void (*function)()) {
  Noisy noisy;
  function();
}
