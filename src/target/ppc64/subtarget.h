// The machine and system that a function is compiled for.
#pragma once

#include "target/ppc64/features.h"

namespace lathe::ppc64 {

enum class Abi : u8 { elf_v1, elf_v2, aix };

struct Subtarget {
  bool has(Feature feature) const { return features.has(feature); }
  friend bool operator==(const Subtarget&, const Subtarget&) = default;

  Features features;
  Abi abi;
  bool is_big_endian;
};

}  // namespace lathe::ppc64
