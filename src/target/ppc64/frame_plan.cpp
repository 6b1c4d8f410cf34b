// Chooses the registers that address a frame, and lays the frame out. frame_plan.h has the picture.
#include "target/ppc64/frame_plan.h"

#include <algorithm>

#include "machine/frame.h"
#include "support/error.h"

namespace lathe::ppc64 {
namespace {

using machine::Function;
using machine::Reg;
using machine::RegSet;
using machine::Slot;

// "Protected Zone": signal handlers leave this much below r1 alone. It holds every general and floating-point register
// that can need saving.
constexpr u64 red_zone_size = 288;
constexpr u32 vector_size = 16;
constexpr u64 max_alignment = 1 << 29;

u64 saves_size(const FrameLayout& layout) {
  return align_to(layout.saved.size() * doubleword, vector_size) + layout.saved_vectors.size() * vector_size;
}

// A traceback table only counts the saved registers of each bank, so they must be its last ones.
RegSet up_to_last_of_banks(RegSet saved) {
  for (const RegSet bank : {general_registers, float_registers, vector_registers})
    if (const RegSet used = saved & bank; !used.empty()) saved |= RegSet::range(used.first(), bank.first() + 31);
  return saved;
}

// Only inline assembly and __builtin_setjmp care which of the callee-saved registers is which.
bool names_callee_saved_register(const Function& function) {
  const auto is_named = [](const machine::Operand& operand) {
    return operand.is_vreg() && operand.has(machine::Operand::fixed) && callee_saved_registers.has(operand.reg);
  };
  const auto has_any = [](RegSet clobbers) { return !(clobbers & callee_saved_registers).empty(); };
  return std::any_of(function.operand_pool.begin(), function.operand_pool.end(), is_named) ||
         std::any_of(function.clobber_sets.begin(), function.clobber_sets.end(), has_any);
}

// The allocators take the lowest first, which would have AIX's frames save a whole bank for the sake of one.
void move_to_highest_registers(Function& function) {
  machine::Frame& frame = function.frame;
  const RegSet used = (frame.written & callee_saved_registers) - frame.reserved;
  if (used.empty() || names_callee_saved_register(function)) return;
  Reg renamed[RegSet::capacity];
  frame.written -= used;
  for (const Reg reg : used) {
    Reg highest = reg | 31;
    while ((frame.written | frame.reserved).has(highest)) --highest;
    frame.written.add(renamed[reg] = highest);
  }
  for (machine::Operand& operand : function.operand_pool)
    if (operand.is_register() && operand.reg < RegSet::capacity && used.has(operand.reg))
      operand.reg = renamed[operand.reg];
}

}  // namespace

i64 FrameLayout::offset_of(Reg reg) const {
  const RegSet above = RegSet::range(reg, v31);
  if (!vector_registers.has(reg)) return -i64{(saved & above).size() * doubleword};
  return -static_cast<i64>(saves_size(*this)) + (saved_vectors - above).size() * vector_size;
}

void reserve_frame_registers(Function& function, Abi abi) {
  machine::Frame& frame = function.frame;
  const ir::FunctionAttributes& attributes = function.source.attributes();
  frame.reserved |= reserved_registers | RegSet::range(cr1_lt, cr1_so);  // Reloading a bit compares into cr1.
  // AIX's default vector ABI forbids these, and its extended one preserves them. Code that leaves them alone suits
  // both.
  if (abi == Abi::aix) frame.reserved |= RegSet::range(v20, v31);
  if (function.is_naked()) return;

  u64 alignment = 1;
  u64 size = frame.outgoing_size;
  for (const Slot& slot : function.slots) {
    if (slot.kind != Slot::Kind::local) continue;
    alignment = std::max(alignment, slot.alignment);
    size += std::min<u64>(slot.size, page_size);
  }
  if (alignment > max_alignment) unsupported("a stack alignment of ", alignment, " bytes");
  const bool may_probe = attributes.has(ir::attribute::probe_stack) && size >= page_size / 2;
  if (alignment > stack_alignment || may_probe) frame.reserved.add(base_pointer);

  // The back chain already links the frames, so only a request for all frame pointers is worth a register.
  frame.needs_frame_pointer |= frame.has_dynamic_allocas || function.options.frame_pointer == ir::FramePointer::all;
  if (frame.needs_frame_pointer) frame.reserved.add(frame_pointer);
}

FrameLayout lay_out_frame(Function& function, Abi abi) {
  const machine::Frame& frame = function.frame;
  const ir::FunctionAttributes& attributes = function.source.attributes();
  FrameLayout layout;
  if (function.is_naked()) return layout;

  if (abi == Abi::aix) move_to_highest_registers(function);
  RegSet saved = (frame.written | (frame.reserved & general_registers)) & callee_saved_registers;
  if (abi == Abi::aix) saved = up_to_last_of_banks(saved);
  layout.saved = saved - vector_registers;
  layout.saved_vectors = saved & vector_registers;
  layout.saves_link = frame.has_calls;
  layout.has_frame_pointer = frame.needs_frame_pointer;
  layout.has_base_pointer = frame.reserved.has(base_pointer);
  layout.outgoing_size = align_to(linkage_size(abi) + frame.outgoing_size, stack_alignment);

  const Reg base = layout.has_frame_pointer ? frame_pointer : Reg{r1};
  const machine::SlotArea area = lay_out_slots(function, base, machine::Growth::up, layout.outgoing_size);
  layout.alignment = std::max(layout.alignment, area.alignment);
  const u64 size = align_to(area.size, stack_alignment) + saves_size(layout);
  const bool is_still = !frame.has_calls && !layout.has_frame_pointer && !layout.has_base_pointer &&
                        size - layout.outgoing_size <= (attributes.has(ir::attribute::no_red_zone) ? 0 : red_zone_size);
  layout.size = is_still ? 0 : size;

  for (Slot& slot : function.slots) {
    if (slot.kind == Slot::Kind::incoming) {
      slot.base = layout.has_base_pointer ? base_pointer : base;
      slot.offset += linkage_size(abi) + (layout.has_base_pointer ? 0 : layout.size);
    } else if (is_still) {
      slot.offset -= size;
    }
  }
  return layout;
}

}  // namespace lathe::ppc64
