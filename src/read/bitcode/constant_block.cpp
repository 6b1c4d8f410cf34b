#include "read/bitcode/constant_block.h"

#include <algorithm>
#include <utility>

namespace lathe::read::bitcode {
namespace {

using Kind = Constant::Kind;
using Code = ConstantCode;

class ConstantReader {
 public:
  ConstantReader(Record& record, const TypeList& types, const ConstantPool& pool, BlockAddressSource& labels,
                 Arena& arena)
      : record_(record), types_(types), table_(pool.module().types), pool_(pool), labels_(labels), arena_(arena) {}

  void set_type() { type_ = types_[record_.take()]; }

  Constant read() {
    const auto code = record_.code<Code>();
    switch (code) {
      case Code::null: return Constant::of(Kind::zero, type_);
      case Code::undef:
      case Code::poison: return Constant::of(Kind::undef, type_);
      case Code::integer: require(has_integers(type_)); return Constant::scalar(type_, record_.take_signed());
      case Code::wide_integer: return wide_integer();
      case Code::floating: return floating();
      case Code::aggregate: return aggregate();
      case Code::string:
      case Code::data: return data(0);
      case Code::c_string: return data(1);
      case Code::inline_asm: return inline_asm();
      case Code::block_address: return block_address();
      case Code::old_gep:
      case Code::old_in_bounds_gep: return element_pointer(0);
      case Code::old_in_range_gep:
      case Code::gep: return element_pointer(1);
      case Code::in_range_gep: return element_pointer(4);
      case Code::unary: record_.take(); return expression(Kind::arithmetic, "v", static_cast<u32>(ir::Op::fneg));
      case Code::binary: return expression(Kind::arithmetic, "vv", static_cast<u32>(binary_op(record_.take(), type_)));
      case Code::cast: return expression(Kind::cast, "tv", static_cast<u32>(cast_kind(record_.take())));
      case Code::dso_local_equivalent:
      case Code::no_cfi: return expression(Kind::cast, "tv", static_cast<u32>(CastKind::bitcast));
      case Code::select: return expression(Kind::select, "vvv");
      case Code::extract_lane: return expression(Kind::extract_lane, "tvtv");
      case Code::insert_lane: return expression(Kind::insert_lane, "vvtv");
      case Code::shuffle: return expression(Kind::shuffle, "vvv");
      case Code::resizing_shuffle: return expression(Kind::shuffle, "tvvv");
      case Code::compare: {
        Constant comparison = expression(Kind::compare, "tvv");
        comparison.detail = record_.take();
        return comparison;
      }
      default: fail("unknown constant code ", static_cast<u32>(code));
    }
  }

 private:
  void require(bool suits_type) const {
    if (!suits_type) fail("a constant does not suit its type, ", spell(table_, type_));
  }

  Constant wide_integer() {
    require(has_integers(type_));
    const Span words(arena_.allocate<u64>(record_.size()), record_.size());
    for (u64& word : words) word = record_.take_signed();
    return Constant::wide(type_, words);
  }

  Constant floating() {
    require(has_floats(type_));
    if (type_.element_bits() <= 64) return Constant::scalar(type_, record_.take());
    const Span<u64> words = arena_.copy(record_.take(2));
    // An x86_fp80 is written from its top: 64 bits, and then 16.
    if (type_.element() == types::f80) words[1] = std::exchange(words[0], words[0] << 16 | (words[1] & 0xffff)) >> 48;
    return Constant::wide(type_, words);
  }

  Constant aggregate() {
    require((type_.is_aggregate() || type_.is_vector()) && pool_.member_count(type_) == record_.size());
    const Span members(arena_.allocate<ConstantId>(record_.size()), record_.size());
    for (ConstantId& member : members) member = ConstantId(record_.take());
    return Constant::with_operands(Kind::list, type_, members);
  }

