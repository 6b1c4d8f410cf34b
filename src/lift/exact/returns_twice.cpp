// An ordinary function pushes its return address or returns to it. One that does anything else with it first, or
// tail-calls one that does, may be keeping it for later. A wrong guess that it does costs only speed. An import has no
// code to look at, but it has a name.

#include "lift/exact/returns_twice.h"

#include <algorithm>

#include "target/arm/registers.h"

namespace lathe::lift {
namespace {

constexpr std::string_view known_names[] = {"setjmp",      "_setjmp",    "__setjmp",   "sigsetjmp",
                                            "__sigsetjmp", "getcontext", "swapcontext"};

bool keeps_return_address(const Image& image, const CodeMap& map, const Function& function) {
  constexpr u32 link = 1 << arm::lr, stack = 1 << arm::sp, counter = 1 << arm::pc;
  std::optional<bool> answer;
  for (const BlockId id : function.blocks) {
    for_each_instruction(image, map[id], [&](const arm::Decoded& instruction) {
      if (answer || !instruction) return;
      const u32 written = instruction.written_registers();
      if (instruction.read_registers() & link && !(written & counter)) {
        answer = !(written & stack);
      } else if (written & link) {
        answer = false;
      }
    });
    if (answer) return *answer;
  }
  return false;
}

}  // namespace

std::vector<u8> find_returns_twice(const Image& image, const CodeMap& map) {
  std::vector<u8> returns_twice;
  std::vector<std::pair<FunctionId, FunctionId>> tail_calls;
  for (const FunctionId id : map.ids()) {
    const Function& function = map[id];
    returns_twice.push_back(function.import ? std::ranges::count(known_names, image[function.import].name) != 0
                                            : keeps_return_address(image, map, function));
    for (const BlockId block : function.blocks)
      map.for_each_edge(map[block], [&](const Edge& edge) {
        if (edge.function && !edge.block) tail_calls.emplace_back(id, edge.function);
      });
  }
  constexpr u32 longest_chain = 4;  // A veneer, a wrapper or two, and an entry of the PLT.
  for (u32 round = 0; round < longest_chain; ++round)
    for (const auto& [caller, callee] : tail_calls) returns_twice[caller.index] |= returns_twice[callee.index];
  return returns_twice;
}

}  // namespace lathe::lift
