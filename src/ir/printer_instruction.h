// Spells values and instructions in LLVM's syntax. Blocks, phis and edges are printer.cpp's job.
//
// Value 12 is %v12, parameter 0 is %a0, slot 3 is %slot3 and block 4 is %b4. Leaves are written where they are used.
// An operation that LLVM lacks takes several lines, with temporaries %t0, %t1 and so on.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "ir/printer.h"
#include "support/error.h"

namespace lathe::ir {

class InstructionPrinter {
 public:
  explicit InstructionPrinter(const Function& function);

  // For a lifted function: see print_lifted_function.
  void name_by_addresses();
  bool is_lifted() const { return !labels_.empty(); }
  std::string address_of(Value value) const;  // In hexadecimal. Empty if it has no location.
  std::string label(BlockId block) const;

  // Prints anything but a phi or a terminator.
  void print(Value value);
  // These may first print a line that the value needs.
  std::string name(Value value);
  std::string typed(Value value) { return concat(type_of(value), ' ', name(value)); }
  // Of a call, invoke, inline_asm or asm_br: all but the destinations.
  std::string spell_call(Value value);
  // Gathers several values in a struct, and returns its type and name.
  std::string pack(const std::string& type, Span<const Value> members);

  std::string type_of(Value value) const;
  // The instruction that an Op::result belongs to.
  Value producer(Value result) const { return Value(result.index - function_[result].payload() - 1); }
  // "%v12 = ", or nothing if the instruction gives no value.
  std::string assignment(Value value) const;

  template <typename... Parts>
  void line(const Parts&... parts) {
    append(out.text, "  ", parts..., '\n');
  }

  PrintedFunction out;

 private:
  // An argument of an intrinsic.
  struct Argument {
    std::string type;
    std::string value;
    std::string attributes = {};
  };
  using Arguments = std::vector<Argument>;

  template <typename... Parts>
  std::string temporary(const Parts&... parts) {
    std::string label = concat("%t", temporary_count_++);
    line(label, " = ", parts...);
    return label;
  }

  u32 number(Value value) const { return is_lifted() ? numbers_[value.index] : value.index; }
  std::string spell(Type type) const;
  std::string leaf(Value value);
  std::string address_as(Type type, const std::string& pointer) const;
  void declare(std::string declaration);
  Arguments arguments(Value value);
  // `overloads` are the types that the intrinsic's name lists.
  std::string spell_intrinsic(const std::string& result, std::string_view base, std::initializer_list<Type> overloads,
                              const Arguments& list, u32 flags = 0);

  std::string expression(Value value);
  std::string call_intrinsic(Value value, std::string_view base, std::initializer_list<Type> overloads,
                             const Arguments& extra = {});
  std::string constrained(Value value);
  std::string conversion(std::string_view opcode, Value value);
  std::string spell_bitcast(Value value);
  std::string high_product(Value value, std::string_view extension);
  std::string word_cast(Value value);
  std::string overflow(Value value);
  std::string spell_math(Value value);
  std::string reduction(Value value);
  std::string spell_mask(Value value);
  std::string lane_operation(Value value);
  std::string build(Value value);
  std::string memory(Value value);
  std::string exchange(Access access, Type type, const std::string& operands);
  std::string exchange_pair(Value value);
  std::string block_operation(Value value);
  std::string masked(Value value, std::string_view base, u32 address_index);
  std::string machine_operation(Value value);
  std::string spell_landing_pad(Value value);
  std::string unknown(Value value);

  const Function& function_;
  const Module& module_;
  u32 temporary_count_ = 0;
  std::unordered_set<std::string> declared_;
  std::vector<u32> numbers_;         // Of a lifted function's values,
  std::vector<std::string> labels_;  // and the names of its blocks.
};

}  // namespace lathe::ir
