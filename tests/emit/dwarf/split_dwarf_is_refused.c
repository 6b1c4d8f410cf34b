// RUN: clang -g -gsplit-dwarf -c -emit-llvm -Xclang -split-dwarf-file -Xclang a.dwo %s -o %t.bc
// RUN: not lathe %t.bc -o %t.s 2>&1 | FileCheck %s
// RUN: llvm-dis %t.bc -o %t.ll
// RUN: not lathe %t.ll -o %t.s 2>&1 | FileCheck %s
// CHECK: error: unsupported: split DWARF

int main(void) { return 0; }
