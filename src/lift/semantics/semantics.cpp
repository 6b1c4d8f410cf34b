// Joins each row of the instruction table to the operation of its mnemonic.

#include "lift/semantics/semantics.h"

#include <algorithm>
#include <vector>

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

struct Meaning {
  void (*lift)(Lifter&) = nullptr;
  Span<const arm::Field> fields;
};

class Meanings {
 public:
  Meanings() {
    for (const Span<const Operation> group :
         {arithmetic_operations, multiply_operations, packed_operations, memory_operations, system_operations,
          float_operations, vector_operations, lane_operations})
      for (const Operation& operation : group) add(operation);
    std::sort(operations_.begin(), operations_.end(), [](auto& a, auto& b) { return a.name < b.name; });
    for (const machine::Opcode opcode : arm::opcodes_by_mnemonic) {
      const arm::Syntax& syntax = arm::syntaxes[opcode];
      const std::string_view text = syntax.text;
      const size_t field_count = std::count(text.begin(), text.end(), '$');
      if (const Operation* operation = operation_for(opcode, text.substr(0, text.find(' '))))
        rows_[opcode] = {operation->lift, {syntax.fields, field_count}};
    }
  }

  const Meaning& operator[](machine::Opcode opcode) const { return rows_[opcode]; }

 private:
  void add(Operation operation) {
    for (size_t space; (space = operation.name.find(' ')) != std::string_view::npos;) {
      operations_.push_back({operation.name.substr(0, space), operation.lift});
      operation.name.remove_prefix(space + 1);
    }
    operations_.push_back(operation);
  }

  const Operation* named(std::string_view name) const {
    const auto found = std::partition_point(operations_.begin(), operations_.end(),
                                            [&](const Operation& operation) { return operation.name < name; });
    return found != operations_.end() && found->name == name ? &*found : nullptr;
  }

  const Operation* operation_for(machine::Opcode opcode, std::string_view mnemonic) const {
    const std::string_view stem = mnemonic.substr(0, mnemonic.find('.'));
    for (const std::string_view name : {mnemonic, mnemonic.substr(0, stem.size() + 2), stem})
      if (const Operation* operation = named(name)) return operation;
    const bool has_suffix = stem.ends_with('s') && arm::instruction_table[opcode].has(machine::InstInfo::writes_flags);
    return has_suffix ? named(stem.substr(0, stem.size() - 1)) : nullptr;
  }

  std::vector<Operation> operations_;
  Meaning rows_[arm::opcode_count];
};

}  // namespace

void lift_instruction(Processor& processor, const arm::Decoded& instruction, RegSet live_after) {
  static const Meanings meanings;
  const Meaning& meaning = meanings[instruction.opcode];
  if (!instruction || !meaning.lift) return processor.trap(Trap::unknown);
  Lifter lifter(processor, instruction, meaning.fields, live_after);
  meaning.lift(lifter);
  lifter.finish();
}

}  // namespace lathe::lift
