// Prints a function's blocks, and turns edge arguments back into LLVM's phis.
//
// A phi there names the block that an edge leaves, so two edges that join the same blocks must carry the same values.
// Where they do not, the later one gets a block of its own. So does an edge that carries one of several results of its
// own terminator, which has to be taken out of their struct somewhere.
//
// A phi's inputs are known only once its predecessors have been printed. So bodies are printed first, and the phis are
// put in front of them afterwards.
#include "ir/printer.h"

#include <algorithm>
#include <utility>

#include "ir/printer_instruction.h"
#include "ir/printer_syntax.h"

namespace lathe::ir {
namespace {

using syntax::add_item;

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, bool marks_values)
      : function_(function),
        marks_values_(marks_values),
        values_(function),
        phi_inputs_(function.insts.size()),
        arrivals_(function.block_count()) {}

  PrintedFunction print_lifted() {
    values_.name_by_addresses();
    return print();
  }

  PrintedFunction print() {
    std::vector<std::string> bodies;
    for (const BlockId block : function_.order) {
      if (block == function_.entry()) print_slots();
      for (const Value value : function_.body(block)) {
        mark(value);
        const size_t start = text().size();
        values_.print(value);
        add_addresses(value, start);
      }
      print_terminator(block);
      bodies.push_back(std::exchange(text(), {}));
    }
    append(text(), syntax::prototype(function_.module(), function_.id(), function_.signature, true), " {\n");
    for (u32 index = 0; index < bodies.size(); ++index) {
      const BlockId block = function_.order[index];
      append(text(), values_.label(block), ":\n");
      for (const Value phi : function_.phis(block)) print_phi(phi);
      text() += bodies[index];
    }
    text() += "}\n";
    for (const Label& label : function_.labels)
      if (label.global && label.block) values_.out.labels.push_back({label.global, '%' + values_.label(label.block)});
    return std::move(values_.out);
  }

 private:
  // The first edge to a block from the one being printed, and what it gave to each phi.
  struct Arrival {
    BlockId source;
    Span<const Value> arguments;
    std::vector<std::string> names;
  };

  std::string& text() { return values_.out.text; }

  void mark(Value value) {
    if (marks_values_) append(text(), "; ", value.index, '\n');
  }

  // Ends the first line of each statement from `start` on with the address of the instruction that the value came from.
  void add_addresses(Value value, size_t start) {
    constexpr size_t column = 72;
    const std::string address = values_.is_lifted() ? values_.address_of(value) : "";
    if (address.empty()) return;
    for (size_t end; (end = text().find('\n', start)) != std::string::npos; start = text().find('\n', end) + 1) {
      if (text().compare(start, 4, "    ") == 0 || text()[start + 2] == ']') continue;
      text().insert(end, concat(std::string(column - std::min(end - start, column - 2), ' '), "; 0x", address));
    }
  }

  void print_slots() {
    const TypeTable& types = function_.module().types;
    const IdVec<SlotId, StackSlot>& slots = function_.tables().slots;
    std::vector<bool> is_used(slots.size());
    for (const Inst& inst : function_.insts)
      if (inst.op() == Op::stack_slot || inst.op() == Op::lifetime_start || inst.op() == Op::lifetime_end)
        is_used[inst.payload()] = true;
    for (const SlotId id : slots.ids()) {
      if (!is_used[id.index]) continue;
      const StackSlot& slot = slots[id];
      const bool has_type = !slot.type.is_void() && types.size(slot.type) == slot.size;
      values_.line("%slot", id.index, " = alloca ",
                   has_type ? syntax::type_name(types, slot.type) : syntax::byte_array(slot.size), ", align ",
                   slot.alignment);
    }
  }

  void print_phi(Value phi) {
    mark(phi);
    const size_t start = text().size();
    values_.line(values_.assignment(phi), "phi ", values_.type_of(phi), ' ', phi_inputs_[phi.index]);
    add_addresses(phi, start);
  }

  std::vector<std::string> name_arguments(const Edge& edge) {
    std::vector<std::string> names;
    for (const Value argument : function_.arguments(edge)) names.push_back(values_.name(argument));
    return names;
  }

  void add_phi_inputs(BlockId target, const std::vector<std::string>& names, const std::string& source) {
    for (u32 index = 0; index < names.size(); ++index)
      add_item(phi_inputs_[function_.phis(target)[index].index], concat("[ ", names[index], ", %", source, " ]"));
  }

