// Lifts cases to functions that work on a state of runs.h, and follows them through one state without running them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/printer.h"
#include "lift/semantics/semantics.h"

namespace lathe::lift {

// Only its last instruction may have both a condition and an action.
using Case = std::vector<arm::Decoded>;

// Where a case goes if every condition holds.
struct Forecast {
  struct Access {
    u32 address;
    u32 size;
    bool is_store;
  };

  std::vector<Access> accesses;
  std::optional<u32> target;
  bool calls_by_name = false;
};

class CaseModule {
 public:
  CaseModule();

  void add(const Case& instructions);
  std::string text() const;  // With the array `cases` of all the functions.
  Forecast forecast(const Case& instructions, const u32* state, Span<const u8> image);

 private:
  const ir::FunctionAttributes attributes_;
  const ir::Param state_param_{ir::Type::pointer(64)};
  ir::Module module_;
  Arena arena_;
  EffectFinder finder_;
  std::vector<ir::PrintedFunction> functions_;
};

}  // namespace lathe::lift
