// In bitcode, a body shares the addresses of its labels with the initialisers that name them.
// RUN: clang -O2 -c -emit-llvm %s -o %t.bc
// RUN: lathe opt -O0 %t.bc -o - | llc -O0 -relocation-model=pic -filetype=obj -o %t.o
// RUN: %cc %t.o -o %t && %t

int main(int argc, char** argv) {
  static const int distances[] = {0, &&right - &&wrong, &&worse - &&wrong};
  goto*(&&wrong + distances[argc]);
wrong:
  return 1;
right:
  return 0;
worse:
  return 2;
}