  bool needs_own_block(BlockId block, const Edge& edge) const {
    const Value terminator = function_.terminator(block);
    if (function_.op(terminator) == Op::indirect_br) return false;  // Its edges to one block are all the same edge.
    const Span<const Value> arguments = function_.arguments(edge);
    const Arrival& first = arrivals_[edge.target.index];
    if (first.source == block) return !std::ranges::equal(arguments, first.arguments);
    return std::ranges::any_of(arguments, [&](Value argument) {
      return function_.op(argument) == Op::result && values_.producer(argument) == terminator;
    });
  }

  // Gives an edge's values to the phis, and returns its `label` operand. A block of its own is added to `detours`.
  std::string take_edge(BlockId block, u32 index, std::string& detours) {
    const Edge& edge = function_.edges(block)[index];
    if (needs_own_block(block, edge)) {
      const std::string detour = concat(values_.label(block), ".edge", index);
      std::swap(text(), detours);
      append(text(), detour, ":\n");
      add_phi_inputs(edge.target, name_arguments(edge), detour);
      values_.line("br label %", values_.label(edge.target));
      std::swap(text(), detours);
      return "label %" + detour;
    }
    Arrival& first = arrivals_[edge.target.index];
    if (first.source != block) first = {block, function_.arguments(edge), name_arguments(edge)};
    add_phi_inputs(edge.target, first.names, values_.label(block));
    return "label %" + values_.label(edge.target);
  }

  void print_terminator(BlockId block) {
    mark(function_.terminator(block));
    std::string detours;
    std::vector<std::string> labels;
    for (u32 index = 0; index < function_.edges(block).size(); ++index)
      labels.push_back(take_edge(block, index, detours));
    const Value terminator = function_.terminator(block);
    const size_t start = text().size();
    values_.line(values_.assignment(terminator), spell_terminator(terminator, labels), weights(block));
    add_addresses(terminator, start);
    text() += detours;
  }

  static std::string join(Span<const std::string> labels) {
    std::string list;
    for (const std::string& label : labels) add_item(list, label);
    return list;
  }

  std::string spell_terminator(Value value, Span<const std::string> labels) {
    const Span<const Value> operands = function_.operands(value);
    switch (function_.op(value)) {
      case Op::br: return "br " + labels[0];
      case Op::cond_br: return concat("br ", values_.typed(operands[0]), ", ", join(labels));
      case Op::switch_br:
      case Op::table_br: return spell_switch(value, labels);
      case Op::indirect_br: return concat("indirectbr ", values_.typed(operands[0]), ", [", join(labels), ']');
      case Op::invoke: return concat(values_.spell_call(value), " to ", labels[0], " unwind ", labels[1]);
      case Op::asm_br: return concat(values_.spell_call(value), " to ", labels[0], " [", join(labels.subspan(1)), ']');
      case Op::resume: return "resume " + values_.typed(operands[0]);
      case Op::ret:
        if (operands.size() < 2) return operands.empty() ? "ret void" : "ret " + values_.typed(operands[0]);
        return "ret " + values_.pack(syntax::result_type(function_.module().types, function_.signature), operands);
      default: return "unreachable";
    }
  }

  // A table's index is known to be in range, so its first entry can serve as the default.
  std::string spell_switch(Value value, Span<const std::string> labels) {
    const Span<const Value> operands = function_.operands(value);
    const bool is_table = function_.op(value) == Op::table_br;
    std::string spelled = concat("switch ", values_.typed(operands[0]), ", ", labels[0], " [\n");
    for (u32 index = 1; index < labels.size(); ++index)
      append(spelled, "    ",
             is_table ? concat(function_.type(operands[0]), ' ', index) : values_.typed(operands[index]), ", ",
             labels[index], '\n');
    return spelled + "  ]";
  }

  std::string weights(BlockId block) const {
    const Span<const Edge> edges = function_.edges(block);
    if (edges.size() < 2 || std::ranges::none_of(edges, &Edge::weight)) return "";
    std::string list = R"(, !prof !{!"branch_weights")";
    for (const Edge& edge : edges) append(list, ", i32 ", edge.weight);
    return list + '}';
  }

  const Function& function_;
  bool marks_values_;
  InstructionPrinter values_;
  std::vector<std::string> phi_inputs_;  // Indexed by value.
  std::vector<Arrival> arrivals_;        // Indexed by block.
};

}  // namespace

PrintedFunction print_function(const Function& function, bool marks_values) {
  return FunctionPrinter(function, marks_values).print();
}

PrintedFunction print_lifted_function(const Function& function) {
  return FunctionPrinter(function, false).print_lifted();
}

}  // namespace lathe::ir
