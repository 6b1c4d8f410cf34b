// Loads and stores of core and VFP registers, alone, in pairs and in lists.

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using arm::OperandType;

// ---- One register or a pair

template <u32 bits, bool is_signed = false>
void load(Lifter& lifter) {
  const Addressing at(lifter, 1);
  lifter.set(0, lifter.load(Type::integer(bits), at.address).extend(is_signed, types::i32));
  at.write_back();
}

template <u32 bits>
void store(Lifter& lifter) {
  const Addressing at(lifter, 1);
  lifter.processor.store(lifter.core(0).zext(Type::integer(bits)), at.address);
  at.write_back();
}

void load_pair(Lifter& lifter) {
  const Addressing at(lifter, 2);
  for (const u32 place : {0, 1}) lifter.set(place, lifter.load(types::i32, at.address + 4 * place));
  at.write_back();
}

void store_pair(Lifter& lifter) {
  const Addressing at(lifter, 2);
  for (const u32 place : {0, 1}) {
    const Term value = lifter.core(place);
    lifter.processor.store(value, at.address + 4 * place);
  }
  at.write_back();
}

Type float_type(const Lifter& lifter, u32 place) { return lifter.bits(place) == 32 ? types::f32 : types::f64; }

void load_float(Lifter& lifter) { lifter.set(0, lifter.load(float_type(lifter, 0), Addressing(lifter, 1).address)); }

void store_float(Lifter& lifter) {
  const Addressing at(lifter, 1);
  lifter.processor.store(lifter.lanes(0, float_type(lifter, 0)), at.address);
}

// ---- Lists

template <bool loads>
void transfer_list(Lifter& lifter) {
  const u32 list = *lifter.find(OperandType::list);
  const ListAddressing block(lifter, 4 * std::popcount(list));
  const bool is_privileged = lifter.syntax().ends_with('^');
  const bool loads_pc = loads && list >> arm::pc;
  if (is_privileged && !loads_pc) {
    lifter.call_named(loads ? "arm.ldm_user" : "arm.stm_user", types::none, {block.at(0), lifter.word(list)});
    return block.write_back();
  }
  u32 offset = 0;
  for (u32 rest = list; rest; rest &= rest - 1, offset += 4) {
    const Reg reg = std::countr_zero(rest);
    const Term address = block.at(offset);
    if (!loads)
      lifter.processor.store(lifter.read(reg), address);
    else if (reg == arm::pc && is_privileged)
      return_from_exception(lifter, lifter.load(types::i32, address));
    else
      lifter.write(reg, lifter.load(types::i32, address));
  }
  block.write_back();
}

template <bool loads>
void transfer_floats(Lifter& lifter) {
  const u32 place = lifter.register_count() - 1;
  const Type type = float_type(lifter, place);
  const u32 count = *lifter.find(OperandType::count);
  const u32 padding = lifter.mnemonic().ends_with('x') ? 4 : 0;
  const ListAddressing block(lifter, count * type.store_size() + padding);
  for (u32 i = 0; i < count; ++i) {
    const Reg reg = lifter.reg(place) + i * unit_count(type);
    const Term address = block.at(i * type.store_size());
    loads ? lifter.write(reg, lifter.load(type, address)) : lifter.processor.store(lifter.read(reg, type), address);
  }
  block.write_back();
}

// ---- Synchronisation

template <u32 bits>
void load_exclusive(Lifter& lifter) {
  const Addressing at(lifter, lifter.register_count() - 1);
  const Term value = lifter.wrap(lifter.processor.load_exclusive(Type::integer(bits), at.address));
  bits == 64 ? lifter.set_pair(0, 1, value) : lifter.set(0, value.zext(types::i32));
}

template <u32 bits>
void store_exclusive(Lifter& lifter) {
  const Addressing at(lifter, lifter.register_count() - 1);
  const Term value = bits == 64 ? lifter.pair(1, 2) : lifter.core(1).zext(Type::integer(bits));
  lifter.set(0, (~lifter.wrap(lifter.processor.store_exclusive(value, at.address))).zext(types::i32));
}

