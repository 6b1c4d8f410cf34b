// The part of BodyLifter that gives instructions their registers and memory.

#include "lift/raise/body_lifter.h"

#include <algorithm>

namespace lathe::lift::raise {
namespace {

using ir::Op;
using ir::Value;
namespace types = ir::types;

// The others may be given any address.
bool needs_aligned_words(const arm::Decoded& instruction) {
  constexpr std::string_view stems[] = {"ldrd", "strd", "ldm", "stm", "vldr", "vstr", "vldm", "vstm"};
  const std::string_view syntax = arm::syntaxes[instruction.opcode].text;
  return std::ranges::any_of(stems, [&](std::string_view stem) { return syntax.starts_with(stem); });
}

ir::Access atomic_access(ir::Type type, ir::Ordering ordering) {
  ir::Access access = ir::Access::aligned(type.store_size());
  access.ordering = ordering;
  return access;
}

}  // namespace

BodyLifter::BodyLifter(ir::Builder& builder, Routines& routines, const Routine& routine, Globals& globals)
    : FunctionLifter(builder, routines.map, routine.flow, false),
      routines_(routines),
      routine_(routine),
      globals_(globals),
      folder_(builder, globals),
      slots_(builder, routines, routine) {
  corrects_nans = follows_neon = false;
}

// ---- Registers

// What the survey knows of a register is given afresh at each use, so that no phi or spill hides it.
Value BodyLifter::read(Reg reg, Type type) {
  if (step() && facts().exact.has(reg))
    return slots_.address(facts().offsets[reg], facts().reach.value_or(facts().offsets[reg]));
  if (step() && facts().got.has(reg)) return folder_.value_of(globals_.got());
  return FunctionLifter::read(reg, type);
}

void BodyLifter::write(Reg reg, Value value) {
  if (step() && reg < core_count) {
    if (instruction()->opcode == arm::MOVT) value = as_relocated(value);
    if (reg == arm::sp) value = slots_.move_sp(read(arm::sp), value, step()->effects.reads.has(arm::sp));
    if (const std::optional<i32> offset = slots_.offset_of(value)) value = slots_.address(*offset, *offset);
  }
  FunctionLifter::write(reg, value);
}

// The relocation of a `movt` tells the whole address.
Value BodyLifter::as_relocated(Value value) {
  const Relocation* relocation = routines_.image.relocation_at(instruction()->address);
  if (const std::optional<Reference> target = relocation ? globals_.target_of(*relocation) : std::nullopt)
    return folder_.value_of(*target);
  return build[value].op() == Op::constant ? folder_.guess(build[value].bits()) : value;
}

Value BodyLifter::load_home(Piece piece) {
  return all_flags.has(piece.reg) ? build.zero(piece.type) : build.undef(piece.type);
}

Value BodyLifter::code_address(u32 address) {
  if (!step()) return build.constant(types::i32, address);
  const bool is_added = intersect(step()->effects.reads, arm::general_registers);
  return folder_.value_of(Reference{is_added ? globals_.counter : globals_.code} + address);
}

// ---- Memory

// A number for an address can only be a device's, and in firmware any access may be.
ir::Access BodyLifter::access_to(Type type, Value address) const {
  const bool is_number = build[address].op() == Op::constant;
  const bool is_in_step = step() != nullptr;
  ir::Access access = ir::Access::aligned(!is_in_step || needs_aligned_words(*instruction()) ? 4 : 1);
  if (is_number) access = ir::Access::aligned(std::bit_floor(type.store_size())).at_offset(build[address].bits());
  if (build[address].op() == Op::global_address && globals_.is_region(build[address].global())) {
    const u64 natural =
        std::min<u64>(std::bit_floor(type.store_size()), globals_.module[build[address].global()].alignment);
    access = ir::Access::aligned(natural).at_offset(build[address].bits());
  }
  access.is_volatile = is_in_step && (is_number || routines_.image.is_microcontroller);
  return access;
}

Value BodyLifter::load(Type type, Value address) {
  if (const std::optional<i32> offset = slots_.offset_of(address))
    return slots_.load(type, *offset, !step() || step()->effects.writes.has(arm::sp));
  return build.load(type, as_pointer(address), access_to(type, address));
}

void BodyLifter::store(Value value, Value address) {
  if (const std::optional<i32> offset = slots_.offset_of(address)) return slots_.store(value, *offset);
  build.store(value, as_pointer(address), access_to(build.type(value), address));
}

// An exclusive store succeeds if the memory still has what the exclusive load found. That is kept here.
Value BodyLifter::monitor() {
  if (!monitor_) monitor_ = build.stack_slot({8, 8});
  return monitor_;
}

Value BodyLifter::load_exclusive(Type type, Value address) {
  const Value value = build.load(type, as_pointer(address), atomic_access(type, ir::Ordering::monotonic));
  build.store(value, monitor(), ir::Access::aligned(8));
  return value;
}

Value BodyLifter::store_exclusive(Value value, Value address) {
  const Type type = build.type(value);
  const Value expected = build.load(type, monitor(), ir::Access::aligned(8));
  const Value found = build.add_list(Op::cmpxchg, type, {as_pointer(address), expected, value},
                                     atomic_access(type, ir::Ordering::monotonic).payload());
  return build.compare(ir::Predicate::eq, found, expected);
}

void BodyLifter::barrier() {
  build.add({Op::fence, {}, {}, {}, atomic_access(types::i8, ir::Ordering::seq_cst).payload()});
}

// ---- The system

Value BodyLifter::read_float_control() {
  constexpr u32 flag_bits = 0xf0000000;
  const Value status =
      build.add_list(Op::intrinsic, types::i32, Values(), globals_.declare("llvm.arm.get.fpscr").index);
  return build.binary(Op::bit_and, status, ~flag_bits);
}

void BodyLifter::write_float_control(Value bits) {
  build.add_list(Op::intrinsic, {}, {bits}, globals_.declare("llvm.arm.set.fpscr").index);
}

Value BodyLifter::thread_pointer() {
  constexpr u32 control_block_size = 8;
  const Image& image = routines_.image;
  // A linked program has its own variables' offsets from the thread pointer as plain numbers.
  if (image.interpreter.empty() || !image.soname.empty() || image.thread_locals.size == 0)
    return as_word(build.add({Op::thread_pointer, pointer_type}));
  const Reference block = globals_.thread_local_at({}, -align_to(control_block_size, image.thread_locals.alignment));
  const Value start = as_word(build.add({Op::tls_address, pointer_type, {}, {}, block.global.index}));
  return build.binary(Op::add, start, static_cast<u64>(block.offset));
}

void BodyLifter::trap(Trap reason) {
  const Value where = build.constant(types::i32, address());
  if (reason == Trap::unknown) return void(named_call(unknown_instruction, {}, {&where, 1}));
  build.add(
      {Op::trap, {}, {}, {}, static_cast<u32>(reason == Trap::breakpoint ? ir::TrapKind::debug : ir::TrapKind::trap)});
}

void BodyLifter::miss_table() {
  if (routine_.frame.exits[flow.id_of(node()).index].is_dead_end) trap(Trap::undefined);
}

}  // namespace lathe::lift::raise
