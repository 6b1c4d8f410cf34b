// RUN: clang -g -O2 -Xclang -disable-llvm-passes -c -emit-llvm %s -o %t.bc
// RUN: lathe -O3 -filetype=obj -verify-machineinstrs %t.bc -o %t.o
// RUN: llvm-dwarfdump --verify %t.o && llvm-dwarfdump %t.o | FileCheck %s
//
// Debug information does not change the code.
// RUN: opt -strip-debug %t.bc | lathe -O3 -filetype=obj -o %t.plain.o
// RUN: llvm-objcopy -O binary -j .text %t.o %t.text && llvm-objcopy -O binary -j .text %t.plain.o %t.plain.text
// RUN: cmp %t.text %t.plain.text

void fill(char*);

static inline void inner(void) {
  char buffer[32];
  fill(buffer);
}

static inline void middle(void) { inner(); }

// CHECK: DW_TAG_inlined_subroutine
// CHECK-NEXT: DW_AT_abstract_origin {{.*}} "middle"
// CHECK: DW_AT_call_line ([[#@LINE + 14]])
// CHECK: DW_TAG_inlined_subroutine
// CHECK-NEXT: DW_AT_abstract_origin {{.*}} "inner"
// CHECK: DW_AT_call_line ([[#@LINE - 7]])
// CHECK: DW_TAG_variable
// CHECK-NOT: DW_TAG
// CHECK: DW_AT_location
// CHECK: DW_TAG_inlined_subroutine
// CHECK-NEXT: DW_AT_abstract_origin {{.*}} "middle"
// CHECK: DW_AT_call_line ([[#@LINE + 6]])
// CHECK: DW_TAG_inlined_subroutine
// CHECK-NEXT: DW_AT_abstract_origin {{.*}} "inner"

void outer(void) {
  middle();
  middle();
}
