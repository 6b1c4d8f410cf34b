// Writes the text that dump.h describes. It is most wanted when a function is broken, so it checks each index.
#include "machine/dump.h"

#include <cmath>

#include "machine/target.h"
#include "support/error.h"

namespace lathe::machine {
namespace {

// Gives nothing the first time, and a separator after that.
class Separator {
 public:
  explicit Separator(std::string_view text = ", ") : text_(text) {}
  std::string_view operator()() { return used_++ ? text_ : std::string_view(); }

 private:
  std::string_view text_;
  u32 used_ = 0;
};

class Dumper {
 public:
  explicit Dumper(const Function& function) : function_(function), registers_(function.target.registers) {}

  void write_function() {
    write("machine function @", function_.source.global().name, " {\n");
    for (const SlotId slot : function_.slots.ids()) write_slot(slot);
    for (u32 index = 0; index < function_.constants.size(); ++index) write_constant(index);
    for (u32 index = 0; index < function_.jump_tables.size(); ++index) {
      write("  table", index, ':');
      for (const BlockId block : function_.jump_tables[index]) write(" b", block.index);
      write('\n');
    }
    for (u32 index = 0; index < function_.labels.size(); ++index)
      if (const BlockId block = function_.labels[index].block) write("  label", index, ": b", block.index, '\n');
    for (const Inst& recipe : function_.recipes) {
      write("  recipe ");
      write_inst(recipe);
      write('\n');
    }
    for (const BlockId block : function_.order) write_block(block);
    write("}\n");
  }

  void write_block(BlockId id) {
    const Block& block = function_.blocks[id];
    write('b', id.index);
    write_list(function_.phis(id));
    write(':');
    if (block.is_landing_pad) write(" landing pad");
    if (block.align_log2) write(" align ", 1 << block.align_log2);
    if (block.frequency != 1) write_comment("frequency ", short_decimal(block.frequency));
    write('\n');
    for (const Inst& inst : function_.code(id)) {
      if (inst.opcode == generic::nop) continue;
      write("  ");
      write_inst(inst);
      if (inst.location) {
        const ir::Location& location = function_.source.tables().locations[inst.location];
        write_comment(location.line, ':', location.column);
      }
      write('\n');
    }
    write_edges(id);
  }

  void write_inst(const Inst& inst) {
    const Function::Operands operands = function_.operands(inst);
    Separator between_definitions;
    bool defines = false;
    for (const Operand& operand : operands) {
      if (!operand.is_def()) continue;
      write(between_definitions());
      write_operand(operand);
      defines = true;
    }
    if (defines) write(" = ");
    write(inst.opcode < function_.target.instructions.size() ? function_.info(inst).name : "?");
    if (inst.opcode == generic::unwind) return write_unwind(function_.unwind_steps[operands[0].value]);
    Separator between_uses(",");
    for (const Operand& operand : operands) {
      if (operand.is_def()) continue;
      write(between_uses(), ' ');
      write_operand(operand);
    }
  }

  std::string text;

 private:
  template <typename... Parts>
  void write(const Parts&... parts) {
    append(text, parts...);
  }

  template <typename... Parts>
  void write_comment(const Parts&... parts) {
    constexpr size_t column = 64;
    const size_t width = text.size() - (text.rfind('\n') + 1);
    text.append(width < column ? column - width : 1, ' ');
    write("; ", parts...);
  }

  static std::string short_decimal(float number) {
    std::string digits = std::to_string(number);
    while (digits.back() == '0') digits.pop_back();
    if (digits.back() == '.') digits.pop_back();
    return digits;
  }

  std::string_view name_of(Reg reg) const { return reg < registers_.names.size() ? registers_.names[reg] : "?"; }
  std::string_view name_of_class(RegClass id) const {
    return id < registers_.classes.size() ? registers_.classes[id].name : "?";
  }

  void write_slot(SlotId id) {
    static constexpr std::string_view kinds[] = {"local", "spill", "incoming"};
    const Slot& slot = function_.slots[id];
    write("  slot", id.index, ": ", kinds[static_cast<u8>(slot.kind)], ", size ", slot.size, ", align ",
          slot.alignment);
    if (slot.offset) write(", offset ", slot.offset);
    write('\n');
  }

  void write_constant(u32 index) {
    constexpr std::string_view digits = "0123456789abcdef";
    write("  constant", index, ':');
    for (const u8 byte : function_.constants[index].bytes) write(' ', digits[byte >> 4], digits[byte & 15]);
    write('\n');
  }

