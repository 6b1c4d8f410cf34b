// Holds each scalar of a type that the target lacks in one wider integer, or in several words.
//
// Parts are least significant first. The bits of the last part beyond the type's width are undefined, and an
// operation that would see them extends the value first. A float without registers is held as its bits.
//
// Needs: only the operations that lowering.h leaves on such types.

#include <algorithm>

#include "legalize/multiword.h"
#include "legalize/passes.h"
#include "legalize/splitter.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

class ScalarSplitter final : public Splitter {
 public:
  ScalarSplitter(const Function& source, const Legality& target, Mode mode)
      : Splitter(source, target, mode), words_(build), is_big_endian_(source.module().types.layout.is_big_endian()) {}

 private:
  struct Shape {
    Type part;
    u32 count;
    u32 top_bits;  // How many bits of the last part count.
  };

  // A legal integer is one part.
  Shape shape_of(Type type) const {
    if (!is_split(type)) return {type, 1, type.bits()};
    if (type.is_pointer()) unsupported("pointers of ", type.bits(), " bits");
    const Type part = legality.container(std::min(type.bits(), legality.limits.word.bits()));
    const u32 count = (type.bits() + part.bits() - 1) / part.bits();
    return {part, count, type.bits() - (count - 1) * part.bits()};
  }

  Term term(Value value) { return {build, value}; }

  bool splits(Type type) const override { return !type.is_vector(); }

  void part_types(Type type, Vec<Type>& out) const override {
    const Shape shape = shape_of(type);
    out.resize(out.size() + shape.count, shape.part);
  }

  void split_leaf(Value leaf, Vec<Value>& out) override {
    const Inst& inst = old[leaf];
    if (inst.op() != Op::constant && inst.op() != Op::wide_constant) unsupported("an address of type ", inst.type());
    const Shape shape = shape_of(inst.type());
    for (u32 i = 0, bit = 0; i < shape.count; ++i, bit += shape.part.bits()) {
      const u64 word = inst.op() == Op::constant ? inst.bits() : old.wide_words(inst)[bit / 64];
      out.push_back(build.constant(shape.part, word >> bit % 64));
    }
  }

  // Calls take parts in memory order, and extended if the parameter says so.

  bool converts(const Param& param) const override {
    return is_big_endian_ || param.has(Param::zero_extend | Param::sign_extend);
  }

  void to_params(const Param& param, Values given, Vec<Value>& out) override {
    if (param.has(Param::zero_extend | Param::sign_extend))
      given = extend_top(param.has(Param::sign_extend), given, param.type);
    from_params(param, given, out);
  }

  void from_params(const Param&, Values given, Vec<Value>& out) override {
    const Slice added = out.append(given);
    if (is_big_endian_) std::ranges::reverse(out[added]);
  }

  // Extension.

  Words extend_top(bool is_signed, Words given, Type type) {
    const Shape shape = shape_of(type);
    const u32 spare = shape.part.bits() - shape.top_bits;
    if (spare == 0) return given;
    return words_.generate(shape.count, [&](u32 i) -> Value {
      const Term part = term(given[i]);
      if (i + 1 < shape.count) return part;
      if (const Inst& known = build[part]; known.op() == Op::constant) {
        const u64 bits = known.bits() & low_mask(shape.top_bits);
        return part.constant(is_signed ? sign_extend(bits, shape.top_bits) : bits);
      }
      return is_signed ? (part << spare).ashr(spare) : part & low_mask(shape.top_bits);
    });
  }

  // Whether this pass makes the value with its spare bits clear.
  bool has_clear_top(Value value) const {
    const Inst& inst = old[value];
    switch (inst.op()) {
      case Op::zext:
      case Op::lshr: return true;
      case Op::load: return inst.type().bits() % 8 == 0;
      default: return false;
    }
  }

  Words extended(bool is_signed, Value value) {
    return !is_signed && has_clear_top(value) ? parts(value) : extend_top(is_signed, parts(value), old.type(value));
  }

  // Truncates or extends parts whose spare bits are already right.
  Words resize(bool is_signed, Words given, Type type) {
    const Shape shape = shape_of(type);
    const Term top = term(given[std::min<u32>(given.size(), shape.count) - 1]).extend(is_signed, shape.part);
    Value fill;
    if (shape.count > given.size()) fill = is_signed ? top.sign_mask() : top.constant(0);
    return words_.generate(shape.count, [&](u32 i) -> Value {
      return i >= given.size() ? fill : i + 1 == given.size() || i + 1 == shape.count ? top : given[i];
    });
  }

