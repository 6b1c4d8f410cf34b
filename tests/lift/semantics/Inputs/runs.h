/* What the generator and the two runners share. A case is a few instructions, and a run is a case in one state. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The file `image` is mapped at the same address by both runners. Its last page holds the data. */
enum {
  image_start = 0x20000000,
  image_size = 0x400000,
  data_start = image_start + image_size - 0x1000,
  data_size = 0x200,
};

/* A state has a word for each of the lifter's registers, and these in the gap among them. */
enum {
  at_pc = 15, /* With bit 0 for Thumb. */
  at_flags = 16,
  at_q = 20,
  at_ge = 21,
  at_float_flags = 22,
  at_float_control = 26,
  at_thread_pointer = 27,
  at_data_hash = 28,
  at_vfp = 32,
  state_words = 96,
};
enum { rounding_shift = 22, cumulative_flags = 0x0800009f };

typedef struct {
  uint32_t number; /* Of the case: its line in `cases.txt` and its place in the array `cases`. */
  uint32_t start;
  uint32_t seed;
  uint32_t lane_bits;
  uint32_t has_floats;
  uint32_t float_control;
  /* This register's random value is moved so far, to point into the data. */
  uint32_t base;
  uint32_t adjustment;
} Run;

static inline uint64_t next_random(uint64_t* seed) {
  uint64_t mixed = *seed += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93;
  return mixed ^ mixed >> 32;
}

/* Half of them are at an edge. */
static inline uint64_t random_integer(uint64_t* seed, uint32_t bits) {
  const uint64_t any = next_random(seed);
  const uint64_t top = (uint64_t)1 << (bits - 1);
  switch (any >> 20 & 15) {
    case 0: return 0;
    case 1: return top;
    case 2: return top - 1 + any % 3;
    case 3: return any % 3 - 1;
    case 4: return any % (bits + 3);
    case 5: return -(any % (bits + 3));
    case 6: return ((uint64_t)1 << any % bits) - (any >> 63);
    case 7: return bits - 1 + any % 3;
    case 8: return bits == 32 ? (any & 0x01010101) * 0x7f + (any >> 32 & 0x01010101) * 0x80 : any >> any % bits;
    default: return next_random(seed);
  }
}

static inline uint64_t random_float(uint64_t* seed, uint32_t bits) {
  const uint64_t any = next_random(seed);
  const uint32_t point = bits == 64 ? 52 : 23;
  const uint64_t bias = bits == 64 ? 1023 : 127;
  const uint64_t fraction = next_random(seed) >> (64 - point);
  const uint64_t short_fraction = fraction >> (point - 2) << (point - 2);
  const uint64_t sign = any >> 63 << (bits - 1);
  switch (any >> 20 & 15) {
    case 0:
    case 1: return sign;
    case 2:
    case 3: return sign | (2 * bias + 1) << point;
    case 4: return sign | (2 * bias + 1) << point | fraction;
    case 5: return sign | any % 3 << point | fraction;
    case 6: return sign | (2 * bias - any % 3) << point | fraction;
    case 7: return sign | (bias + 30 + any % 3) << point | short_fraction;
    case 8:
    case 9: return sign | (bias - 1 + any % 3) << point | short_fraction;
    case 10: return next_random(seed);
    default: return sign | (bias - 26 + any % 44) << point | fraction;
  }
}

static inline void start_state(const Run* run, uint32_t* state) {
  uint64_t seed = run->seed;
  memset(state, 0, 4 * state_words);
  /* Registers must often be equal, or comparisons would show little. */
  const uint32_t common = random_integer(&seed, 32);
  for (int i = 0; i < at_pc; ++i) state[i] = next_random(&seed) % 4 ? random_integer(&seed, 32) : common;
  state[run->base] += run->adjustment;
  state[at_pc] = run->start;
  for (int i = at_flags; i < at_float_control; ++i) state[i] = next_random(&seed) & 1;
  state[at_ge] = (next_random(&seed) & 0x01010101) * 255;
  state[at_float_control] = run->float_control;
  for (uint32_t at = 0; at < 4 * (state_words - at_vfp); at += run->lane_bits / 8) {
    const uint64_t lane = (run->has_floats ? random_float : random_integer)(&seed, run->lane_bits);
    memcpy((char*)&state[at_vfp] + at, &lane, run->lane_bits / 8);
  }
}

static inline FILE* open_or_exit(const char* path, const char* mode) {
  FILE* file = fopen(path, mode);
  if (!file) perror(path), exit(2);
  return file;
}

static inline void map_image(uint32_t* first_data) {
  FILE* file = open_or_exit("image", "rb");
  const int protection = PROT_READ | PROT_WRITE | PROT_EXEC;
  if (mmap((void*)image_start, image_size, protection, MAP_PRIVATE | MAP_FIXED, fileno(file), 0) == MAP_FAILED)
    perror("mmap"), exit(2);
  memcpy(first_data, (void*)data_start, data_size);
}

/* Also puts the data back as they were. */
static inline uint32_t hash_data(const uint32_t* first_data) {
  uint32_t* data = (uint32_t*)data_start;
  uint32_t hash = 0;
  for (int i = 0; i < data_size / 4; ++i) {
    hash = (hash ^ hash >> 15 ^ data[i]) * 0x2c1b3c6d;
    data[i] = first_data[i];
  }
  return hash;
}
