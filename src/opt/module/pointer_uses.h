// What a function does with its arguments, its own frame and the globals that it names.
//
// One walk follows each pointer back, through offsets and phis, to a root: a leaf or a dynamic alloca. A root escapes
// when the walk loses track of it. What is then done to its object is put down to memory at large.
#pragma once

#include "ir/function.h"

namespace lathe::opt {

namespace use {
inline constexpr u8 named = 1 << 0;  // Set with any of the others.
inline constexpr u8 read = 1 << 1;
inline constexpr u8 written = 1 << 2;
inline constexpr u8 escaped = 1 << 3;
inline constexpr u8 called = 1 << 4;
inline constexpr u8 confused = 1 << 5;  // Some of the accesses that were put down to it may go elsewhere.
}  // namespace use

class PointerUses {
 public:
  // `order` is the reachable blocks in reverse post-order.
  PointerUses(const ir::Function& function, Span<const ir::BlockId> order);

  ir::Value root(ir::Value value) const;  // None if it is not known.
  u8 of_root(ir::Value root) const { return uses_[root]; }
  u8 elsewhere() const { return elsewhere_; }  // Through pointers with no known root.
  u8 hidden() const { return hidden_; }        // To state that no pointer reaches, such as malloc's.

  // Whether the root's object ends with the function.
  bool is_in_frame(ir::Value root) const;
  bool frame_escapes() const;

 private:
  void note(ir::Value value, u8 uses);
  void visit(ir::Value value);
  void visit_call(const ir::Inst& call);
  void visit_edge(const ir::Edge& edge);

  enum class Progress : u8 { unseen, entered, visited };

  const ir::Function& function_;
  IdVec<ir::Value, ir::Value> roots_;  // Of phis and offsets.
  IdVec<ir::Value, u8> uses_;
  IdVec<ir::BlockId, Progress> progress_;
  u8 elsewhere_ = 0;
  u8 hidden_ = 0;
};

}  // namespace lathe::opt
