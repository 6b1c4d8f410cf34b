#include "lift/raise/frame_tracker.h"

#include <algorithm>

namespace lathe::lift::raise {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;

constexpr RegSet saved_floats = arm::callee_saved_registers & arm::float_registers;
constexpr RegSet must_be_saved = arm::callee_saved_registers | RegSet{arm::lr};
constexpr RegSet core_registers = arm::general_registers | RegSet{arm::sp};

u32 copy_of(Reg reg) { return reg < arm::s0 ? reg : core_count + (reg - arm::d8) / 2; }
Reg copied_register(u32 copy) { return copy < core_count ? copy : arm::d8 + 2 * (copy - core_count); }
i32 sum(i32 a, i32 b) { return static_cast<i32>(static_cast<u32>(a) + static_cast<u32>(b)); }
bool is_high(Reg reg) { return reg >= arm::r8 && reg <= arm::r11; }
bool is_address(const Tracked& value) { return value.base == Tracked::frame || value.base == Tracked::moved_sp; }

class Runner final : public Processor {
 public:
  Runner(ir::Builder& builder, const Image& image, const Step& step, u32 index, Snapshot& state, Sightings& seen)
      : Processor(builder),
        image_(image),
        step_(step),
        index_(index),
        state_(state),
        seen_(seen),
        old_sp_(state.sp()),
        unknowns_(builder.function().arena()),
        stores_(builder.function().arena()) {}

  FrameTracker::Outcome run() {
    lift_instruction(*this, step_.instruction, all_registers - all_flags);
    seen_.used |= first_values_;
    if (step_.effects.writes.has(arm::sp)) settle_sp();
    for (const auto& [address, size] : stores_) state_.offer(address, size);
    return outcome_;
  }

 private:
  struct Store {
    Tracked address;
    u32 size;
  };

  // ---- Values

  Value make(Type type, const Tracked& value = {}) {
    if (value.is_exactly(Tracked::number)) return build.constant(type, value.offset);
    unknowns_.push_back(value);
    return build.add({Op::argument, type, {}, {}, unknowns_.size() - 1});
  }

  Tracked trace(Value value, u32 depth = 0) const {
    constexpr u32 deepest = 5;
    const ir::Inst inst = build[value];
    if (inst.op() == Op::argument) return unknowns_[inst.payload()];
    if (inst.type() != ir::types::i32 || depth == deepest) return {};
    if (inst.op() == Op::constant) return Tracked::exactly(Tracked::number, static_cast<i32>(inst.bits()));
    if (inst.op() == Op::add || inst.op() == Op::sub)
      return combine(trace(inst[0], depth + 1), trace(inst[1], depth + 1), inst.op() == Op::sub);
    for (const Value operand : build.function().operands(inst))
      if (const Tracked source = trace(operand, depth + 1); is_address(source)) return vary(source);
    return {};
  }

  Tracked vary(Tracked address) const {
    if (address.is_exact) address.root = index_;
    address.is_exact = false;
    return address;
  }

  Tracked combine(Tracked a, Tracked b, bool subtracts) const {
    for (Tracked* operand : {&a, &b})
      if (operand->base == Tracked::entry || operand->base == Tracked::got) *operand = {};
    if (is_address(b) && (subtracts || is_address(a))) return {};
    if (is_address(b)) std::swap(a, b);
    if (!b.is_exact) a = is_address(a) ? vary(a) : Tracked{.offset = a.offset};
    a.offset = sum(a.offset, subtracts ? sum(~b.offset, 1) : b.offset);
    return a;
  }

  // ---- Registers

  Value read_to_merge(Reg reg, Type type) override {
    return make(type,
                reg < core_count && state_.registers[reg].base != Tracked::entry ? state_.registers[reg] : Tracked());
  }