// It is not atomic here.
template <u32 bits>
void swap(Lifter& lifter) {
  const Term address = lifter.core(2);
  const Term old = lifter.load(Type::integer(bits), address);
  lifter.processor.store(lifter.core(1).zext(old.type()), address);
  lifter.set(0, old.zext(types::i32));
}

constexpr Operation operations[] = {
    {"ldr ldrt", load<32>},
    {"ldrh ldrht", load<16>},
    {"ldrb ldrbt", load<8>},
    {"ldrsh ldrsht", load<16, true>},
    {"ldrsb ldrsbt", load<8, true>},
    {"str strt", store<32>},
    {"strh strht", store<16>},
    {"strb strbt", store<8>},
    {"ldrd", load_pair},
    {"strd", store_pair},
    {"vldr", load_float},
    {"vstr", store_float},

    {"pop ldm ldmib ldmda ldmdb", transfer_list<true>},
    {"push stm stmib stmda stmdb", transfer_list<false>},
    {"vpop vldmia vldmdb fldmiax fldmdbx", transfer_floats<true>},
    {"vpush vstmia vstmdb fstmiax fstmdbx", transfer_floats<false>},

    {"ldrex", load_exclusive<32>},
    {"ldrexh", load_exclusive<16>},
    {"ldrexb", load_exclusive<8>},
    {"ldrexd", load_exclusive<64>},
    {"strex", store_exclusive<32>},
    {"strexh", store_exclusive<16>},
    {"strexb", store_exclusive<8>},
    {"strexd", store_exclusive<64>},
    {"swp", swap<32>},
    {"swpb", swap<8>},
    {"clrex", [](Lifter& l) { l.processor.clear_exclusive(); }},
    {"dmb dsb", [](Lifter& l) { l.processor.barrier(); }},
};

Term offset_from(Lifter& lifter, Term base, u32 place) {
  if (place + 1 == lifter.register_count()) {
    if (const std::optional<u32> offset = lifter.find(OperandType::offset)) return base + *offset;
    return lifter.syntax().find('#') == std::string_view::npos ? base : base + lifter.last_immediate();
  }
  const bool subtracts =
      lifter.find(OperandType::direction) == 0U || lifter.syntax().find('-') != std::string_view::npos;
  return base.apply(subtracts ? Op::sub : Op::add, shifted_register(lifter, place + 1));
}

bool names_base(const Lifter& lifter) { return lifter.register_count() > 0 && lifter.kind(0) == OperandType::gpr; }

}  // namespace

constinit const Span<const Operation> memory_operations = operations;

Addressing::Addressing(Lifter& lifter, u32 place)
    : address(lifter.core(place)), lifter_(lifter), place_(place), moved_(offset_from(lifter, address, place)) {
  const std::string_view after = lifter.syntax().substr(lifter.syntax().rfind(']') + 1);
  writes_back_ = !after.empty() && !after.ends_with('}');
  if (!after.starts_with(',')) address = moved_;
}

void Addressing::write_back() const {
  if (writes_back_) lifter_.set(place_, moved_);
}

ListAddressing::ListAddressing(Lifter& lifter, u32 size)
    : lifter_(lifter), reg_(names_base(lifter) ? lifter.reg(0) : machine::Reg{arm::sp}), base_(lifter.read(reg_)) {
  const auto says = [&](std::string_view order) { return lifter.mnemonic().find(order) != std::string_view::npos; };
  const bool descends = says("push") || says("db") || says("da");
  step_ = descends ? -size : size;
  first_ = (descends ? -size : 0) + (says("ib") || says("da") ? 4 : 0);
  writes_back_ = says("push") || says("pop") || lifter.syntax().find('!') != std::string_view::npos;
}

void ListAddressing::write_back() const {
  if (writes_back_) lifter_.write(reg_, base_ + step_);
}

}  // namespace lathe::lift