  Constant data(u32 implied_zeros) {
    const Span<const u64> elements = record_.take_rest();
    const u64 count = elements.size() + implied_zeros;
    require((type_.is_vector() || (type_.is_aggregate() && table_[type_].is_array)) &&
            pool_.member_count(type_) == count);
    const Type element = type_.is_vector() ? type_.element() : table_[type_].members[0];
    require((element.is_integer() || element.is_float()) && element.bits() <= 64 &&
            element.bits() == table_.size(element) * 8);
    const u32 size = element.store_size();
    u8* bytes = arena_.allocate<u8>(count * size);
    if (size == 1) {
      std::ranges::copy(elements, bytes);
    } else {
      for (size_t i = 0; i < elements.size(); ++i)
        store_bytes(bytes + i * size, elements[i], size, table_.layout.is_big_endian());
    }
    std::fill_n(bytes + elements.size() * size, implied_zeros * size, 0);
    return Constant::data(type_, bytes);
  }

  Constant inline_asm() {
    record_.take();  // The type, which each call repeats.
    const u64 flags = record_.take();
    const std::string_view text = record_.take_text(record_.take(), arena_);
    const std::string_view constraints = record_.take_text(record_.take(), arena_);
    return Constant::of(
        type_, arena_.make(ir::InlineAsm{text, constraints, (flags & 1) != 0, (flags & 2) != 0, (flags & 4) != 0}));
  }

  Constant block_address() {
    require(type_.is_pointer());
    record_.take();
    const Constant& function = pool_[ConstantId(record_.take())];
    if (function.kind != Kind::global) fail("blockaddress needs a function");
    return labels_.block_address(type_, ir::GlobalId(function.detail), record_.take());
  }

  // `hints` counts the fields, such as flags and ranges, that stand between the source type and the operands.
  Constant element_pointer(u32 hints) {
    const Type source = types_[record_.take()];
    record_.take(hints);
    require(record_.size() >= 2);
    const Span operands(arena_.allocate<ConstantId>(record_.size() / 2), record_.size() / 2);
    for (ConstantId& operand : operands) operand = ConstantId(record_.take(2)[1]);
    return Constant::with_operands(Kind::element_pointer, type_, operands, source.raw());
  }

  // `fields` has a `v` for each operand, and a `t` for each type, which the operand will know for itself.
  Constant expression(Kind kind, std::string_view fields, u32 detail = 0) {
    ConstantId* operands = arena_.allocate<ConstantId>(fields.size());
    size_t count = 0;
    for (const char letter : fields)
      if (const u64 field = record_.take(); letter == 'v') operands[count++] = ConstantId(field);
    return Constant::with_operands(kind, type_, {operands, count}, detail);
  }

  Record& record_;
  const TypeList& types_;
  const ir::TypeTable& table_;
  const ConstantPool& pool_;
  BlockAddressSource& labels_;
  Arena& arena_;
  Type type_ = types::i32;
};

}  // namespace

void read_constant_block(Bitstream stream, const TypeList& types, ConstantPool& pool, BlockAddressSource& labels,
                         Arena& arena) {
  ConstantReader reader(stream.record(), types, pool, labels, arena);
  while (stream.next_record()) {
    if (stream.record().code<Code>() == Code::set_type) {
      reader.set_type();
    } else {
      pool.add(reader.read());
    }
  }
}

ir::Op binary_op(u64 code, Type type) {
  using enum ir::Op;
  static constexpr ir::Op on_integers[] = {add, sub,  mul,  udiv,    sdiv,   urem,   srem,
                                           shl, lshr, ashr, bit_and, bit_or, bit_xor};
  // Floats borrow the codes of signed division.
  static constexpr ir::Op on_floats[] = {fadd, fsub, fmul, udiv, fdiv, urem, frem};
  if (code >= std::size(on_integers)) fail("unknown binary operation ", code);
  return has_floats(type) && code < std::size(on_floats) ? on_floats[code] : on_integers[code];
}

CastKind cast_kind(u64 code) {
  if (code > static_cast<u64>(CastKind::ptrtoaddr)) fail("unknown cast ", code);
  return static_cast<CastKind>(code);
}

}  // namespace lathe::read::bitcode
