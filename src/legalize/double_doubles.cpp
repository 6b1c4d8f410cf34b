// Holds each ppc_fp128 as two doubles, whose sum it is.
//
// The first part is the value rounded to a double, and the second what remains. They keep that order in memory and in
// calls, whatever the order of bytes.
//
// Needs: arithmetic and most conversions already turned into library calls, as lowering.h does.

#include "legalize/passes.h"
#include "legalize/splitter.h"
#include "legalize/term.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

class DoubleDoubleSplitter final : public Splitter {
 public:
  using Splitter::Splitter;

 private:
  static constexpr u32 part_size = 8;

  Term high(Value value) { return {build, parts(value)[0]}; }
  Term low(Value value) { return {build, parts(value)[1]}; }
  void define_pair(Value value, Value first, Value second) { define(value, std::array{first, second}); }
  // Where a part is in the i128 that has the same bytes in memory.
  u32 shift_of(u32 part) const { return (part ^ old.module().types.layout.is_big_endian()) * 64; }

  bool splits(Type type) const override { return type == types::double_double; }
  void part_types(Type, Vec<Type>& out) const override { out.append({types::f64, types::f64}); }

  void split_leaf(Value leaf, Vec<Value>& out) override {
    for (const u64 word : old.wide_words(old[leaf])) out.push_back(build.constant(types::f64, word));
  }

  void split_operation(Value value) override {
    const Inst& inst = old[value];
    switch (inst.op()) {
      case Op::fneg: return define(value, each_part([&](u32 i) { return build.unary(Op::fneg, parts(inst[0])[i]); }));
      case Op::fabs: return change_sign(value, high(inst[0]).apply(Op::fabs));
      case Op::copysign: return copy_sign(value);
      case Op::fcmp: return define(value, compare(inst));
      case Op::is_fpclass: return define(value, build.add({inst.op(), inst.type(), high(inst[0]), {}, inst.payload()}));
      case Op::fptrunc: return define(value, high(inst[0]).cast(Op::fptrunc, inst.type()));
      case Op::fpext:
      case Op::sitofp:
      case Op::uitofp: return widen(value);
      case Op::bitcast: return bitcast(value);
      case Op::freeze:
      case Op::select:
      case Op::va_arg:
      case Op::load: return define(value, each_part([&](u32 i) { return make_part(inst, i); }));
      case Op::store: return store(inst);
      default: unsupported("'", inst.op(), "' on ", types::double_double);
    }
  }

  template <typename Make>
  static std::array<Value, 2> each_part(Make make) {
    return {make(0), make(1)};
  }

  Value make_part(const Inst& inst, u32 i) {
    switch (inst.op()) {
      case Op::freeze: return build.unary(Op::freeze, parts(inst[0])[i]);
      case Op::va_arg: return build.add({Op::va_arg, types::f64, get(inst[0])});
      case Op::load:
        return build.load(types::f64, build.offset_pointer(get(inst[0]), i * part_size),
                          inst.access().at_offset(i * part_size));
      default: {
        const Value condition = get(inst[0]);
        const Value if_true = parts(inst[1])[i];
        return build.select(condition, if_true, parts(inst[2])[i]);
      }
    }
  }

  void store(const Inst& inst) {
    for (u32 i = 0; i < 2; ++i) {
      const Value address = build.offset_pointer(get(inst[1]), i * part_size);
      build.store(parts(inst[0])[i], address, inst.access().at_offset(i * part_size));
    }
  }

  // The second part changes its sign if the first does.
  void change_sign(Value value, Term first) {
    const Term bits = first.as_integer();
    const Term is_same = bits.is(Predicate::eq, high(old[value][0]).as_integer());
    const Term second = low(old[value][0]);
    define_pair(value, first, is_same.select(second, second.apply(Op::fneg)));
  }

  void copy_sign(Value value) {
    const Term sign = high(old[value][1]);
    change_sign(value, high(old[value][0]).apply(Op::copysign, sign));
  }

  Value compare(const Inst& inst) {
    const std::array a{high(inst[0]), low(inst[0])};
    const std::array b{high(inst[1]), low(inst[1])};
    const Term is_tied = a[0].is(Predicate::f_oeq, b[0]);
    const Term by_low = is_tied & a[1].is(inst.predicate(), b[1]);
    const Term is_decided = ~is_tied;
    return by_low | (is_decided & a[0].is(inst.predicate(), b[0]));
  }

  // From a type that a double holds exactly.
  void widen(Value value) {
    const Value first = build.cast(old.op(value), types::f64, get(old[value][0]));
    define_pair(value, first, build.zero(types::f64));
  }

  void bitcast(Value value) {
    const Value source = old[value][0];
    if (is_split(value)) {
      const Term bits = Term(build, get(source)).bitcast(types::i128);
      return define(value,
                    each_part([&](u32 i) { return (bits >> shift_of(i)).zext(types::i64).bitcast(types::f64); }));
    }
    const Term first = high(source).as_integer().zext(types::i128) << shift_of(0);
    define(value, (first | low(source).as_integer().zext(types::i128) << shift_of(1)).bitcast(old.type(value)));
  }
};

}  // namespace

void split_double_doubles(Function& function, const Legality& legality, Mode mode) {
  DoubleDoubleSplitter(function, legality, mode).run(function);
}

}  // namespace lathe::legalize