  Value read(Reg reg, Type type) override {
    const bool is_intact_double = unit_count(type) == 2 && state_.intact_floats.has_all(reg, 2);
    const Tracked value = reg < core_count   ? state_.registers[reg]
                          : is_intact_double ? Tracked::first_value(reg)
                                             : Tracked();
    if (value.base == Tracked::entry) first_values_.add(value.reg);
    if (value.base == Tracked::entry) sources_[copy_of(value.reg)] = reg;
    return make(type, value);
  }

  void write(Reg reg, Value written) override {
    Tracked value = trace(written);
    if (reg >= core_count) {
      const u32 width = unit_count(build.type(written));
      state_.intact_floats.remove(reg, width);
      if (value == Tracked::first_value(reg)) state_.intact_floats.add(reg, width);
      return;
    }
    if (value.base == Tracked::entry) note_copy(value.reg, reg);
    if (reads_pc_ && image_.got != 0 && value == Tracked::exactly(Tracked::number, static_cast<i32>(image_.got)))
      value = Tracked::exactly(Tracked::got, 0);
    if (value.is_exactly(Tracked::frame) && reg != arm::sp) seen_.formed.push_back(value.offset);
    if (step_.choice != arm::Condition::always && !step_.effects.replaces.has(reg))
      value.merge(state_.registers[reg], false);
    state_.registers[reg] = value;
  }

  // Thumb-1 saves and restores the high registers by way of the low ones.
  void note_copy(Reg first, Reg to) {
    if (!is_high(first)) return first == to ? void() : first_values_.add(first);
    if (first_values_.has(first)) outcome_.saved.add(sources_[first]);
    first_values_.remove(first);
  }

  void settle_sp() {
    Tracked& sp = state_.registers[arm::sp];
    state_.offered.reset();
    state_.fresh.reset();
    state_.filled_from = most_stack_words;
    if (sp.is_exactly(Tracked::frame)) {
      constexpr i32 largest_frame = 1 << 30;
      if (sp.offset > 0 || sp.offset < -largest_frame) return give_up();
      if (seen_.lowest_sp == 0) seen_.first_sp = sp.offset;
      seen_.lowest_sp = std::min(seen_.lowest_sp, sp.offset);
      return;
    }
    if (!is_address(sp) && sp.is_exact) return give_up();
    seen_.moves_sp = true;
    seen_.loads_sp |= !is_address(sp);
    for (Store& store : stores_)
      if (sp.is_exact && store.address.base == sp.base) store.address.offset = sum(store.address.offset, -sp.offset);
    for (Tracked& other : state_.registers) other.is_exact &= other.base != Tracked::moved_sp;
    sp = Tracked::exactly(Tracked::moved_sp, 0);
  }

  void give_up() {
    seen_.obstacle.note(reason::switches_stacks, step_.instruction.address);
    state_.registers[arm::sp] = Tracked::exactly(Tracked::moved_sp, 0);
  }

  Value code_address(u32 address) override {
    reads_pc_ = true;
    return Processor::code_address(address);
  }

  // ---- Memory

  std::optional<u32> word_of(const Tracked& address) const {
    const u32 word = static_cast<u32>(sum(address.offset, -old_sp_.offset)) / 4;
    return address.is_exactly(old_sp_.base) && word < most_stack_words ? std::optional(word) : std::nullopt;
  }

  void note_access(const Tracked& address, u32 size) {
    if (address.base != Tracked::frame) return;
    if (!address.is_exact) return seen_.shared.push_back(address);
    seen_.highest_access = std::max(seen_.highest_access, sum(address.offset, static_cast<i32>(size)));
    seen_.lowest_sp = std::min(seen_.lowest_sp, step_.effects.writes.has(arm::sp) ? 0 : address.offset);
  }

