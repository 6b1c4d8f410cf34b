// Builds a do-while loop in the middle of a block.
#pragma once

#include "legalize/term.h"

namespace lathe::legalize {

class Loop {
 public:
  // Ends the current block and starts the body, which has a variable for each initial value.
  Loop(ir::Builder& build, Span<const ir::Value> initial) : build_(build), body_(build.new_block()) {
    build.br(build.edge(body_, initial));
    build.start_block(body_);
    for (const ir::Value value : initial) build.phi(build.type(value));
  }
  Loop(ir::Builder& build, std::initializer_list<ir::Value> initial)
      : Loop(build, Span(initial.begin(), initial.size())) {}

  Term operator[](u32 variable) const { return {build_, build_.function().phis(body_)[variable]}; }

  // Ends the body and starts the block after it, which may use the values of the last iteration.
  void repeat_while(ir::Value condition, Span<const ir::Value> next) {
    const ir::BlockId exit = build_.new_block();
    build_.cond_br(condition, build_.edge(body_, next), build_.edge(exit));
    build_.start_block(exit);
  }
  void repeat_while(ir::Value condition, std::initializer_list<ir::Value> next) {
    repeat_while(condition, Span(next.begin(), next.size()));
  }

 private:
  ir::Builder& build_;
  ir::BlockId body_;
};

}  // namespace lathe::legalize
