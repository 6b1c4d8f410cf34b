// Runs each case that vector_fuzz.py made, as Lathe and as llc compiled it, and prints the numbers of those that differ.
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { size = 1024, rounds = 40 };
typedef void Case(void* out, const void* a, const void* b, const void* c);
extern Case *const tested_cases[], *const reference_cases[];

static int current;

static uint64_t next(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

// Runs of like bytes make the extreme values of every lane width.
static void fill(uint8_t* bytes, const uint8_t* resembling, int round) {
  static const uint8_t extremes[] = {0, 0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
  for (int at = 0; at < size; ++at) {
    bytes[at] = round % 2 ? next() : at > 0 && next() % 2 ? bytes[at - 1] : extremes[next() % 8];
    if (resembling && round % 4 < 2 && next() % 8) bytes[at] = resembling[at];
  }
}

static void report_crash(int signal) {
  printf("%d\n", current);
  exit(128 + signal);
}

int main(void) {
  static _Alignas(64) uint8_t inputs[rounds][3][size], tested[size], reference[size];
  for (int round = 0; round < rounds; ++round)
    for (int i = 0; i < 3; ++i) fill(inputs[round][i], i == 1 ? inputs[round][0] : NULL, round);
  signal(SIGSEGV, report_crash);
  signal(SIGFPE, report_crash);
  int failures = 0;
  for (current = 0; tested_cases[current]; ++current) {
    for (int round = 0; round < rounds; ++round) {
      memset(tested, 0xa5, size);
      memset(reference, 0xa5, size);
      tested_cases[current](tested, inputs[round][0], inputs[round][1], inputs[round][2]);
      reference_cases[current](reference, inputs[round][0], inputs[round][1], inputs[round][2]);
      if (memcmp(tested, reference, size) == 0) continue;
      printf("%d\n", current);
      ++failures;
      break;
    }
  }
  return failures != 0;
}
