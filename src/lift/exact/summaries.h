// What each function of an image reads, changes and must give back, so that exact code moves only live registers.
//
// A direct call follows no convention: the sets come from the code on both sides, so a routine may take an argument in
// ip or answer in the flags. Only a call through a pointer falls back on the AAPCS, and every function gives back what
// that promises, since any may be called so.
#pragma once

#include <vector>

#include "lift/exact/function_lifter.h"

namespace lathe::lift {

// In this order, these are the parameters of every exact function.
inline constexpr Reg passed_registers[] = {arm::r0, arm::r1, arm::r2, arm::r3, arm::sp, arm::lr};
// It returns the address to which it went, and then these.
inline constexpr Reg returned_registers[] = {arm::r0, arm::sp};

class Summaries {
 public:
  // `threads` is the most to use, or 0 for one on each core.
  Summaries(const Image& image, const CodeMap& map, u32 threads);

  const Flow& flow(FunctionId id) const { return flows_[id.index]; }
  // The callee of a call or a tail call, if the image has its code.
  FunctionId known_callee(const Node& node) const {
    return node.callee && !map_[node.callee].blocks.empty() ? node.callee : FunctionId();
  }
  Transfer transfer(FunctionId id, const Node& node) const;

 private:
  struct Summary {
    RegSet reads;
    RegSet changes;
    RegSet wanted;  // Live after some call of it.
    std::vector<FunctionId> callers;

    RegSet results() const { return wanted & changes; }
  };

  Transfer call(const Node& node) const;
  Transfer jump(FunctionId id, const Node& node) const;
  void find_changes();
  void find_reads();

  const CodeMap& map_;
  std::vector<Flow> flows_;
  std::vector<Summary> summaries_;
};

}  // namespace lathe::lift