  // Operations.

  void split_operation(Value value) override {
    const Inst& inst = old[value];
    const Op op = inst.op();
    switch (op) {
      case Op::add:
      case Op::sub: return define(value, words_.add(op, parts(inst[0]), parts(inst[1])));
      case Op::mul: return define(value, multiply(inst));
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor: return define(value, words_.bitwise(op, parts(inst[0]), parts(inst[1])));
      case Op::shl:
      case Op::lshr:
      case Op::ashr: return define(value, shift(inst));
      case Op::icmp: {
        const Words left = extended(is_signed(inst.predicate()), inst[0]);
        return define(value, words_.compare(inst.predicate(), left, extended(is_signed(inst.predicate()), inst[1])));
      }
      case Op::ctpop:
      case Op::ctlz:
      case Op::cttz: {
        const Value count = words_.count(op, parts(inst[0]), inst.flags());
        return define(value, resize(false, {&count, 1}, inst.type()));
      }
      case Op::cycle_counter: {
        const Value cycles = build.add({op, legality.limits.word});
        return define(value, resize(false, {&cycles, 1}, inst.type()));
      }
      case Op::trunc: return define(value, resize(false, parts(inst[0]), inst.type()));
      case Op::zext:
      case Op::sext: return define(value, resize(op == Op::sext, extended(op == Op::sext, inst[0]), inst.type()));
      case Op::bitcast: return bitcast(value);
      case Op::bswap:
      case Op::select:
      case Op::freeze:
      case Op::va_arg: return define(value, apply_to_parts(inst));
      case Op::load: return define(value, load(inst));
      case Op::store: return store(inst);
      case Op::cmpxchg: return define(value, exchange_pair(inst));
      default: return narrow_operands(value);
    }
  }

  Words multiply(const Inst& inst) {
    const Words a = parts(inst[0]);
    const Words b = parts(inst[1]);
    if (a.size() != 2 || !is_signed_word(inst[0]) || !is_signed_word(inst[1])) return words_.multiply(a, b);
    return words_.generate(2, [&](u32 i) { return build.binary(i == 0 ? Op::mul : Op::smul_high, a[0], b[0]); });
  }

  // Whether a value of two words is its first, sign-extended.
  bool is_signed_word(Value value) {
    const Inst& inst = old[value];
    if (inst.op() == Op::sext) return old.type(inst[0]).bits() <= legality.limits.word.bits();
    const Inst low = build[parts(value)[0]];
    const Inst high = build[parts(value)[1]];
    return low.op() == Op::constant && high.op() == Op::constant && high.signed_bits() == low.signed_bits() >> 63;
  }

  Words shift(const Inst& inst) {
    const Words shifted = inst.op() == Op::shl ? parts(inst[0]) : extended(inst.op() == Op::ashr, inst[0]);
    return words_.shift(inst.op(), shifted, shifted.size() == 1 ? extended(false, inst[1])[0] : parts(inst[1])[0]);
  }

  void bitcast(Value value) {
    const Value source = old[value][0];
    const Type type = old.type(value);
    if (legality.has(Op::join_words, type)) return define(value, join_words(type, parts(source)));
    if (legality.has(Op::join_words, old.type(source))) return define(value, words_of(get(source)));
    if (!is_split(source) && !old.type(source).is_integer())
      unsupported("'bitcast' of ", old.type(source), " to ", type);
    if (is_split(value)) return define(value, parts(source));
    if (parts(source).size() > 1) unsupported("'bitcast' of ", old.type(source), " to ", type);
    define(value, term(parts(source)[0]).bitcast(type));
  }

  Value join_words(Type type, Words words) {
    const Inst low = build[words[0]];
    const Inst high = build[words[1]];
    if (low.op() == Op::constant && high.op() == Op::constant)
      return build.constant(type, high.bits() << low.type().bits() | low.bits());
    return build.add({Op::join_words, type, words[0], words[1]});
  }

