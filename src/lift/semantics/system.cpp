// Branches, status registers, and the instructions of kernels and firmware.
//
// What only a privileged program can do is a call by name, whose arguments are the instruction's operands.

#include <string>

#include "lift/semantics/lifter.h"
#include "target/arm/system_registers.h"

namespace lathe::lift {
namespace {

using namespace ir;
using arm::OperandType;
using enum Predicate;

// ---- Branches

Term direct_target(const Lifter& lifter) {
  return lifter.wrap(lifter.processor.code_address(lifter.inst.branch_target()));
}

void branch_and_exchange(Lifter& lifter) {
  lifter.write(arm::pc, lifter.read(lifter.register_count() ? lifter.reg(0) : machine::Reg{arm::lr}));
}

void call(Lifter& lifter) {
  const Term target = lifter.register_count() ? lifter.core(0) : direct_target(lifter);
  lifter.write(arm::lr, lifter.processor.code_address(lifter.inst.end() | lifter.inst.is_thumb));
  lifter.processor.call(target);
}

template <Predicate predicate>
void compare_and_branch(Lifter& lifter) {
  const Term is_taken = lifter.core(0).is(predicate, 0);
  lifter.processor.jump_if(is_taken, direct_target(lifter));
}

template <u32 entry_bits>
void branch_through_table(Lifter& lifter) {
  const Term index = lifter.core(1);
  const Term table = lifter.core(0);
  const Term entry = lifter.load(Type::integer(entry_bits), table + (index << (entry_bits / 16))).zext(types::i32);
  lifter.processor.jump_through_table(index, (entry << 1) + lifter.processor.code_address(lifter.inst.pc_value() | 1));
}

// ---- Status registers

constexpr u32 q_position = 27;
constexpr u32 ge_position = 16;

Term packed_status(Lifter& lifter) {
  // The product gathers bits 0, 8, 16 and 24 in its top four.
  const Term ge = (lifter.read(flags_ge) & 0x01010101) * 0x10204080 >> 28;
  const Term flags = pack_flags(lifter, flag_n);
  return flags | lifter.read(flag_q).zext(types::i32) << q_position | ge << ge_position;
}

// The bits of a `fields` operand.
enum : u32 { control_fields = 1 | 2, ge_field = 4, flags_field = 8, saved_status = 16 };

void write_status(Lifter& lifter, u32 fields, Term value) {
  if (fields & (saved_status | control_fields)) {
    const std::string_view name = fields & saved_status ? "arm.msr.spsr" : "arm.msr.cpsr";
    lifter.call_named(name, types::none, {lifter.word(fields % saved_status), value});
  }
  if (fields & saved_status) return;
  if (fields & ge_field)
    lifter.set_flag(flags_ge, [&] { return ((value >> ge_position & 15) * 0x00204081 & 0x01010101) * 255; });
  if (!(fields & flags_field)) return;
  unpack_flags(lifter, flag_n, value);
  lifter.set_flag(flag_q, [&] { return (value & 1 << q_position).is(ne, 0); });
}

// `arm.mrs.primask` and its like, for each of the registers that are named by number.
class RegisterNames {
 public:
  RegisterNames(std::string_view prefix) {
    for (u32 number = 0; number < std::size(banked_); ++number)
      banked_[number].append(prefix).append(arm::banked_register_name(number));
    for (u32 number = 0; number < std::size(special_); ++number)
      special_[number].append(prefix).append(arm::special_register_name(number));
  }

  // Empty if the instruction has no such register.
  std::string_view of(const Lifter& lifter) const {
    if (const std::optional<u32> number = lifter.find(OperandType::banked)) return banked_[*number];
    if (const std::optional<u32> number = lifter.find(OperandType::special)) return special_[*number];
    return {};
  }

