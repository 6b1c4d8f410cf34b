// Lifts one function exactly, by the convention that exact_module.h describes.
//
// A guest call is a host call, and a guest return is a host return that says where it went. If that is not the call's
// return address, as after `longjmp` or a throw, the caller takes it up if it is one of its own landing pads or follows
// one of its calls of `setjmp`, and otherwise passes it on. So host frames unwind until one fits.
#pragma once

#include "lift/exact/exact_module.h"
#include "lift/exact/guest_state.h"

namespace lathe::lift {

// As many as any call takes.
inline constexpr ir::Param word_params[] = {{ir::types::i32}, {ir::types::i32}, {ir::types::i32},
                                            {ir::types::i32}, {ir::types::i32}, {ir::types::i32}};

class ExactLifter final : public FunctionLifter {
 public:
  struct Context {
    const Image& image;
    const CodeMap& map;
    const Summaries& summaries;
    const ExactSymbols& symbols;
    const ExactOptions& options;
  };

  ExactLifter(ir::Builder& builder, const Context& context, FunctionId id);

 private:
  using Type = ir::Type;
  using Values = ir::Builder::Values;

  Transfer transfer(const Node& node) const override { return context_.summaries.transfer(id_, node); }
  void enter(RegSet live) override;
  void make_call(const Node& node, Value target, RegSet needed) override;
  void leave(const Node& node, Value target, RegSet needed) override;
  void miss_table() override { stop(Stop::beyond_table); }
  Value reenter() override;
  Value load_home(Piece piece) override;
  void store_home(Reg reg, Value value) override;

  Value load(Type type, Value address) override;
  void store(Value value, Value address) override { build.store(value, pointer(address), ir::Access::aligned(1)); }
  Value load_exclusive(Type type, Value address) override;
  Value store_exclusive(Value value, Value address) override;
  void clear_exclusive() override { store_home(monitor_is_open, word(0)); }
  void barrier() override;

  Value read_float_control() override { return call_routine("lathe_guest_read_float_control", ir::types::i32, {}); }
  void write_float_control(Value bits) override { call_routine("lathe_guest_write_float_control", {}, {&bits, 1}); }
  Value thread_pointer() override { return load_home({thread_pointer_home, ir::types::i32}); }
  Value mode() override { return context_.options.is_user_mode ? word(user_mode) : Processor::mode(); }
  void trap(Trap reason) override { stop(static_cast<Stop>(reason)); }
  Value named_call(std::string_view name, Type result, Values arguments) override;

  Value word(u32 bits) { return build.constant(ir::types::i32, bits); }
  Value symbol(ir::GlobalId id, i64 offset = 0) { return build.global_address(pointer_type_, id, offset); }
  Value home(Reg reg) { return symbol(context_.symbols.state, 4 * reg); }
  Value pointer(Value address);
  Value load_constant(Type type, Address address);
  Value look_up(Value target);
  Value call_function(const Node& node, Value target, RegSet needed, ir::TailCall tail);
  Value call_routine(std::string_view name, Type result, Values arguments, u32 attributes = 0);
  void check_return(const Node& node, Value went_to, Value r0, Value sp);
  void stop(Stop reason);

  const Context context_;
  const FunctionId id_;
  const Type pointer_type_;
};

}  // namespace lathe::lift
