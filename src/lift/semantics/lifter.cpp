#include "lift/semantics/lifter.h"

namespace lathe::lift {

using namespace ir;
using enum Predicate;

Lifter::Lifter(Processor& target, const arm::Decoded& decoded, Span<const arm::Field> fields, RegSet live_after)
    : processor(target), build(target.build), inst(decoded), fields_(fields), live_after_(live_after) {
  for (const arm::Field field : fields)
    if (is_register(field)) registers_[register_count_++] = field;
}

std::optional<u32> Lifter::find(OperandType type, u32 nth) const {
  for (const arm::Field field : fields_)
    if (field.type == type && nth-- == 0) return inst[field.index];
  return std::nullopt;
}

Term Lifter::read(Reg number) const {
  return number == arm::pc ? wrap(processor.code_address(inst.pc_value())) : read(number, register_type(number));
}

void Lifter::write(Reg number, Value value) {
  if (number == arm::pc)
    target_ = value;
  else
    processor.write(number, value);
}

void Lifter::set_pair(u32 low, u32 high, Term value) {
  set(low, value.zext(types::i32));
  set(high, (value >> 32).zext(types::i32));
}

void Lifter::describe(Term result) {
  if (!sets_flags()) return;
  set_flag(flag_n, [&] { return result.is_negative(); });
  set_flag(flag_z, [&] { return result.is(eq, 0); });
}

Term Lifter::last_like(Term other) const {
  const u32 last = register_count_ - 1;
  const Type lane = other.type().element();
  if (kind(last) == OperandType::lane) return repeat(read(reg(last), lane), other.type());
  if (kind(last) != OperandType::dpr_lowest) return read(reg(last), other.type());
  const Term source = lanes(last, lane);
  return permute(source, source, other.type().lanes(), [&](u32) { return immediate(); });
}

Type Lifter::lane_type() const {
  const std::optional<u32> size = find(OperandType::size);
  return Type::integer(8 << (size ? *size : *find(OperandType::twice_size)));
}

// A row that has no `sign` is signed, or does not care.
bool Lifter::is_signed() const { return find(OperandType::sign).value_or(0) == 0; }

void Lifter::finish() {
  if (target_) processor.jump(target_);
}

Term repeat(Term scalar, Type vector) {
  const Term first = with_lane(scalar.wrap(scalar.builder().undef(vector)), 0, scalar);
  return permute(first, first, vector.lanes(), [](u32) { return 0; });
}

Term concatenate(Term a, Term b) {
  return permute(a, b, 2 * a.type().lanes(), [](u32 lane) { return lane; });
}

Term lane_of(Term vector, u32 lane) { return vector.wrap(vector.builder().extract_lane(vector, lane)); }

Term with_lane(Term vector, u32 lane, Term element) {
  Builder& build = vector.builder();
  return vector.wrap(build.ternary(Op::insert_lane, vector.type(), vector, element, build.constant(types::i32, lane)));
}

Type widened(Type type) { return type.with_element(Type::integer(type.element_bits() * 2)); }
Type narrowed(Type type) { return type.with_element(Type::integer(type.element_bits() / 2)); }

Term shift_right(Term a, u32 amount, bool is_signed) {
  if (amount >= a.width()) return is_signed ? a.sign_mask() : a.constant(0);
  return is_signed ? a.ashr(amount) : a >> amount;
}

Term difference(Term a, Term b, bool is_signed) {
  const Term larger = a.apply(is_signed ? Op::smax : Op::umax, b);
  return larger - a.apply(is_signed ? Op::smin : Op::umin, b);
}

Term halved_sum(Term a, Term b, bool is_signed) {
  const Term carries = a & b;
  return carries + shift_right(a ^ b, 1, is_signed);
}

Term halved_difference(Term a, Term b, bool is_signed) {
  const Term borrows = ~a & b;
  return shift_right(a ^ b, 1, is_signed) - borrows;
}

Term clamp(Term a, u32 bits, bool to_signed) {
  const u64 most = low_mask(bits - to_signed);
  return a.apply(Op::smax, a.constant(to_signed ? ~most : 0)).apply(Op::smin, a.constant(most));
}

Term pack_flags(Lifter& lifter, Reg first) {
  Term word = lifter.word(0);
  for (u32 i = 0; i < 4; ++i) word = lifter.read(first + i).zext(types::i32) << (31 - i) | word;
  return word;
}

void unpack_flags(Lifter& lifter, Reg first, Term word) {
  for (u32 i = 0; i < 4; ++i) lifter.set_flag(first + i, [&] { return (word & u64{1} << (31 - i)).is(ne, 0); });
}

}  // namespace lathe::lift
