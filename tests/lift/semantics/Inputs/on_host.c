/* Runs each lifted case, and compares the state that it leaves with the one that on_arm.c wrote. */
#include <fenv.h>

#include "runs.h"

extern void (*const cases[])(uint32_t* state);

static void print_case(uint32_t number) {
  FILE* names = open_or_exit("cases.txt", "r");
  char line[512];
  for (uint32_t i = 0; i <= number && fgets(line, sizeof line, names);) ++i;
  printf("case %u: %s", number, line);
  fclose(names);
}

static void print_difference(const Run* run, const uint32_t* expected, const uint32_t* actual) {
  static const char* const names[] = {"pc", "N",       "Z",       "C",       "V",     "Q",     "GE",
                                      "float N", "float Z", "float C", "float V", "fpscr", "thread", "data"};
  uint32_t before[state_words];
  start_state(run, before);
  print_case(run->number);
  for (int i = 0; i < state_words; ++i) {
    if (expected[i] == actual[i]) continue;
    i < at_pc ? printf("  r%d", i) : i < at_vfp ? printf("  %s", names[i - at_pc]) : printf("  s%d", i - at_vfp);
    printf(" was %08x, and is %08x instead of %08x\n", before[i], actual[i], expected[i]);
  }
  if (!getenv("SHOW_STATE")) return;
  for (int i = 0; i < state_words; ++i) printf("%s%08x%s", i % 8 ? "" : "  ", before[i], i % 8 == 7 ? "\n" : " ");
}

int main(void) {
  static const int roundings[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  uint32_t first_data[data_size / 4], expected[state_words], state[state_words];
  uint32_t count = 0, failures = 0, last_failure = ~0U;
  map_image(first_data);
  FILE* runs = open_or_exit("runs", "rb");
  for (Run run; fread(&run, sizeof run, 1, runs) == 1; ++count) {
    if (fread(expected, sizeof expected, 1, stdin) != 1) return printf("the ARM stopped after %u runs\n", count), 1;
    start_state(&run, state);
    state[at_thread_pointer] = expected[at_thread_pointer];
    fesetround(roundings[run.float_control >> rounding_shift & 3]);
    cases[run.number](state);
    state[at_data_hash] = hash_data(first_data);
    /* Arithmetic does not add to the cumulative flags. */
    expected[at_float_control] &= ~cumulative_flags | state[at_float_control];
    if (memcmp(state, expected, sizeof state) == 0 || run.number == last_failure) continue;
    last_failure = run.number;
    if (++failures <= 200) print_difference(&run, expected, state);
  }
  printf("%u runs, %u cases differ\n", count, failures);
  return failures != 0 || count == 0;
}
