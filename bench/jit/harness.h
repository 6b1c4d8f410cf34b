// What harness.c asks of a JIT. Both build this function of 20 instructions, with another constant each time:
//
//   long f(long a, long b) {
//     long x = a + constant, hash = x * b ^ a, last = b & 7, i = 0;
//     do hash = (hash << 5) + ((unsigned long)hash >> 3) ^ i; while (++i <= last);
//     long difference = hash - x;
//     return (difference < 0 ? -difference : difference) | 1;
//   }
#pragma once

typedef long (*Function)(long a, long b);

void start_jit(const char* level);
// From nothing to code that can be called, in a module of its own.
Function compile(const char* name, long constant);