  Value load(Type type, Value from) override {
    const Tracked address = trace(from);
    note_access(address, type.store_size());
    if (address.is_exactly(Tracked::number) && type == ir::types::i32 && image_.may_be_code(address.offset))
      if (const std::optional<u32> literal = image_.pointer_at(address.offset)) return build.constant(type, *literal);
    const std::optional<u32> word = word_of(address);
    for (u32 i = 0; word && i < unit_count(type) && *word + i < most_stack_words; ++i) state_.offered.reset(*word + i);
    if (address.base != Tracked::frame) return make(type);
    if (!address.is_exact) {
      seen_.array_reads.push_back(address.offset);
      return make(type);
    }
    if (!word || !state_.fresh[*word]) seen_.variables.push_back(address.offset);
    return make(type, reload(address.offset, type));
  }

  Tracked reload(i32 offset, Type type) {
    const u32 copy = std::find(std::begin(state_.copies), std::end(state_.copies), offset) - state_.copies;
    if (copy == Snapshot::got_copy && type == ir::types::i32) return Tracked::exactly(Tracked::got, 0);
    if (copy >= Snapshot::got_copy) return {};
    const Reg reg = copied_register(copy);
    // Pushing r3 and popping it again is how a compiler keeps the stack aligned.
    const bool ends_frame = step_.effects.writes.has(arm::lr) || step_.effects.has(Effects::jumps);
    if (!must_be_saved.has(reg) && !(reg == arm::r3 && ends_frame)) seen_.reloaded.add(reg);
    return type.bits() == (reg < arm::s0 ? 32 : 64) ? Tracked::first_value(reg) : Tracked();
  }

  void store(Value stored, Value to) override {
    const Tracked value = trace(stored);
    const Tracked address = trace(to);
    const u32 size = build.type(stored).store_size();
    if (value.base == Tracked::frame) seen_.shared.push_back(value);
    note_access(address, size);
    if (address.is_exactly(Tracked::frame)) {
      for (u32 copy = 0; copy <= Snapshot::got_copy; ++copy) {
        const i64 start = state_.copies[copy].value_or(INT32_MAX);
        const u32 copy_size = copy >= core_count && copy != Snapshot::got_copy ? 8 : 4;
        if (start < i64{address.offset} + size && address.offset < start + copy_size) state_.copies[copy].reset();
      }
      if (value.base == Tracked::got) state_.copies[Snapshot::got_copy] = address.offset;
      seen_.spills_r3 |= value == Tracked::first_value(arm::r3) && address.offset == -4;
      if (value.base == Tracked::entry && save(value.reg, address.offset, static_cast<i32>(size))) return;
    }
    stores_.push_back({address, size});
  }

  bool save(Reg reg, i32 offset, i32 size) {
    std::optional<i32>& copy = state_.copies[copy_of(reg)];
    if (copy || offset >= 0 || (sources_[copy_of(reg)] != reg && !is_high(reg))) return false;
    if (must_be_saved.has(reg)) {
      seen_.lowest_save = std::min(seen_.lowest_save.value_or(offset), offset);
      seen_.end_of_saves = std::max(seen_.end_of_saves.value_or(offset), offset + size);
    } else if (!step_.effects.writes.has(arm::sp) || !intersect(step_.effects.reads, must_be_saved)) {
      return false;
    }
    copy = offset;
    outcome_.saved.add(sources_[copy_of(reg)], size / 4);
    first_values_.remove(reg);
    return true;
  }

  Value load_exclusive(Type type, Value address) override {
    share(address);
    return make(type);
  }
  Value store_exclusive(Value value, Value address) override {
    share(value);
    share(address);
    return make(ir::types::i1);
  }
  void share(Value value) {
    if (const Tracked address = trace(value); address.base == Tracked::frame) seen_.shared.push_back(address);
  }

  // ---- The rest

  void jump(Value target) override {
    // Thumb's `mov pc, lr` sets the bit that a return address has anyway.
    const ir::Inst inst = build[target];
    outcome_.target = trace(inst.op() == Op::bit_or && build.function().is_constant(inst[1], 1) ? inst[0] : target);
    if (outcome_.target == Tracked::first_value(arm::lr)) first_values_.remove(arm::lr);
  }
  void jump_if(Value, Value) override {}
  void call(Value) override {}
  void system_call(u32) override {}
  void trap(Trap) override {}
  void clear_exclusive() override {}
  void barrier() override {}
  void write_float_control(Value) override {}
  Value read_float_control() override { return make(ir::types::i32); }
  Value thread_pointer() override { return make(ir::types::i32); }
  Value named_call(std::string_view, Type result, ir::Builder::Values arguments) override {
    for (const Value argument : arguments) share(argument);
    return make(result);
  }

