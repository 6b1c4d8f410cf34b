// LatticeMico32, which clang lacks. Big-endian ARM with the old ABI lays out data and passes arguments as GCC does for
// LM32, so clang compiles for that, and GNU's tools for LM32 take the place of those that it would run.
#pragma once

#include "words.h"

namespace lathe::cc {

class Lm32 {
 public:
  static bool is_named_by(std::string_view triple) { return triple == "lm32" || triple.starts_with("lm32-"); }

  Lm32(std::string triple, std::string sysroot, bool has_headers);

  // False unless it is one of GCC's flags for the optional hardware.
  bool take_flag(std::string_view flag);

  const std::string& triple() const { return triple_; }
  Words clang_flags() const;
  Words lathe_flags() const;
  // What to run in place of a job that assembles or links.
  Words tool_for(const Words& job) const;

 private:
  Words assembler_for(const Words& job) const;
  Words linker_for(const Words& job) const;

  std::string triple_;
  std::string sysroot_;  // Holds `include` and `lib`. Empty if there is none.
  bool has_headers_;
  Words hardware_;
};

}  // namespace lathe::cc
