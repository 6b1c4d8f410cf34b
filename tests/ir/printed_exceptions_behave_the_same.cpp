// RUN: %python %tools/round_trip.py %s -O0 -std=c++14
// RUN: %python %tools/round_trip.py %s -O2 -std=c++14

#include <cstdio>

struct Pair {
  long first, second;
};
struct Noisy {
  ~Noisy() { std::puts("cleanup"); }
};

template <typename T>
__attribute__((noinline)) Pair make(int number) throw(T) {
  Noisy noisy;
  if (number % 3 == 1) throw T(number);
  return {number, -number};
}

int main() {
  for (int number = 0; number < 6; ++number) {
    Pair pair{7, 8};
    try {
      pair = number < 3 ? make<int>(number) : make<double>(number);
    } catch (int thrown) {
      pair.first = thrown;
    } catch (...) {
      pair.second = 0;
    }
    std::printf("%ld %ld\n", pair.first, pair.second);
  }
}
