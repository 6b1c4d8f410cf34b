#include "lift/raise/addresses.h"

#include <utility>

#include "ir/rewriter.h"

namespace lathe::lift::raise {
namespace {

using ir::Op;
using ir::Value;
namespace types = ir::types;

class Refolder : public ir::Rewriter<Refolder> {
 public:
  Refolder(const ir::Function& function, Globals& globals)
      : Rewriter(function, ir::Builder::Mode::optimize), folder(build, globals) {}

  AddressFolder folder;
};

}  // namespace

Value AddressFolder::value_of(Reference reference) {
  return reference.global ? build_.global_address(types::i32, reference.global, reference.offset)
                          : build_.constant(types::i32, reference.offset);
}

Value AddressFolder::guess(u32 word) { return value_of(globals_.guess(word).value_or(Reference{} + word)); }

std::optional<Reference> AddressFolder::reference(Value value) const {
  const ir::Inst& inst = build_[value];
  if (inst.op() != Op::global_address && inst.op() != Op::constant) return std::nullopt;
  return Reference{inst.op() == Op::constant ? ir::GlobalId() : inst.global(), static_cast<i32>(inst.bits())};
}

bool AddressFolder::accepts(const ir::Inst& inst) const {
  const Op op = inst.op();
  const bool is_sum = (op == Op::add || op == Op::sub || op == Op::bit_or) && inst.type() == types::i32;
  return !is_sum && op != Op::bitcast && op != Op::load && op != Op::call;
}

Value AddressFolder::replace(const ir::Inst& inst) {
  if (const Value folded = fold(inst)) {
    has_folded = true;
    return folded;
  }
  build_.filter = nullptr;
  const Value value = build_.add(inst);
  build_.filter = this;
  return value;
}

Value AddressFolder::fold(const ir::Inst& inst) {
  if (inst.op() == Op::call) return fold_call(inst);
  if (inst.op() == Op::add) {
    const Value sum = fold_sum(inst[0], inst[1]);
    return sum ? sum : fold_sum(inst[1], inst[0]);
  }
  const std::optional<Reference> a = reference(inst[0]);
  if (!a || !a->global) return {};
  if (inst.op() == Op::bitcast)
    return inst.type().is_float() || inst.type().is_vector() ? Value()
                                                             : build_.global_address(inst.type(), a->global, a->offset);
  if (inst.op() == Op::load) {
    const std::optional<Address> address = globals_.address_of(*a);
    return address && inst.access().ordering == ir::Ordering::not_atomic ? fold_load(inst.type(), *address) : Value();
  }
  const std::optional<Reference> b = reference(inst[1]);
  if (!b) return {};
  if (inst.op() == Op::bit_or)
    return a->global == globals_.code && !b->global ? value_of({a->global, a->offset | b->offset}) : Value();
  if (b->global)
    return b->global == a->global ? value_of(Reference{{}, a->offset} + -static_cast<u32>(b->offset)) : Value();
  return build_.binary(Op::add, inst[0], -static_cast<u64>(b->offset));
}

Value AddressFolder::fold_sum(Value a, Value b) {
  const ir::Inst left = build_[a];
  if (left.op() == Op::sub && is_thread_pointer(left[1]) && is_thread_pointer(b)) return left[0];
  const std::optional<Reference> base = reference(a);
  const std::optional<Reference> more = reference(b);
  if (!more) return {};
  if (base && base->global == globals_.counter)
    return value_of(more->global ? *more + base->offset : globals_.locate((*base + more->offset).offset));
  if (more->global) return {};
  if (base) return value_of(*base + more->offset);
  // With the constant, the address of a section may well be that of the array.
  for (u32 side = 0; left.op() == Op::add && side < 2 && more->offset > 0; ++side)
    if (const std::optional<Reference> array = reference(left[side]); array && globals_.is_region(array->global))
      return build_.binary(Op::add, value_of(*array + more->offset), left[!side]);
  return {};
}

// Only pools and the GOT. A constant table keeps its name.
Value AddressFolder::fold_load(ir::Type type, Address address) {
  const Image& image = globals_.image;
  const Section* section = image.section_at(address);
  const Relocation* relocation = image.relocation_at(address);
  const bool is_in_got =
      section ? section->name.starts_with(".got") : relocation && relocation->type == RelocationType::glob_dat;
  const bool is_in_pool =
      image.may_be_code(address) && (image.is_read_only(address) || globals_.routines.map.is_literal(address));
  const u32 size = type.store_size();
  if ((!is_in_got && !is_in_pool) || size > 8) return {};
  const std::optional<u32> low = image.read(address, std::min(size, 4U));
  const std::optional<u32> high = size == 8 ? image.read(address + 4) : 0;
  if (!low || !high || (size == 8 && (relocation || image.relocation_at(address + 4))) || (size < 4 && relocation))
    return {};
  const Value word = relocation ? relocated(*relocation)
                     : size == 4 && type.is_integer()
                         ? guess(*low)
                         : build_.constant(ir::Type::integer(type.bits()), u64{*high} << 32 | *low);
  return word ? build_.cast(Op::bitcast, type, word) : Value();
}

Value AddressFolder::relocated(const Relocation& relocation) {
  using enum RelocationType;
  const bool is_object = globals_.image.kind == Image::object;
  switch (relocation.type) {
    case got_brel:
    case tls_local_offset: return build_.constant(types::i32, *globals_.image.read(relocation.address));
    case tls_local_exec:
    case tls_thread_offset: {
      const Value address = thread_address(relocation.symbol, is_object || !relocation.symbol ? relocation.addend : 0);
      return build_.binary(Op::sub, address, thread_pointer());
    }
    default: break;
  }
  const std::optional<Reference> target = globals_.target_of(relocation);
  if (!target) return {};
  const Value address = value_of(*target);
  return relocation.type == got_offset ? build_.binary(Op::sub, address, value_of(globals_.got())) : address;
}

// `__tls_get_addr` takes two slots of the GOT: a module, and an offset in its block.
Value AddressFolder::fold_call(const ir::Inst& inst) {
  const Span<const Value> operands = build_.function().operands(inst);
  const std::optional<Reference> callee = reference(operands.back());
  if (operands.size() != 2 || !callee || !callee->global || globals_.module[callee->global].name != "__tls_get_addr")
    return {};
  const std::optional<Reference> argument = reference(operands[0]);
  const std::optional<Address> slot = argument ? globals_.address_of(*argument) : std::nullopt;
  const Relocation* relocation = slot ? globals_.image.relocation_at(*slot) : nullptr;
  if (!relocation || relocation->type != RelocationType::tls_module || unit_count(inst.type()) != 1) return {};
  const u32 offset = relocation->symbol ? 0 : globals_.image.read(*slot + 4).value_or(0);
  return build_.cast(Op::bitcast, inst.type(), thread_address(relocation->symbol, offset));
}

Value AddressFolder::thread_address(SymbolId symbol, u32 offset) {
  const Reference variable = globals_.thread_local_at(symbol, offset);
  const Value start = build_.add({Op::tls_address, pointer_type, {}, {}, variable.global.index});
  return build_.binary(Op::add, build_.cast(Op::bitcast, types::i32, start), static_cast<u64>(variable.offset));
}

Value AddressFolder::thread_pointer() {
  return build_.cast(Op::bitcast, types::i32, build_.add({Op::thread_pointer, pointer_type}));
}

bool AddressFolder::is_thread_pointer(Value value) const {
  return build_[value].op() == Op::bitcast && build_[build_[value][0]].op() == Op::thread_pointer;
}

bool fold_addresses(ir::Function& function, Globals& globals) {
  Refolder pass(function, globals);
  pass.run(function);
  return pass.folder.has_folded;
}

}  // namespace lathe::lift::raise
