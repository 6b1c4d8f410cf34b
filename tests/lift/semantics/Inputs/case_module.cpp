#include "case_module.h"

#include "ir/verifier.h"
#include "runs.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

using namespace ir;

// What both processors do alike. A case is short, so the monitor's state is known while it is lifted.
class TestProcessor : public Processor {
 public:
  using Processor::Processor;

  Value read_float_control() override { return read(at_float_control, types::i32); }
  void write_float_control(Value bits) override { write(at_float_control, bits); }
  Value thread_pointer() override { return read(at_thread_pointer, types::i32); }
  Value mode() override { return build.constant(types::i32, user_mode); }

  Value load_exclusive(Type type, Value address) override { return is_monitoring_ = true, load(type, address); }
  Value store_exclusive(Value value, Value address) override {
    if (is_monitoring_) store(value, address);
    return build.constant(types::i1, is_monitoring_);
  }
  void clear_exclusive() override { is_monitoring_ = false; }
  void barrier() override {}

  void call(Value target) override { jump(target); }
  void system_call(u32) override { calls_by_name = true; }
  Value named_call(std::string_view, Type result, Builder::Values) override {
    calls_by_name = true;
    return result.is_void() ? Value() : build.undef(result);
  }

  bool calls_by_name = false;

 protected:
  ~TestProcessor() = default;

  Value held_[arm::s0];

 private:
  bool is_monitoring_ = false;
};

class StateProcessor final : public TestProcessor {
 public:
  explicit StateProcessor(Builder& builder) : TestProcessor(builder), state_(builder.argument(0)) {}

  void lift(const arm::Decoded& inst, const Effects& effects) {
    here_ = inst.address | inst.is_thumb;
    choice_ = {};
    if (inst.condition == arm::Condition::always) return lift_instruction(*this, inst);
    const Value holds = lift_condition(*this, inst.condition);
    if (effects.is_pure()) return choice_ = holds, lift_instruction(*this, inst);
    const BlockId body = build.new_block();
    const BlockId end = build.new_block();
    build.cond_br(holds, build.edge(body), build.edge(end));
    build.start_block(body);
    lift_instruction(*this, inst);
    build.br(build.edge(end));
    build.start_block(end);
  }

  Value read(Reg reg, Type type) override {
    if (reg >= arm::s0) return build.load(type, home(reg), {});
    if (!held_[reg]) held_[reg] = build.resize(Op::zext, type, build.load(types::i32, home(reg), {}));
    return held_[reg];
  }
  void write(Reg reg, Value value) override {
    if (choice_) value = build.select(choice_, value, read(reg, build.type(value)));
    if (reg < arm::s0) value = build.resize(Op::zext, types::i32, held_[reg] = value);
    build.store(value, home(reg), {});
  }

  Value load(Type type, Value address) override { return build.load(type, pointer(address), {}); }
  void store(Value value, Value address) override { build.store(value, pointer(address), {}); }

  void jump(Value target) override { write(at_pc, target); }
  void jump_if(Value condition, Value target) override { jump(build.select(condition, target, held_[at_pc])); }
  void trap(Trap) override { jump(code_address(here_)); }

 private:
  Value home(Reg reg) { return build.offset_pointer(state_, 4 * reg); }
  Value pointer(Value address) {
    return build.cast(Op::bitcast, build.type(state_), build.cast(Op::zext, types::i64, address));
  }

  const Value state_;
  Value choice_;
  u32 here_ = 0;
};

// Core registers are constants, so the builder folds each address and target.
class Forecaster final : public TestProcessor {
 public:
  Forecaster(Builder& builder, const u32* state, Span<const u8> image)
      : TestProcessor(builder), state_(state), image_(image) {}

  Value read(Reg reg, Type type) override {
    if (reg >= arm::s0) return build.undef(type);
    return held_[reg] ? held_[reg] : build.constant(type, state_[reg]);
  }
  void write(Reg reg, Value value) override {
    if (reg < arm::s0) held_[reg] = value;
  }

  Value load(Type type, Value address) override {
    forecast.accesses.push_back({number(address), type.store_size(), false});
    if (!type.is_integer()) return build.undef(type);
    u64 bits = 0;
    if (const u32 offset = number(address) - image_start; offset < image_.size() - sizeof bits)
      std::memcpy(&bits, &image_[offset], sizeof bits);
    return build.constant(type, bits);
  }
  void store(Value value, Value address) override {
    forecast.accesses.push_back({number(address), build.type(value).store_size(), true});
  }
  // Even one that fails needs an address that it could use.
  Value store_exclusive(Value value, Value address) override {
    return store(value, address), build.constant(types::i1, 0);
  }

  void jump(Value target) override { forecast.target = number(target); }
  void jump_if(Value, Value target) override { jump(target); }
  void trap(Trap) override {}

  Forecast forecast;

 private:
  u32 number(Value value) const { return build[value].op() == Op::constant ? build[value].bits() : 0; }

  const u32* const state_;
  const Span<const u8> image_;
};

}  // namespace

CaseModule::CaseModule() {
  module_.pointer_type = state_param_.type;
  module_.globals.push_back({.name = "forecast", .kind = GlobalKind::function, .attributes = &attributes_});
}

void CaseModule::add(const Case& instructions) {
  const GlobalId id(module_.globals.size());
  module_.globals.push_back({.name = module_.arena.copy(std::string_view(concat("case_", functions_.size()))),
                             .kind = GlobalKind::function,
                             .is_defined = true,
                             .signature = {.params = {&state_param_, 1}},
                             .attributes = &attributes_});
  arena_.reset();
  Function function(module_, id, arena_);
  Builder build(function, Builder::Mode::optimize);
  build.start_block(build.new_block());
  StateProcessor processor(build);
  processor.jump(processor.code_address(instructions.back().end() | instructions.back().is_thumb));
  for (const arm::Decoded& inst : instructions) processor.lift(inst, finder_.find(inst));
  build.add_list(Op::ret, {}, {});
  verify(function);
  functions_.push_back(print_function(function));
}

std::string CaseModule::text() const {
  std::string text = concat(print_module(module_, functions_), "@cases = constant [", functions_.size(), " x ptr] [");
  for (size_t i = 0; i < functions_.size(); ++i) append(text, i ? ", " : "", "ptr @case_", i);
  return text + "]\n";
}

Forecast CaseModule::forecast(const Case& instructions, const u32* state, Span<const u8> image) {
  arena_.reset();
  Function function(module_, GlobalId(0), arena_);
  Builder build(function, Builder::Mode::optimize);
  Forecaster forecaster(build, state, image);
  for (const arm::Decoded& inst : instructions) lift_instruction(forecaster, inst);
  forecaster.forecast.calls_by_name = forecaster.calls_by_name;
  return forecaster.forecast;
}

}  // namespace lathe::lift
