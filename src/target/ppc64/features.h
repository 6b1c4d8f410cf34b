// The parts of the Power ISA that a function may use, beyond those of the first 64-bit processors.
#pragma once

#include <initializer_list>
#include <string_view>

#include "support/basics.h"

namespace lathe::ppc64 {

// Named as in LLVM's attributes.
enum class Feature : u8 {
  altivec,
  fsqrt,
  mfocrf,
  fprnd,  // POWER5+: rounding to an integral value.
  cmpb,   // POWER6
  fcpsgn,
  lfiwax,
  isel,  // POWER7
  popcntd,
  ldbrx,
  fpcvt,  // Conversions of unsigned integers, and of integers to float.
  vsx,
  power8_vector,  // POWER8
  direct_move,
  crypto,
  partword_atomics,
  quadword_atomics,
};

class Features {
 public:
  constexpr Features() = default;
  constexpr Features(std::initializer_list<Feature> features) {
    for (const Feature feature : features) bits_ |= bit(feature);
  }
  // From a CPU's name and a list such as "+altivec,-vsx". An unknown or empty name is the baseline, "ppc64".
  static Features parse(std::string_view cpu, std::string_view list);

  constexpr bool has(Feature feature) const { return bits_ & bit(feature); }
  constexpr bool has_all(Features others) const { return (others.bits_ & ~bits_) == 0; }
  friend constexpr bool operator==(Features, Features) = default;

 private:
  static constexpr u32 bit(Feature feature) { return 1U << static_cast<u8>(feature); }

  u32 bits_ = 0;
};

}  // namespace lathe::ppc64
