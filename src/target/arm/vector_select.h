// What the parts of NEON's selection share.
//
// A half of a Q register is a D register, and a word of either is an S register. So an instruction that needs one
// names that part of the whole value (Operand::at_part), and taking a vector apart usually costs nothing.
#pragma once

#include "target/arm/selector.h"

namespace lathe::arm {

// What a row's last operands say.
struct Lanes {
  u32 size = 0;  // The logarithm of their bytes.
  bool is_unsigned = false;
};

inline Lanes lanes_of(ir::Type type, bool is_unsigned = false) {
  return {floor_log2(type.element_bits() / 8), is_unsigned};
}
inline bool is_quad(ir::Type type) { return type.bits() == 128; }
// `opcode` is for D registers.
inline machine::Opcode form_for(ir::Type type, machine::Opcode opcode) {
  return is_quad(type) ? quad_form(opcode) : opcode;
}
inline Operand number(u64 value) { return Operand::immediate(static_cast<i32>(value)); }

// Instructions and operands: vector_operands.cpp.

// The operands of one instruction, as they are put together.
class OperandList {
 public:
  OperandList() = default;
  OperandList(std::initializer_list<Operand> operands) { add(operands); }

  void add(Span<const Operand> operands) {
    for (const Operand& operand : operands) items_.at(count_++) = operand;
  }
  void add(std::initializer_list<Operand> operands) { add(Span(operands.begin(), operands.size())); }
  // Adds as much of the sign and the size as the row has room for.
  void add_lanes(const machine::InstInfo& row, Lanes lanes);
  Span<const Operand> all() const { return {items_.data(), count_}; }

 private:
  std::array<Operand, 20> items_;
  u32 count_ = 0;
};

// Whether the row has a form for these immediates.
bool is_encodable(const Selector& s, machine::Opcode opcode, Span<const Operand> operands);
// Emits an instruction with one result, which is a new register, and these operands between that and the lanes.
VReg neon(Selector& s, machine::Opcode opcode, const OperandList& operands, Lanes lanes = {});
// The same for a row that writes a part of `whole`, to which its `tied_at`th use is tied. The result is all of it.
VReg update_part(Selector& s, machine::Opcode opcode, Operand whole, u32 tied_at, const OperandList& others,
                 Lanes lanes = {});

// For any use but a tied one.
Operand vector(Selector& s, Value value);
Operand half(Selector& s, Value value, u32 which);  // A D register is its own first half.
// A value of its own for what may be a half of another.
VReg own_register(Selector& s, Operand vector, bool is_quad);
VReg join_halves(Selector& s, Operand low, Operand high);  // Either may be `none`, for an undefined one.

struct Lane {
  Operand half;
  u32 index;

  Operand word() const { return half.at_part(index); }  // For a lane of 32 bits.
};
Lane lane_of(Selector& s, Value value, u32 index);

// Arithmetic: vector_select.cpp and vector_multiply.cpp.

// The operand of a zext or sext to a Q register.
struct Extended {
  Value narrow;
  bool is_unsigned;
};
std::optional<Extended> match_extension(const Selector& s, Value value);

// An instruction that multiplies, and its forms whose last factor is one lane.
struct Product {
  machine::Opcode plain;
  machine::Opcode by_half = machine::generic::nop;
  machine::Opcode by_word = machine::generic::nop;
};
// `total` is none unless it accumulates.
VReg multiply(Selector& s, const Product& rows, Value total, Value a, Value b, bool is_unsigned = false);
VReg select_product(Selector& s, Value value, Value total = {}, bool subtracts = false);
bool is_product(const Selector& s, Value value);  // One that select_product can add to a total at no cost.
VReg select_high_product(Selector& s, const ir::Inst& inst);

// Constants: vector_constants.cpp.

VReg vector_constant(Selector& s, Span<const u8> bytes);
// `and` or `or` with a constant, if one instruction holds it.
VReg try_logic_with_immediate(Selector& s, const ir::Inst& inst);

// Lanes: vector_lanes.cpp and shuffle.cpp.

Value only_lane_value(const Selector& s, Value vector);  // Of a build_vector, which is then selected as its splat.
VReg select_build_vector(Selector& s, const ir::Inst& inst);
VReg select_insert_lane(Selector& s, const ir::Inst& inst);
VReg select_extract_lane(Selector& s, const ir::Inst& inst);
VReg read_lane(Selector& s, Lane lane, Lanes lanes);  // Into a core register.
VReg write_lane(Selector& s, VReg whole, u32 index, Lanes lanes, VReg core);
void select_shuffle(Selector& s, Value value);

// Memory: vector_memory.cpp.

VReg select_vector_load(Selector& s, ir::Type type, Value pointer, u64 alignment);
void select_vector_store(Selector& s, Value value, Value pointer, u64 alignment);
// These two take over a load of one lane, if they can.
VReg try_load_to_all_lanes(Selector& s, ir::Type type, Value load);
VReg try_load_to_lane(Selector& s, VReg whole, u32 index, Value load);
bool try_store_of_lane(Selector& s, Value store);
// The llvm.arm.neon.vld* and vst* intrinsics. `name` has no prefix or types. False if it is not one of them.
bool try_structure_access(Selector& s, Value call, std::string_view name);

// Intrinsics: neon_intrinsics.cpp.

// Such as `vmulls`, for a call of llvm.arm.neon.vmulls.v4i32. Empty for any other value.
std::string_view neon_intrinsic_name(const Selector& s, Value value);
[[noreturn]] void fail_intrinsic_operands(const Selector& s, Value call);

}  // namespace lathe::arm