  void write_edges(BlockId block) {
    const Span<const Edge> edges = function_.edges(block);
    if (edges.empty()) return;
    write("  -> ");
    Separator separator;
    for (const Edge& edge : edges) {
      write(separator(), 'b', edge.target.index);
      if (edge.target.index < function_.block_count()) write_list(function_.arguments(edge));
      if (edge.target == function_.blocks[block].unwinds_to) write(" on unwinding");
      if (edges.size() > 1) write(' ', std::lround(edge.probability * 100), '%');
    }
    write('\n');
  }

  void write_list(Function::Operands operands) {
    if (operands.empty()) return;
    write('(');
    Separator separator;
    for (const Operand& operand : operands) {
      write(separator());
      write_operand(operand);
    }
    write(')');
  }

  void write_unwind(const UnwindStep& step) {
    static constexpr std::string_view kinds[] = {"define_cfa", "cfa_offset",     "cfa_register", "saved_at",
                                                 "restored",   "remember_state", "restore_state"};
    write(' ', kinds[static_cast<u8>(step.kind)]);
    if (step.reg != no_reg) write(" $", name_of(step.reg));
    if (step.offset) write(' ', step.offset);
  }

  void write_operand(const Operand& operand) {
    switch (operand.kind) {
      case OperandKind::global: write_global(ir::GlobalId(operand.value)); break;
      case OperandKind::external: write('&', function_.source.tables().externals[operand.value]); break;
      case OperandKind::constant: write("constant", operand.value); break;
      case OperandKind::jump_table: write("table", operand.value); break;
      case OperandKind::block: write('b', operand.value); break;
      case OperandKind::label: write("label", operand.value); break;
      case OperandKind::none: write('_'); break;
      case OperandKind::vreg: return write_vreg(operand);
      case OperandKind::physical: write('$', name_of(operand.reg)); break;
      case OperandKind::immediate:
      case OperandKind::wide_immediate: write(function_.immediate(operand)); break;
      case OperandKind::slot: write("slot", operand.value); break;
      case OperandKind::spilled: return write_spilled(operand.vreg());
      case OperandKind::clobbers: write_clobbers(function_.clobber_sets[operand.value]); break;
      case OperandKind::extra: write('#', operand.value); break;
    }
    if (operand.detail) write('.', u32{operand.detail});
  }

  void write_global(ir::GlobalId id) {
    const ir::Module& module = function_.source.module();
    if (id.index < module.globals.size() && !module[id].name.empty()) return write('@', module[id].name);
    write('@', id.index);
  }

  // One of several units is written as their range.
  void write_register(const Operand& operand) {
    const u32 width = operand.value < function_.vregs.size() ? function_.width(operand.vreg()) : 1;
    write(name_of(operand.reg));
    if (width > 1 && operand.reg % width == 0) write('-', name_of(operand.reg + width - 1));
  }

  void write_vreg(const Operand& operand) {
    write('%', operand.value);
    if (operand.part()) write('+', operand.part());
    if (operand.is_def() && operand.value < function_.vregs.size())
      write(':', name_of_class(function_.vregs[operand.vreg()].reg_class));
    if (operand.reg != no_reg && !operand.has(Operand::fixed)) {
      write('=');
      write_register(operand);
    }
    if (!operand.has(Operand::fixed | Operand::tied | Operand::early | Operand::late)) return;
    Separator separator(" ");
    write('{');
    if (operand.has(Operand::fixed)) {
      write(separator());
      write_register(operand);
    }
    if (operand.has(Operand::tied)) write(separator(), "tied");
    if (operand.has(Operand::early)) write(separator(), "early");
    if (operand.has(Operand::late)) write(separator(), "late");
    write('}');
  }

  void write_spilled(VReg vreg) {
    write("[%", vreg.index);
    if (vreg.index < function_.vregs.size() && function_.vregs[vreg].slot)
      write(" in slot", function_.vregs[vreg].slot.index);
    write(']');
  }

  // Runs of registers are written as ranges, since a call clobbers dozens.
  void write_clobbers(RegSet regs) {
    write("clobbers(");
    Separator separator(" ");
    while (!regs.empty()) {
      const Reg first = regs.first();
      Reg last = first;
      while (last + 1U < RegSet::capacity && regs.has(last + 1)) ++last;
      write(separator(), name_of(first));
      if (last != first) write('-', name_of(last));
      regs -= RegSet::range(first, last);
    }
    write(')');
  }

  const Function& function_;
  const RegisterInfo& registers_;
};

}  // namespace

std::string dump(const Function& function, const Inst& inst) {
  Dumper dumper(function);
  dumper.write_inst(inst);
  return std::move(dumper.text);
}

std::string dump(const Function& function, BlockId block) {
  Dumper dumper(function);
  dumper.write_block(block);
  return std::move(dumper.text);
}

std::string dump(const Function& function) {
  Dumper dumper(function);
  dumper.write_function();
  return std::move(dumper.text);
}

}  // namespace lathe::machine
