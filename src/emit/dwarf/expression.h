// Turns LLVM's expressions on a variable's address into DWARF's location descriptions (DWARF 5, section 2.6).
#pragma once

#include "emit/dwarf/dwarf.h"

namespace lathe::emit::dwarf {

using Expression = Span<const u64>;

// The bits of a variable that an expression describes. A size of 0 means all of them.
struct Portion {
  u64 offset = 0;
  u64 size = 0;
};

// False if it is malformed, or has an operation that is LLVM's own. The rest of this file takes only those that pass.
bool is_expressible(Expression expression);
Portion portion_of(Expression expression);
// All but the mark of its portion.
void write_operations(Data& out, Expression expression);

// Joins the portions of one variable, which come in order of offset. One that overlaps an earlier one is left out.
class LocationWriter {
 public:
  explicit LocationWriter(Data& out) : out_(out) {}

  void add(const Home& home, Expression expression);
  // With no global, the expression gives the value by itself.
  void add(const ir::Module& module, ir::GlobalId global, Expression expression);

 private:
  bool start(Portion portion);
  void finish(Expression expression);
  void end_piece(u64 bits);

  Data& out_;
  u64 covered_ = 0;  // In bits.
};

}  // namespace lathe::emit::dwarf
