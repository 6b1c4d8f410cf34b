// These options reach LLVM's back end beside the IR, and not in it.

// RUN: lathe-cc -S %s -o - -ffunction-sections -fdata-sections | FileCheck %s --check-prefix=SECTIONS
// SECTIONS-DAG: .section .text.address
// SECTIONS-DAG: .section .data.counter
// RUN: lathe-cc -S %s -o - -fPIC | grep 'counter@GOTPCREL'
// RUN: lathe-cc -S %s -o - -fno-pic -mcmodel=large | grep 'movabsq $counter'

// A module with no function has only the command line to say what it is for.
// RUN: lathe-cc --target=armv7a-linux-gnueabihf -mfpu=neon -DDATA_ONLY -c %s -o %t.o
// RUN: llvm-readelf -A %t.o | FileCheck %s --check-prefix=ARM
// ARM-DAG: NEONv1
// ARM-DAG: AAPCS VFP
// RUN: lathe-cc --target=armv7a-linux-gnueabihf -mfloat-abi=softfp -c %s -o %t.o
// RUN: llvm-readelf -A %t.o | not grep 'AAPCS VFP'

// Nothing that the driver passes by default is refused.
// RUN: lathe-cc --target=aarch64-linux-gnu -Oz -g -c %s -o %t.o && llvm-readelf -h %t.o | grep AArch64
// RUN: lathe-cc --target=powerpc64le-linux-gnu -O3 -g -c %s -o %t.o && llvm-readelf -h %t.o | grep PowerPC64
// RUN: lathe-cc --target=powerpc64-ibm-aix -O2 -S %s -o - | grep csect

// A function's own features still count for more.
// RUN: lathe-cc -O2 -mno-popcnt -DOWN_FEATURES -S %s -o - | grep popcntl

// RUN: not lathe-cc -c %s -o %t.o -femulated-tls 2>&1 | grep 'lathe-cc: error: unsupported: -femulated-tls'
// RUN: not lathe-cc -c %s -o %t.o -fstack-usage 2>&1 | grep 'unsupported: -fstack-usage'
// RUN: not lathe-cc -c %s -o %t.o -mtls-dialect=gnu2 2>&1 | grep 'unsupported: -mtls-dialect=gnu2'
// RUN: not lathe-cc -c %s -o %t.o -mllvm -enable-ipra 2>&1 | grep 'unsupported: -mllvm -enable-ipra'
// RUN: not lathe-cc -c %s -o %t.o --target=armv7a-none-eabi -fropi 2>&1 | grep 'unsupported: -fropi'
// The name of a target for make is no option.
// RUN: lathe-cc -c %s -o %t.o -MD -MF %t.d -MT -femulated-tls

int counter = 1;

#ifndef DATA_ONLY
int* address(void) { return &counter; }
#endif

#ifdef OWN_FEATURES
__attribute__((target("popcnt"))) int ones(unsigned bits) { return __builtin_popcount(bits); }
#endif