 private:
  std::string banked_[64];
  std::string special_[32];
};

// The M profile's first four registers are the flags, with other parts of the status.
bool includes_flags(const Lifter& lifter) { return lifter.find(OperandType::special).value_or(4) < 4; }

void move_from_status(Lifter& lifter) {
  static const RegisterNames names("arm.mrs.");
  const std::string_view name = lifter.inst.opcode == arm::MRS_spsr ? "arm.mrs.spsr" : names.of(lifter);
  const Term rest = name.empty() ? lifter.wrap(lifter.processor.mode()) : lifter.call_named(name, types::i32, {});
  lifter.set(0, name.empty() || includes_flags(lifter) ? packed_status(lifter) | rest : rest);
}

void move_to_status(Lifter& lifter) {
  static const RegisterNames names("arm.msr.");
  const Term value = lifter.register_count() ? lifter.core(0) : lifter.word(lifter.immediate());
  const std::string_view name = names.of(lifter);
  if (name.empty() || includes_flags(lifter))
    return write_status(lifter, lifter.find(OperandType::fields).value_or(flags_field), value);
  lifter.call_named(name, types::none, {value});
}

struct FloatRegister {
  machine::Opcode opcode;
  std::string_view name;
};
constexpr FloatRegister float_registers[] = {
    {arm::VMRS_FPSID, "arm.vmrs.fpsid"},     {arm::VMSR_FPSID, "arm.vmsr.fpsid"},
    {arm::VMRS_FPEXC, "arm.vmrs.fpexc"},     {arm::VMSR_FPEXC, "arm.vmsr.fpexc"},
    {arm::VMRS_FPINST, "arm.vmrs.fpinst"},   {arm::VMSR_FPINST, "arm.vmsr.fpinst"},
    {arm::VMRS_FPINST2, "arm.vmrs.fpinst2"}, {arm::VMSR_FPINST2, "arm.vmsr.fpinst2"},
    {arm::VMRS_MVFR0, "arm.vmrs.mvfr0"},     {arm::VMRS_MVFR1, "arm.vmrs.mvfr1"},
};

std::string_view float_register_name(const Lifter& lifter) {
  for (const FloatRegister& reg : float_registers)
    if (reg.opcode == lifter.inst.opcode) return reg.name;
  return {};
}

void move_from_float_status(Lifter& lifter) {
  if (lifter.inst.opcode == arm::FMSTAT) {
    for (u32 i = 0; i < 4; ++i) lifter.set_flag(flag_n + i, [&] { return lifter.read(float_n + i); });
  } else if (lifter.inst.opcode == arm::VMRS) {
    const Term flags = pack_flags(lifter, float_n);
    lifter.set(0, flags | lifter.processor.read_float_control());
  } else {
    lifter.set(0, lifter.call_named(float_register_name(lifter), types::i32, {}));
  }
}

void move_to_float_status(Lifter& lifter) {
  // QC, AHP, DN, FZ, the rounding mode and the cumulative flags. The bits that enable traps stay zero, as on most
  // cores.
  constexpr u32 kept_bits = 0x0fc0009f;
  const Term value = lifter.core(0);
  if (lifter.inst.opcode != arm::VMSR)
    return void(lifter.call_named(float_register_name(lifter), types::none, {value}));
  unpack_flags(lifter, float_n, value);
  lifter.processor.write_float_control(value & kept_bits);
}

// ---- Exceptions

void change_state(Lifter& lifter) {
  if (const std::optional<u32> interrupts = lifter.find(OperandType::interrupts))
    lifter.call_named(lifter.mnemonic() == "cpsie" ? "arm.cpsie" : "arm.cpsid", types::none,
                      {lifter.word(*interrupts)});
  if (const std::optional<u32> mode = lifter.find(OperandType::imm))
    lifter.call_named("arm.cps", types::none, {lifter.word(*mode)});
}

void return_through_memory(Lifter& lifter) {
  const ListAddressing block(lifter, 8);
  const Term target = lifter.load(types::i32, block.at(0));
  lifter.call_named("arm.rfe", types::none, {target, lifter.load(types::i32, block.at(4))});
  block.write_back();
  lifter.write(arm::pc, target);
}

// It stores on another mode's stack. The arguments are the mode, the first word's offset, and what is added to its sp.
void store_return_state(Lifter& lifter) {
  const ListAddressing block(lifter, 8);
  lifter.call_named(
      "arm.srs", types::none,
      {lifter.word(lifter.immediate()), lifter.word(block.first_offset()), lifter.word(block.movement())});
}

// ---- Coprocessors

// The arguments are the instruction's first `numbers` immediates, and then any value.
Term call_coprocessor(Lifter& lifter, std::string_view name, Type result, u32 numbers, Value value = {}) {
  Value arguments[arm::Decoded::most_operands];
  for (u32 i = 0; i < numbers; ++i) arguments[i] = lifter.word(lifter.immediate(i));
  arguments[numbers] = value;
  return lifter.wrap(lifter.processor.named_call(name, result, {arguments, numbers + static_cast<bool>(value)}));
}

std::string_view first_or_second(const Lifter& lifter, std::string_view second) {
  return lifter.mnemonic().find('2') != std::string_view::npos ? second : second.substr(0, second.size() - 1);
}

void move_from_coprocessor(Lifter& lifter) {
  const Term value = lifter.inst.opcode == arm::READ_TP
                         ? lifter.wrap(lifter.processor.thread_pointer())
                         : call_coprocessor(lifter, first_or_second(lifter, "arm.mrc2"), types::i32, 5);
  lifter.reg(0) == arm::pc ? unpack_flags(lifter, flag_n, value) : lifter.set(0, value);
}

void move_to_coprocessor(Lifter& lifter) {
  if (lifter.inst.opcode == arm::CP15DMB || lifter.inst.opcode == arm::CP15DSB) return lifter.processor.barrier();
  if (lifter.inst.opcode == arm::CP15ISB) return;
  call_coprocessor(lifter, first_or_second(lifter, "arm.mcr2"), types::none, 5, lifter.core(0));
}

void transfer_for_coprocessor(Lifter& lifter) {
  constexpr std::string_view names[] = {"arm.ldc", "arm.ldcl", "arm.ldc2", "arm.ldc2l",
                                        "arm.stc", "arm.stcl", "arm.stc2", "arm.stc2l"};
  const Addressing at(lifter, 0);
  for (const std::string_view name : names)
    if (name.ends_with(lifter.mnemonic())) call_coprocessor(lifter, name, types::none, 2, at.address);
  at.write_back();
}

constexpr Operation operations[] = {
    {"b", [](Lifter& l) { l.write(arm::pc, direct_target(l)); }},
    {"bx bxj", branch_and_exchange},
    {"bl blx", call},
    {"cbz", compare_and_branch<eq>},
    {"cbnz", compare_and_branch<ne>},
    {"tbb", branch_through_table<8>},
    {"tbh", branch_through_table<16>},

    // The instructions after an `it` have their conditions from the decoder.
    {"it nop yield hint dbg isb pld pldw pli", [](Lifter&) {}},
    {"svc", [](Lifter& l) { l.processor.system_call(l.immediate()); }},
    {"udf", [](Lifter& l) { l.processor.trap(Trap::undefined); }},
    {"bkpt", [](Lifter& l) { l.processor.trap(Trap::breakpoint); }},
    {"setend", [](Lifter& l) { l.inst.opcode == arm::SETENDBE ? l.processor.trap(Trap::unknown) : void(); }},

    {"mrs", move_from_status},
    {"msr", move_to_status},
    {"vmrs", move_from_float_status},
    {"vmsr", move_to_float_status},

    {"wfi", [](Lifter& l) { l.call_named("arm.wfi", types::none, {}); }},
    {"wfe", [](Lifter& l) { l.call_named("arm.wfe", types::none, {}); }},
    {"sev", [](Lifter& l) { l.call_named("arm.sev", types::none, {}); }},
    {"smc", [](Lifter& l) { l.call_named("arm.smc", types::none, {l.word(l.immediate())}); }},
    {"hvc", [](Lifter& l) { l.call_named("arm.hvc", types::none, {l.word(l.immediate())}); }},
    {"cps cpsie cpsid", change_state},
    {"eret", [](Lifter& l) { return_from_exception(l, l.read(arm::lr)); }},
    {"rfeia rfeib rfeda rfedb", return_through_memory},
    {"srsia srsib srsda srsdb", store_return_state},

    {"mrc mrc2", move_from_coprocessor},
    {"mcr mcr2", move_to_coprocessor},
    {"mrrc mrrc2",
     [](Lifter& l) { l.set_pair(0, 1, call_coprocessor(l, first_or_second(l, "arm.mrrc2"), types::i64, 3)); }},
    {"mcrr mcrr2",
     [](Lifter& l) { call_coprocessor(l, first_or_second(l, "arm.mcrr2"), types::none, 3, l.pair(0, 1)); }},
    {"cdp cdp2", [](Lifter& l) { call_coprocessor(l, first_or_second(l, "arm.cdp2"), types::none, 6); }},
    {"ldc ldcl ldc2 ldc2l stc stcl stc2 stc2l", transfer_for_coprocessor},
};

}  // namespace

constinit const Span<const Operation> system_operations = operations;

void return_from_exception(Lifter& lifter, Term target) {
  lifter.call_named("arm.eret", types::none, {target});
  lifter.write(arm::pc, target);
}

}  // namespace lathe::lift
