// REQUIRES: clang-plugin

// RUN: clang -O2 -fpass-plugin=%plugin %s -o %t && %t | grep 'sum 5050'

// The output is what lathe-cc gives, byte for byte.
// DEFINE: %{flags} =
// DEFINE: %{same} = clang %{flags} -fpass-plugin=%plugin %s -o %t.plugin && lathe-cc %{flags} %s -o %t.cc \
// DEFINE:   && cmp %t.plugin %t.cc
// REDEFINE: %{flags} = -O0 -g -c
// RUN: %{same}
// REDEFINE: %{flags} = -O3 -S -fno-pic -mcmodel=large -ffunction-sections -fdata-sections -march=haswell
// RUN: %{same}
// REDEFINE: %{flags} = -O1 -c --target=armv7a-linux-gnueabihf -mfloat-abi=softfp -mthumb
// RUN: %{same}
// REDEFINE: %{flags} = -O2 -c --target=aarch64-linux-gnu -fPIC
// RUN: %{same}

// RUN: rm -f %t.o
// RUN: not clang -fpass-plugin=%plugin -c %s -o %t.o -femulated-tls 2>&1 | grep 'lathe: unsupported: -femulated-tls'
// RUN: not clang -fpass-plugin=%plugin -c %s -o %t.o -DBEYOND 2>&1 | grep "in function 'main': unsupported"
// RUN: not ls %t.o

int printf(const char*, ...);

int last = 100;

int main(void) {
#ifdef BEYOND
  __builtin_unwind_init();
#endif
  int sum = 0;
  for (int i = 1; i <= last; ++i) sum += i;
  printf("sum %d\n", sum);
}
