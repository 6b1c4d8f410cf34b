// Selects NEON's loads and stores.
//
// A structure moves through consecutive registers, for which the allocator has no class, so those are fixed ones. Loads
// and stores have different ones, and so have two loads in a row.

#include <algorithm>
#include <utility>

#include "target/arm/vector_select.h"

namespace lathe::arm {

using ir::Op;
using ir::Type;
using machine::Opcode;
using machine::Reg;

namespace {

struct Access {
  Opcode opcode;
  OperandList registers;  // Up to the address.
  u64 alignment;
  Lanes lanes;
  std::optional<u32> lane = {};
  OperandList further = {};  // The list's other registers.
};

// Promises the largest alignment that is true and that the row has. False if the row has no such lanes.
bool emit_access(Selector& s, const Access& access) {
  for (u64 bytes = std::bit_floor(std::clamp<u64>(access.alignment, 1, 32)); bytes > 0; bytes /= 2) {
    OperandList all = access.registers;
    all.add({number(bytes & ~u64{1})});
    if (access.lane) all.add({number(*access.lane)});
    all.add({number(access.lanes.size)});
    if (!is_encodable(s, access.opcode, all.all())) continue;
    all.add(access.further.all());
    s.emit_list(access.opcode, all.all());
    return true;
  }
  return false;
}

// Little-endian lanes of any size come to the same, but a processor may insist that each is aligned.
Lanes aligned_lanes(Type type, u64 alignment) { return {std::min(lanes_of(type).size, floor_log2(alignment))}; }

// The intrinsics' arguments are the address, any vectors, any lane, and an alignment.
class StructureAccess {
 public:
  enum class Kind : u8 { whole, consecutive, one_lane, all_lanes };

  StructureAccess(Selector& selector, Value call, bool is_load, u32 count, Kind kind)
      : s(selector), call_(call), arguments_(s.source.operands(call)), is_load_(is_load), count_(count), kind_(kind) {}

  void select() {
    check_operands();
    pointer_ = s.vreg(arguments_[0]);
    if (kind_ == Kind::consecutive || (kind_ == Kind::whole && (count_ == 1 || type_.lanes() == 1)))
      return select_consecutive();
    for (u32 i = 0; i < count_ && takes_vectors(); ++i) inputs_[i] = s.vreg(arguments_[1 + i]);
    select_interleaved();
    for (u32 i = 0; i < count_ && is_load_; ++i) s.alias(result(i), inputs_[i]);
  }

 private:
  bool takes_vectors() const { return !is_load_ || kind_ == Kind::one_lane; }
  Value result(u32 index) const { return count_ == 1 ? call_ : Value(call_.index + 1 + index); }
  void require(bool holds) const {
    if (!holds) fail_intrinsic_operands(s, call_);
  }

  void check_operands();
  void select_consecutive();
  void select_interleaved();
  void emit_list_access(Opcode opcode, u32 half, std::optional<u32> lane = {}, bool advances = false);
  Reg first_register() const;

