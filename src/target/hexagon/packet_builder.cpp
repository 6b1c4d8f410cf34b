// No rewriting adds a word but that of a `mux`, because the reach of branches has been settled.

#include "target/hexagon/packet_builder.h"

#include <algorithm>
#include <optional>

namespace lathe::hexagon {
namespace {

using machine::InstInfo;
using machine::Opcode;
using machine::Operand;
using machine::Reg;
using machine::RegSet;

constexpr PacketBuilder::Nodes bit_of(u32 node) { return PacketBuilder::Nodes{1} << node; }
Span<const Operand> row_of(const Member& member) { return instruction_table[member.opcode].operands; }

// Whether a `.new` operand can name this register of the producer's: it must be a word that is always written, and not
// a pointer that an access steps.
bool gives_new_value(const Member& producer, Reg reg) {
  const Span<const Operand> row = row_of(producer);
  return !row.empty() && row[0].is_def() && row[0].detail == gpr && producer.operands[0].reg == reg &&
         !encodings[producer.opcode].is_guarded() && !instruction_table[producer.opcode].has(InstInfo::stores);
}

// A register, as the value that another had before the packet and a constant.
struct Source {
  Reg reg;
  u32 addend;
};

std::optional<Source> source_of(const Member& producer, Reg reg) {
  constexpr u32 record_size = 8;
  const Operand* operands = producer.operands;
  if (producer.opcode == MOVE) return Source{operands[1].reg, 0};
  if (producer.opcode == ADDI) return Source{operands[1].reg, operands[2].value};
  if (producer.opcode == ALLOCFRAME) return Source{sp, -record_size - (reg == sp ? operands[0].value : 0)};
  return {};
}

bool read_source(Member& member, u32 index, const Member& producer) {
  const Operand& row = row_of(member)[index];
  const std::optional<Source> source = source_of(producer, member.operands[index].reg);
  if (!source || row.detail != gpr || row.has(Operand::tied)) return false;
  Member changed = member;
  changed.operands[index] = Operand::physical(source->reg);
  if (source->addend != 0) {
    const bool has_offset =
        member.opcode == ADDI || member.opcode == ADDI_IF || encodings[member.opcode].has_base_and_offset;
    if (index != 1 || !has_offset) return false;
    changed.operands[2].value += source->addend;
    if (changed.words() == 0 || changed.words() > member.words()) return false;
  }
  member = changed;
  return true;
}

// A copy of a result can be a second instruction that makes it.
bool repeat_producer(Member& copy, const Member& producer, const machine::Effects& effects) {
  if (copy.opcode != MOVE || !gives_new_value(producer, copy.operands[1].reg) || !effects.is_speculable) return false;
  if (row_of(producer)[0].has(Operand::tied) || producer.words() > 1) return false;
  const Member repeated(producer.opcode, producer.operands, copy.node);
  const Operand result = copy.operands[0];
  copy = repeated;
  copy.operands[0] = result;
  return true;
}

void add_guard(Member& member, Reg guard, i32 flags) {
  const u32 count = row_of(member).size();
  member.opcode = predicated_form(member.opcode);
  member.operands[count] = Operand::physical(guard);
  member.operands[count + 1] = Operand::immediate(flags);
}

// The jump that does a comparison whose operand number `index` is new, and whether it tests the opposite.
std::optional<std::pair<Opcode, bool>> new_value_jump(const Member& comparison, u32 index) {
  const bool is_first = index == 1;
  const i32 number = comparison.operands[2].number();
  const auto with_constant = [&](Opcode small, Opcode minus_one, bool is_negated) {
    const Opcode opcode = fits_unsigned(number, 5) ? small : number == -1 ? minus_one : Opcode{NOP};
    return opcode == NOP ? std::nullopt : std::optional(std::pair(opcode, is_negated));
  };
  switch (const Opcode opcode = comparison.opcode) {
    case EQ:
    case NE: return {{JUMP_EQ, opcode == NE}};
    case GT:
    case LE: return {{is_first ? JUMP_GT : JUMP_LT, opcode == LE}};
    case GTU:
    case LEU: return {{is_first ? JUMP_GTU : JUMP_LTU, opcode == LEU}};
    case EQI:
    case NEI: return with_constant(JUMP_EQI, JUMP_EQ_MINUS_ONE, opcode == NEI);
    case GTI:
    case LEI: return with_constant(JUMP_GTI, JUMP_GT_MINUS_ONE, opcode == LEI);
    case GTUI:
    case LEUI: return with_constant(JUMP_GTUI, NOP, opcode == LEUI);
    case TSTBITI: return number == 0 ? with_constant(JUMP_ODD, NOP, false) : std::nullopt;
    default: return {};
  }
}

}  // namespace

Member::Member(Opcode row, Span<const Operand> given, u32 place) : opcode(row), node(place) {
  std::copy_n(given.begin(), instruction_table[row].operands.size(), operands);
}

void PacketBuilder::clear() { nodes_ = count_ = words_ = 0; }

bool PacketBuilder::has_room_for(const Member& member) const {
  if (words_ + member.words() > slot_count) return false;
  Opcode opcodes[most_members];
  for (u32 i = 0; i < count_; ++i) opcodes[i] = members_[i].opcode;
  opcodes[count_] = member.opcode;
  return fit_together({opcodes, count_ + 1}, features_);
}

void PacketBuilder::insert(const Member& member) {
  u32 at = count_++;
  for (; at > 0 && members_[at - 1].node > member.node; --at) members_[at] = members_[at - 1];
  members_[at] = member;
  words_ += member.words();
  nodes_ |= bit_of(member.node);
}

// Several members write one register only under guards, and then none of them is of any use.
const Member* PacketBuilder::producer_of(RegSet registers, u32 node) const {
  for (const Member& member : members())
    if (graph_[node].flow & bit_of(member.node) && !(graph_.effects(member.node).writes & registers).empty())
      return &member;
  return nullptr;
}

// Loads come before stores, and two stores keep their order.
bool PacketBuilder::may_share_memory(u32 node) const {
  const machine::MemoryEffect& effect = graph_.effects(node).memory;
  return std::ranges::none_of(members(), [&](const Member& member) {
    return graph_[node].memory & bit_of(member.node) &&
           (!effect.stores || effect.is_ordered || graph_.effects(member.node).memory.is_ordered);
  });
}

bool PacketBuilder::take_opposite_guard(Member& member, Nodes exits) const {
  if (!std::has_single_bit(exits) || predicated_form(member.opcode) == member.opcode) return false;
  const Member& exit = *std::ranges::find(members(), static_cast<u32>(std::countr_zero(exits)), &Member::node);
  const Encoding& encoding = encodings[exit.opcode];
  if (!encoding.is_guarded()) return false;
  const u32 words = member.words();
  add_guard(member, exit.operands[encoding.guard].reg, exit.operands[encoding.guard + 1].number() ^ negated);
  return member.words() == words;
}

bool PacketBuilder::read_results(Member& member) const {
  if (!(graph_[member.node].flow & nodes_)) return true;
  const Encoding& encoding = encodings[member.opcode];
  if (producer_of(encoding.implied_reads, member.node)) return false;
  const Span<const Operand> row = row_of(member);
  bool stores_new_value = false;
  for (u32 index = 0; index < row.size(); ++index) {
    if (!row[index].is_vreg() || row[index].is_def()) continue;
    const Member* producer = producer_of(units_of(row[index], member.operands[index]), member.node);
    if (!producer || read_source(member, index, *producer)) continue;
    if (repeat_producer(member, *producer, graph_.effects(producer->node))) return true;
    if (index == encoding.guard && producer->opcode != SFRECIPA) {
      member.operands[index + 1].value |= is_new;
      continue;
    }
    const bool is_stored = new_value_form(member.opcode) != member.opcode && index == (row[0].is_def() ? 1 : 0);
    if (!is_stored || !gives_new_value(*producer, member.operands[index].reg)) return false;
    stores_new_value = true;
  }
  if (stores_new_value) member.opcode = new_value_form(member.opcode);
  return true;
}

// A `mux` cannot read a new predicate, but two guarded moves can.
bool PacketBuilder::try_split_choice(const Member& choice) {
  const PacketBuilder before = *this;
  const auto fail = [&] {
    std::copy_n(before.members_, before.count_, members_);
    count_ = before.count_;
    words_ = before.words_;
    nodes_ = before.nodes_;
    return false;
  };
  for (const i32 flags : {0, i32{negated}}) {
    const Operand operands[] = {choice.operands[0], choice.operands[2 + flags]};
    if (operands[1].is_register() && operands[1].reg == operands[0].reg) continue;
    Member move(operands[1].is_register() ? MOVE : MOVEI, operands, choice.node);
    add_guard(move, choice.operands[1].reg, flags);
    if (!read_results(move) || !has_room_for(move)) return fail();
    insert(move);
  }
  return nodes_ != before.nodes_;
}

bool PacketBuilder::try_add(Member member) {
  const machine::DependenceGraph::Dependences& needs = graph_[member.node];
  if (needs.output & nodes_ || (needs.memory & nodes_ && !may_share_memory(member.node))) return false;
  const Nodes exits = needs.control & nodes_;
  if (exits && !graph_.effects(member.node).is_exit && !take_opposite_guard(member, exits)) return false;
  if (member.opcode >= MUX && member.opcode <= MUX_II && producer_of({member.operands[1].reg}, member.node))
    return try_split_choice(member);
  if (!read_results(member) || !has_room_for(member)) return false;
  insert(member);
  return true;
}

bool PacketBuilder::try_new_value_jump(const Member& comparison, const Member& jump) {
  if (!(jump.operands[0].detail & is_near) || !new_value_jump(comparison, 1)) return false;
  const auto feeder_of = [&](u32 index) {
    const Operand& operand = comparison.operands[index];
    return operand.is_register() ? producer_of({operand.reg}, comparison.node) : nullptr;
  };
  const u32 index = feeder_of(1) ? 1 : 2;
  const Member* feeder = feeder_of(index);
  if (!feeder || feeder_of(3 - index) || !gives_new_value(*feeder, comparison.operands[index].reg)) return false;
  if (encodings[feeder->opcode].is_floating) return false;

  const auto [opcode, is_opposite] = new_value_jump(comparison, index).value_or(std::pair(NOP, false));
  const i32 flags = jump.operands[2].number();
  const Operand operands[] = {jump.operands[0], comparison.operands[index], comparison.operands[3 - index],
                              Operand::immediate((flags & negated) != is_opposite),
                              Operand::immediate((flags & likely) != 0)};
  const Member fused(opcode, operands, jump.node);
  if (!has_room_for(fused)) return false;
  insert(fused);
  nodes_ |= bit_of(comparison.node);
  return true;
}

}  // namespace lathe::hexagon
