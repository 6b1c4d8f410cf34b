// Parts the user's command line into what clang is told and what only lathe-cc understands.
#pragma once

#include <optional>

#include "lm32.h"
#include "words.h"

namespace lathe::cc {

enum class Language { c, cxx };

struct Request {
  Request(Language language, const Words& arguments);

  Words for_clang;
  Words for_lathe;              // From -Xlathe.
  bool optimizes = false;       // -flathe-optimizer
  bool shows_commands = false;  // -v or -###
  bool runs_commands = true;    // Not -###
  std::optional<Lm32> lm32;
};

}  // namespace lathe::cc