  const Image& image_;
  const Step& step_;
  const u32 index_;
  Snapshot& state_;
  Sightings& seen_;
  const Tracked old_sp_;
  Vec<Tracked> unknowns_;
  Vec<Store> stores_;
  RegSet first_values_;                   // Those that it has read, and not just saved or copied.
  Reg sources_[Snapshot::got_copy] = {};  // The registers from which it read them.
  bool reads_pc_ = false;
  FrameTracker::Outcome outcome_;
};

}  // namespace

void Tracked::merge(const Tracked& other, bool is_back_edge) {
  if (*this == other) return;
  if (other.base == frame && (base != frame || (!is_back_edge && other.offset > offset))) *this = other;
  if (other.base == moved_sp && !is_address(*this)) base = moved_sp;
  if (!is_address(*this)) *this = {};
  is_exact = false;
}

Snapshot Snapshot::at_entry() {
  Snapshot state;
  for (const Reg reg : arm::general_registers) state.registers[reg] = Tracked::first_value(reg);
  state.registers[arm::sp] = Tracked::exactly(Tracked::frame, 0);
  state.intact_floats = saved_floats;
  return state;
}

void Snapshot::merge(const Snapshot& other, bool is_back_edge) {
  for (const Reg reg : arm::general_registers) registers[reg].merge(other.registers[reg], is_back_edge);
  if (sp() != other.sp()) registers[arm::sp] = Tracked::exactly(Tracked::moved_sp, 0);
  intact_floats &= other.intact_floats;
  for (u32 copy = 0; copy <= got_copy; ++copy)
    if (copies[copy] != other.copies[copy]) copies[copy].reset();
  unread &= other.unread;
  offered |= other.offered;
  fresh |= other.fresh;
  filled_from = std::min(filled_from, other.filled_from);
}

void Snapshot::forget(RegSet changed) {
  for (const Reg reg : changed& arm::general_registers) registers[reg] = {};
  intact_floats -= changed;
  unread -= changed;
}

RegSet Snapshot::intact() const {
  RegSet same = intact_floats;
  for (const Reg reg : arm::general_registers)
    if (registers[reg] == Tracked::first_value(reg)) same.add(reg);
  return same;
}

void Snapshot::offer(const Tracked& address, u32 size) {
  const i64 start = i64{address.offset} - sp().offset;
  if (address.base != sp().base || start < 0 || start >= 4 * most_stack_words) return;
  if (!address.is_exact) {
    if (address.base == Tracked::frame) filled_from = std::min<u32>(filled_from, start / 4);
    return;
  }
  for (u32 word = start / 4; word < std::min<i64>((start + size + 3) / 4, most_stack_words); ++word) {
    offered.set(word);
    fresh.set(word);
  }
}

FrameTracker::FrameTracker(const Image& image) : image_(image) {
  module_.globals.push_back({.kind = ir::GlobalKind::function, .attributes = &attributes_});
}

FrameTracker::Outcome FrameTracker::run(const Step& step, u32 index, Snapshot& state, Sightings& seen) {
  const Effects& effects = step.effects;
  state.unread = (state.unread - effects.reads) | effects.writes;
  if (effects.is_pure() && !intersect(effects.reads | effects.writes, core_registers)) {
    state.intact_floats -= effects.writes;
    return {};
  }
  arena_.reset();
  ir::Function function(module_, ir::GlobalId(0), arena_);
  ir::Builder build(function, ir::Builder::Mode::optimize);
  return Runner(build, image_, step, index, state, seen).run();
}

}  // namespace lathe::lift::raise