  Words words_of(Value number) {
    const Inst inst = build[number];
    const Type word = legality.limits.word;
    return words_.generate(2, [&](u32 i) {
      if (inst.op() == Op::constant) return build.constant(word, inst.bits() >> i * word.bits());
      return inst.op() == Op::join_words ? inst[i] : build.add({Op::word_of, word, number, {}, i});
    });
  }

  Words apply_to_parts(const Inst& inst) {
    const Shape shape = shape_of(inst.type());
    const Words made = words_.generate(shape.count, [&](u32 i) {
      switch (inst.op()) {
        case Op::bswap: return build.unary(Op::bswap, parts(inst[0])[shape.count - 1 - i]);
        case Op::freeze: return build.unary(Op::freeze, parts(inst[0])[i]);
        case Op::va_arg: {
          const u32 alignment = i == 0 ? old.module().types.alignment(inst.type()) : 0;
          return build.add({Op::va_arg, shape.part, get(inst[0]), {}, alignment});
        }
        default: {
          const Value condition = get(inst[0]);
          const Value if_true = parts(inst[1])[i];
          return build.select(condition, if_true, parts(inst[2])[i]);
        }
      }
    });
    if (inst.op() != Op::va_arg || !is_big_endian_) return made;
    return words_.generate(shape.count, [&](u32 i) { return made[shape.count - 1 - i]; });
  }

  // What remains may only take such a type as a lane's number or as a size.
  void narrow_operands(Value value) {
    const Op op = old.op(value);
    if (op != Op::extract_lane && op != Op::insert_lane && op != Op::dynamic_alloca)
      unsupported("'", op, "' on a type that the target lacks");
    Vec<Value> operands = make_vec();
    for (const Value operand : old.operands(value)) {
      const Value narrowed = is_split(operand) ? term(extended(false, operand)[0]).zext(old.size_type()) : get(operand);
      operands.push_back(narrowed);
    }
    define(value, copy_with(value, operands));
  }

  // Memory. An access touches only the type's own bytes, in pieces that are powers of two.

  struct Piece {
    Type type;
    u32 part;
    u32 shift;  // Its position in the part.
    u32 offset;
  };

  template <typename Visit>
  void for_each_piece(Type type, Visit visit) const {
    const u32 size = type.store_size();
    const u32 part_size = shape_of(type).part.store_size();
    for (u32 done = 0, step; done < size; done += step) {
      step = std::min(part_size, std::bit_floor(size - done));
      visit(Piece{Type::integer(step * 8), done / part_size, done % part_size * 8,
                  is_big_endian_ ? size - done - step : done});
    }
  }

  Words load(const Inst& inst) {
    const Type part = shape_of(inst.type()).part;
    const Value address = get(inst[0]);
    Vec<Value> made = make_vec();
    for_each_piece(inst.type(), [&](const Piece& piece) {
      const Value at = build.offset_pointer(address, piece.offset);
      const Term loaded = term(build.load(piece.type, at, inst.access().at_offset(piece.offset))).zext(part);
      if (piece.shift == 0) return made.push_back(loaded);
      made.back() = term(made.back()) | loaded << piece.shift;
    });
    return made;
  }

  void store(const Inst& inst) {
    const Type type = old.type(inst[0]);
    const Words stored = type.bits() % 8 ? extended(false, inst[0]) : parts(inst[0]);
    const Value address = get(inst[1]);
    for_each_piece(type, [&](const Piece& piece) {
      const Value bits = (term(stored[piece.part]) >> piece.shift).zext(piece.type);
      build.store(bits, build.offset_pointer(address, piece.offset), inst.access().at_offset(piece.offset));
    });
  }

  Words exchange_pair(const Inst& inst) {
    const Type word = legality.limits.word;
    if (inst.type().bits() != 2 * word.bits()) unsupported("'cmpxchg' of ", inst.type());
    Vec<Value> operands = make_vec();
    for (const Value operand : old.operands(inst)) operands.append(parts(operand));
    const Value pair = build.add_list(Op::cmpxchg_pair, types::results, operands, inst.payload());
    build.add_results(std::array{Param{word}, Param{word}});
    return words_.generate(2, [&](u32 i) { return build.result(pair, i); });
  }

  Multiword words_;
  bool is_big_endian_;
};

}  // namespace

void split_scalars(Function& function, const Legality& legality, Mode mode) {
  ScalarSplitter(function, legality, mode).run(function);
}

}  // namespace lathe::legalize
