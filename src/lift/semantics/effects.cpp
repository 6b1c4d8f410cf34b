// Finds what an instruction reads and writes by lifting it on a processor that only takes notes.

#include "lift/semantics/semantics.h"

namespace lathe::lift {
namespace {

using namespace ir;

class Recorder final : public Processor {
 public:
  using Processor::Processor;

  Value read(Reg reg, Type type) override {
    effects.reads.add(reg, unit_count(type));
    if (reg >= arm::s0) effects.reads_by_size[floor_log2(unit_count(type))].add(reg, unit_count(type));
    return unknown(type);
  }
  Value read_to_merge(Reg reg, Type type) override {
    merged.add(reg, unit_count(type));
    return unknown(type);
  }
  void write(Reg reg, Value value) override { effects.writes.add(reg, unit_count(build.type(value))); }
  Value read_float_control() override { return note(Effects::other, types::i32); }
  void write_float_control(Value) override { note(Effects::other); }

  Value load(Type type, Value) override { return note(Effects::loads, type); }
  void store(Value, Value) override { note(Effects::stores); }
  Value load_exclusive(Type type, Value) override { return note(Effects::loads | Effects::other, type); }
  Value store_exclusive(Value, Value) override { return note(Effects::stores | Effects::other, types::i1); }
  void clear_exclusive() override { note(Effects::other); }
  void barrier() override { note(Effects::other); }

  void jump(Value) override { note(Effects::jumps); }
  void jump_if(Value, Value) override { note(Effects::jumps); }
  void call(Value) override { note(Effects::calls); }
  void system_call(u32) override { note(Effects::calls_system); }
  void trap(Trap reason) override { note(Effects::traps | (reason == Trap::unknown ? Effects::is_unknown : 0)); }

  Value thread_pointer() override { return note(Effects::other, types::i32); }
  Value named_call(std::string_view, Type result, Builder::Values) override { return note(Effects::other, result); }

  Effects effects;
  RegSet merged;

 private:
  Value unknown(Type type) { return build.add({Op::argument, type}); }
  Value note(u32 actions, Type result = {}) {
    effects.actions |= actions;
    return unknown(result);
  }
};

}  // namespace

struct EffectFinder::Scratch {
  Scratch() { module.globals.push_back({.kind = GlobalKind::function, .attributes = &attributes}); }

  const FunctionAttributes attributes;
  Module module;
  Arena arena;
};

EffectFinder::EffectFinder() : scratch_(std::make_unique<Scratch>()) {}
EffectFinder::~EffectFinder() = default;

Effects EffectFinder::find(const arm::Decoded& instruction) {
  scratch_->arena.reset();
  Function function(scratch_->module, GlobalId(0), scratch_->arena);
  constexpr u32 usual_size = 32;
  function.insts.reserve(usual_size);
  function.locations.reserve(usual_size);
  Builder build(function, Builder::Mode::verbatim);
  Recorder recorder(build);
  const bool is_conditional = instruction.condition != arm::Condition::always;
  if (is_conditional) lift_condition(recorder, instruction.condition);
  lift_instruction(recorder, instruction);
  if (!is_conditional) recorder.effects.replaces = recorder.effects.writes - recorder.merged;
  return recorder.effects;
}

}  // namespace lathe::lift