  Selector& s;
  const Value call_;
  const Span<const Value> arguments_;
  const bool is_load_;
  const u32 count_;
  const Kind kind_;
  Type type_;
  u64 alignment_ = 1;
  u64 lane_ = 0;
  VReg pointer_;
  VReg inputs_[4];  // What the registers hold so far.
};

void StructureAccess::check_operands() {
  const u32 vectors = takes_vectors() ? count_ : 0;
  const u32 numbers = kind_ == Kind::consecutive ? 0 : kind_ == Kind::one_lane ? 2 : 1;
  require(arguments_.size() == 1 + vectors + numbers && s.type(arguments_[0]).is_pointer());
  require(!is_load_ ? s.type(call_).is_void() : count_ == 1 || s.type(call_) == ir::types::results);
  for (u32 i = 0; i < count_ && is_load_; ++i)
    require(result(i).index < s.source.insts.size() && (count_ == 1 || s.op(result(i)) == Op::result));
  type_ = s.type(is_load_ ? result(0) : arguments_[1]);
  require(type_.is_vector());
  for (u32 i = 0; i < count_ && is_load_; ++i) require(s.type(result(i)) == type_);
  for (const Value vector : arguments_.subspan(1, vectors)) require(s.type(vector) == type_);
  for (const Value number : arguments_.last(numbers)) require(s.op(number) == Op::constant);
  if (numbers > 0) alignment_ = std::max<u64>(s[arguments_.back()].bits(), 1);
  if (numbers > 1) lane_ = s[arguments_[1 + vectors]].bits();
  require(lane_ < type_.lanes());
}

// With nothing to interleave, each vector may be in any register.
void StructureAccess::select_consecutive() {
  const Opcode opcode = is_load_ ? (is_quad(type_) ? VLD1x2 : VLD1) : (is_quad(type_) ? VST1x2 : VST1);
  for (u32 i = 0; i < count_; ++i) {
    const bool advances = i + 1 < count_;
    const VReg next = advances ? s.new_vreg(gpr) : VReg();
    OperandList registers;
    if (is_load_) registers.add({s.define(result(i))});
    if (advances) registers.add({Operand::define(next)});
    if (!is_load_) registers.add({vector(s, arguments_[1 + i])});
    registers.add({Operand::use(std::exchange(pointer_, next))});
    emit_access(s, {advances ? advancing_form(opcode) : opcode, registers, alignment_, lanes_of(type_)});
  }
}

Reg StructureAccess::first_register() const {
  if (!is_load_) return double_register(24);
  constexpr u32 reach = 16;
  u32 recent_loads = 0;
  for (u32 back = 1; back <= reach && s.is_in_block(Value(call_.index - back)); ++back)
    recent_loads += s.type(Value(call_.index - back)) == ir::types::results;
  return recent_loads % 2 ? d0 : d16;
}

// One instruction, on a D register of each vector. Where a load keeps some of a register, it reads and defines the
// same.
void StructureAccess::emit_list_access(Opcode opcode, u32 half, std::optional<u32> lane, bool advances) {
  const Reg first = first_register();
  const u32 width = is_quad(type_) ? quad_width : double_width;
  const VReg next = advances ? s.new_vreg(gpr) : pointer_;
  const bool row_has_input = !is_load_ || lane;
  Access access{advances ? advancing_form(opcode) : opcode, {}, alignment_, lanes_of(type_), lane};
  for (u32 i = 0; i < count_; ++i) {
    OperandList& list = i == 0 ? access.registers : access.further;
    const VReg input = std::exchange(inputs_[i], is_load_ ? s.new_vreg(type_) : inputs_[i]);
    const Reg reg = first + i * width;
    if (is_load_) list.add({Operand::define(inputs_[i], reg).at_part(half * double_width)});
    if (i == 0 && advances) list.add({Operand::define(next)});
    if (input) (row_has_input ? list : access.further).add({Operand::use(input, reg).at_part(half * double_width)});
  }
  access.registers.add({Operand::use(std::exchange(pointer_, next))});
  require(emit_access(s, access));
}

void StructureAccess::select_interleaved() {
  // By the number of members, from two: for D registers, and for the halves of Q registers.
  using Rows = Opcode[3][2];
  constexpr Rows loads = {{VLD2, VLD2x4}, {VLD3, VLD3s}, {VLD4, VLD4s}};
  constexpr Rows stores = {{VST2, VST2x4}, {VST3, VST3s}, {VST4, VST4s}};
  constexpr Rows lane_loads = {{VLD2_lane, VLD2s_lane}, {VLD3_lane, VLD3s_lane}, {VLD4_lane, VLD4s_lane}};
  constexpr Rows lane_stores = {{VST2_lane, VST2s_lane}, {VST3_lane, VST3s_lane}, {VST4_lane, VST4s_lane}};
  constexpr Rows repeating_loads = {{VLD2_all, VLD2s_all}, {VLD3_all, VLD3s_all}, {VLD4_all, VLD4s_all}};
  auto pick = [&](const Rows& rows) { return rows[count_ - 2][is_quad(type_)]; };
  if (kind_ == Kind::one_lane) {
    const u32 in_half = 64 / type_.element_bits();
    return emit_list_access(pick(is_load_ ? lane_loads : lane_stores), lane_ / in_half, lane_ % in_half);
  }
  const Opcode opcode = pick(kind_ == Kind::all_lanes ? repeating_loads : is_load_ ? loads : stores);
  const bool takes_two = is_quad(type_) && (kind_ == Kind::all_lanes || count_ > 2);
  emit_list_access(opcode, 0, {}, takes_two && kind_ == Kind::whole);
  if (takes_two) emit_list_access(opcode, 1);
}

}  // namespace

VReg select_vector_load(Selector& s, Type type, Value pointer, u64 alignment) {
  if (!is_quad(type) && alignment >= 4) return s.compute(dpr, VLDRD, address(s, VLDRD, pointer));
  const VReg result = s.new_vreg(type);
  emit_access(s, {is_quad(type) ? VLD1x2 : VLD1,
                  {Operand::define(result), s.use(pointer)},
                  alignment,
                  aligned_lanes(type, alignment)});
  return result;
}

void select_vector_store(Selector& s, Value value, Value pointer, u64 alignment) {
  const Type type = s.type(value);
  const Operand stored = vector(s, value);
  if (!is_quad(type) && alignment >= 4) return s.emit(VSTRD, stored, address(s, VSTRD, pointer));
  emit_access(s, {is_quad(type) ? VST1x2 : VST1, {stored, s.use(pointer)}, alignment, aligned_lanes(type, alignment)});
}

VReg try_load_to_all_lanes(Selector& s, Type type, Value load) {
  if (!s.can_sink(load)) return {};
  const VReg result = s.new_vreg(type);
  emit_access(s, {is_quad(type) ? VLD1x2_all : VLD1_all,
                  {Operand::define(result), s.use(s[load][0])},
                  s[load].access().alignment(),
                  lanes_of(type)});
  return result;
}

VReg try_load_to_lane(Selector& s, VReg whole, u32 index, Value load) {
  if (!s.can_sink(load)) return {};
  const Lanes lanes = lanes_of(s.type(load));
  const u32 in_half = 8 >> lanes.size;
  const u32 part = index / in_half * double_width;
  const VReg result = s.new_vreg(s.function.vregs[whole].reg_class);
  emit_access(s, {VLD1_lane,
                  {Operand::define(result).at_part(part), Operand::use(whole).at_part(part), s.use(s[load][0])},
                  s[load].access().alignment(),
                  lanes,
                  index % in_half});
  return result;
}

bool try_store_of_lane(Selector& s, Value store) {
  const ir::Inst& inst = s[store];
  if (inst.op() != Op::store || s.op(inst[0]) != Op::extract_lane || !inst.access().is_simple()) return false;
  const Type type = s.type(inst[0]);
  const Lane lane = lane_of(s, s[inst[0]][0], s[s[inst[0]][1]].bits());
  if (type.is_float() && inst.access().alignment() >= 4) {
    const Opcode opcode = type == ir::types::f32 ? VSTRS : VSTRD;
    s.emit(opcode, lane.word(), address(s, opcode, inst[1]));
    return true;
  }
  return type.bits() < 64 &&
         emit_access(s,
                     {VST1_lane, {lane.half, s.use(inst[1])}, inst.access().alignment(), lanes_of(type), lane.index});
}

bool try_structure_access(Selector& s, Value call, std::string_view name) {
  using Kind = StructureAccess::Kind;
  const bool is_load = name.starts_with("vld");
  if ((!is_load && !name.starts_with("vst")) || name.size() < 4) return false;
  const bool is_consecutive = name.size() == 6 && name.substr(3, 2) == "1x";
  const u32 count = name[is_consecutive ? 5 : 3] - '0';
  const std::string_view rest = is_consecutive ? "" : name.substr(4);
  const Kind kind = is_consecutive             ? Kind::consecutive
                    : rest == "lane"           ? Kind::one_lane
                    : rest == "dup" && is_load ? Kind::all_lanes
                                               : Kind::whole;
  if (count > 4 || count < (kind == Kind::whole ? 1 : 2) || (kind == Kind::whole && !rest.empty())) return false;
  // On registers of one lane, to repeat a structure is to load it.
  const bool is_plain =
      kind == Kind::all_lanes && s.type(call) == ir::types::results && s.type(Value(call.index + 1)).lanes() == 1;
  StructureAccess(s, call, is_load, count, is_plain ? Kind::whole : kind).select();
  return true;
}

}  // namespace lathe::arm
