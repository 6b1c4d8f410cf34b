#include "target/ppc64/entry_code.h"

#include "emit/data.h"
#include "emit/names.h"

namespace lathe::ppc64 {
namespace {

using machine::InstInfo;

constexpr machine::Reg toc_pointer = 2;
constexpr u32 instruction_size = 4;

// A callee's local entry point, the linker's stubs and inline assembly all count on r2 without naming it.
bool needs_toc(const machine::Function& function) {
  for (const machine::BlockId block : function.order) {
    for (const machine::Inst& inst : function.code(block)) {
      if (inst.opcode < machine::generic::first_target) continue;
      const InstInfo& info = function.info(inst);
      if (info.has(InstInfo::call) || (info.has(InstInfo::variadic) && !info.has(InstInfo::returns))) return true;
      for (const machine::Operand& operand : function.operands(inst))
        if (operand.is_register() && operand.reg == toc_pointer) return true;
    }
  }
  return false;
}

}  // namespace

u8 GlobalEntry::encode(const machine::Function& function, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) const {
  constexpr u32 rel16_lo = 250;
  constexpr u32 rel16_ha = 252;
  constexpr u8 local_entry_at_8 = 3 << 5;
  if (!needs_toc(function)) return 0;
  const bool is_big_endian = function.source.module().types.layout.is_big_endian();
  const auto add = [&](u32 word, u32 relocation) {
    const u32 field = bytes.size() + (is_big_endian ? 2 : 0);
    fixups.push_back({field, relocation, {emit::SymbolKind::data_base, 0}, field});
    emit::store_integer(bytes.extend(instruction_size), word, instruction_size, is_big_endian);
  };
  add(0x3c4c0000, rel16_ha);  // addis r2, r12
  add(0x38420000, rel16_lo);  // addi r2, r2
  return local_entry_at_8;
}

void GlobalEntry::print(const machine::Function& function, std::string& out) const {
  if (!needs_toc(function)) return;
  const ir::GlobalId id = function.source.id();
  const ir::Global& global = function.source.global();
  const std::string start = concat(".LGE", id.index);
  append(out, start, ":\n\taddis\t2, 12, .TOC.-", start, "@ha\n\taddi\t2, 2, .TOC.-", start, "@l\n\t.localentry\t");
  const bool has_own_name = !global.name.empty() && !emit::is_private(global);
  has_own_name ? emit::append_name(out, global.name) : emit::append_global(out, function.source.module(), id);
  append(out, ", .-", start, '\n');
}

}  // namespace lathe::ppc64
