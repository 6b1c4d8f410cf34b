/* Runs each case on an ARM, and writes the state that it leaves.
 *
 * All that is not a case is an undefined instruction or unmapped, so wherever a case goes it raises a signal. The
 * handler takes the state from its context, puts the next run's there, and returns into that.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <ucontext.h>

#include "runs.h"

/* The kernel's vfp_sigframe. */
typedef struct {
  uint32_t magic, size, units[64], fpscr;
} FloatFrame;

enum { thumb_bit = 5, user_mode = 0x10 };

static FILE* runs;
static uint32_t first_data[data_size / 4];
static uint32_t state[state_words];

static void take_state(const mcontext_t* core, const FloatFrame* floats) {
  memcpy(state, &core->arm_r0, 16 * 4);
  state[at_pc] |= core->arm_cpsr >> thumb_bit & 1;
  for (int i = 0; i < 5; ++i) state[at_flags + i] = core->arm_cpsr >> (31 - i) & 1;
  for (int i = 0; i < 4; ++i) state[at_float_flags + i] = floats->fpscr >> (31 - i) & 1;
  for (int i = 0; i < 4; ++i) ((uint8_t*)&state[at_ge])[i] = -(core->arm_cpsr >> (16 + i) & 1);
  state[at_float_control] = floats->fpscr & 0x0fc000ff;
  state[at_thread_pointer] = (uintptr_t)__builtin_thread_pointer();
  state[at_data_hash] = hash_data(first_data);
  memcpy(&state[at_vfp], floats->units, sizeof floats->units);
}

static void give_state(mcontext_t* core, FloatFrame* floats) {
  memcpy(&core->arm_r0, state, 16 * 4);
  core->arm_pc &= ~1;
  core->arm_cpsr = user_mode | (state[at_pc] & 1) << thumb_bit;
  floats->fpscr = state[at_float_control];
  for (int i = 0; i < 5; ++i) core->arm_cpsr |= state[at_flags + i] << (31 - i);
  for (int i = 0; i < 4; ++i) floats->fpscr |= state[at_float_flags + i] << (31 - i);
  for (int i = 0; i < 4; ++i) core->arm_cpsr |= (state[at_ge] >> 8 * i & 1) << (16 + i);
  memcpy(floats->units, &state[at_vfp], sizeof floats->units);
}

static void next_run(int number, siginfo_t* details, void* opaque) {
  (void)details;
  ucontext_t* context = opaque;
  FloatFrame* floats = (FloatFrame*)context->uc_regspace;
  if (number != SIGUSR1) {
    take_state(&context->uc_mcontext, floats);
    fwrite(state, sizeof state, 1, stdout);
  }
  Run run;
  if (fread(&run, sizeof run, 1, runs) != 1) exit(0);
  start_state(&run, state);
  give_state(&context->uc_mcontext, floats);
}

int main(void) {
  static char room[1 << 16];
  const stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
  const struct sigaction action = {.sa_sigaction = next_run, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  const int signals[] = {SIGUSR1, SIGILL, SIGSEGV, SIGBUS, SIGTRAP};
  sigaltstack(&stack, NULL);
  for (size_t i = 0; i < sizeof signals / sizeof *signals; ++i) sigaction(signals[i], &action, NULL);
  map_image(first_data);
  runs = open_or_exit("runs", "rb");
  raise(SIGUSR1);
  return 2;
}
