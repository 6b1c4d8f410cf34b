// Moving lanes: between NEON's registers, to and from core registers, and to and from structures in memory.
//
// A lane of 32 bits is a unit of the register file, and is read or written alone. The rest of its register is then no
// concern of the instruction, which keeps liveness exact.

#include "lift/semantics/lifter.h"

namespace lathe::lift {
namespace {

using namespace ir;
using arm::OperandType;
using enum Predicate;

Type in_double(Type lane) { return Lifter::filling(64, lane); }

Term read_lane(const Lifter& lifter, Reg reg, Type lane, u32 index) {
  return lane == types::i32 ? lifter.read(reg + index, lane) : lane_of(lifter.read(reg, in_double(lane)), index);
}

void write_lane(Lifter& lifter, Reg reg, u32 index, Term element) {
  if (element.type() == types::i32) return lifter.write(reg + index, element);
  const Term old = lifter.wrap(lifter.processor.read_to_merge(reg, in_double(element.type())));
  lifter.write(reg, with_lane(old, index, element));
}

// ---- Core registers

// The destinations come first, and there are as many bits on each side.
void move_words(Lifter& lifter) {
  const auto word = [&](u32 place) { return lifter.read(lifter.reg(place), types::i32); };
  if (lifter.register_count() == 2) return lifter.set(0, word(1));
  if (lifter.register_count() == 4) {
    const Term first = word(2);
    const Term second = word(3);
    lifter.set(0, first);
    return lifter.set(1, second);
  }
  if (lifter.bits(0) == 64) return lifter.set(0, lifter.pair(1, 2));
  lifter.set_pair(0, 1, lifter.lanes(2, types::i64));
}

void move_lane(Lifter& lifter) {
  const Type lane = lifter.find(OperandType::size) ? lifter.lane_type() : types::i32;
  if (lifter.kind(0) != OperandType::gpr)
    return write_lane(lifter, lifter.reg(0), lifter.immediate(), lifter.core(1).zext(lane));
  lifter.set(0, read_lane(lifter, lifter.reg(1), lane, lifter.immediate()).extend(lifter.is_signed(), types::i32));
}

void duplicate(Lifter& lifter) {
  const Type lane = lifter.find(OperandType::size) ? lifter.lane_type() : types::i32;
  const std::optional<u32> index = lifter.find(OperandType::imm);
  const Term element =
      index ? read_lane(lifter, lifter.reg(1), lane, *index) : lifter.read(lifter.reg(1), types::i32).zext(lane);
  lifter.set(0, repeat(element, Lifter::filling(lifter.bits(0), lane)));
}

// ---- Permutations

void extract(Lifter& lifter) {
  // The widest lanes that do it, short of a whole D register.
  const u32 size = 1 << std::countr_zero(lifter.immediate() | 4);
  const Term a = lifter.lanes(1, Type::integer(8 * size));
  const Term b = lifter.last_like(a);
  lifter.set(0, permute(a, b, a.type().lanes(), [&](u32 lane) { return lane + lifter.immediate() / size; }));
}

template <u32 group_bits>
void reverse(Lifter& lifter) {
  const Term a = lifter.lanes(1, lifter.lane_type());
  lifter.set(0, permute(a, a, a.type().lanes(), [&](u32 lane) { return lane ^ (group_bits / a.width() - 1); }));
}

// Each gives the source of a lane of the two registers taken together, where each has `count`.
u32 exchanged(u32 lane, u32 count) { return lane ^ count; }
u32 zipped(u32 lane, u32 count) { return lane / 2 + lane % 2 * count; }
u32 unzipped(u32 lane, u32 count) { return lane % count * 2 + lane / count; }
u32 transposed(u32 lane, u32 count) { return (lane % count & ~1U) + lane / count + lane % 2 * count; }

template <u32 (*source)(u32, u32)>
void permute_both(Lifter& lifter) {
  const Term a = lifter.lanes(0, source == exchanged ? types::i32 : lifter.lane_type());
  const Term b = lifter.last_like(a);
  const u32 count = a.type().lanes();
  for (const u32 place : {0, 1})
    lifter.set(place, permute(a, b, count, [&](u32 lane) { return source(place * count + lane, count); }));
}

// An index past the table gives zero, or with `extends` leaves the lane as it was.
template <bool extends>
void look_up(Lifter& lifter) {
  constexpr Type bytes = Type::vector(types::i8, 8);
  const u32 count = arm::register_list(lifter.kind(1)).count;
  const auto part = [&](u32 i) {
    return lifter.read(lifter.reg(1) + std::min(i, count - 1) * arm::double_width, bytes);
  };
  const auto two_parts = [&](u32 i) {
    const Term first = part(i);
    return concatenate(first, part(i + 1));
  };
  Term table = count == 1 ? part(0) : two_parts(0);
  if (count > 2) table = concatenate(table, two_parts(2));

  const Term indices = lifter.lanes(2, types::i8);
  const Term bounded = indices & (table.type().lanes() - 1);
  Value found[8];
  for (u32 lane = 0; lane < 8; ++lane)
    found[lane] = lifter.build.add({Op::extract_lane, types::i8, table, lane_of(bounded, lane).zext(types::i32)});
  const Value entries = lifter.build.build_vector(bytes, found);
  const Term otherwise = extends ? lifter.lanes(0, types::i8) : indices.constant(0);
  lifter.set(0, indices.is(ult, 8 * count).select(entries, otherwise));
}

// ---- Structures in memory

// An access by `vld1` to `vld4`, or `vst1` to `vst4`. An alignment is only a promise, and is not checked.
class Structures {
 public:
  explicit Structures(Lifter& lifter)
      : lifter_(lifter),
        list_(arm::register_list(lifter.kind(0))),
        members_(lifter.mnemonic()[3] - '0'),
        lane_(lifter.lane_type()),
        index_(lifter.find(OperandType::imm)),
        repeats_(lifter.syntax().find("[]") != std::string_view::npos),
        address_(lifter.core(1)) {}

  void load() {
    if (index_ || repeats_)
      load_one();
    else if (members_ == 1)
      for_each_run([&](u32 i, Type type) { lifter_.write(reg(i), lifter_.load(type, address_ + 8 * i)); });
    else
      load_interleaved();
    write_back();
  }

  void store() {
    if (index_)
      store_one();
    else if (members_ == 1)
      for_each_run([&](u32 i, Type type) { lifter_.processor.store(lifter_.read(reg(i), type), address_ + 8 * i); });
    else
      store_interleaved();
    write_back();
  }

 private:
  Reg reg(u32 i) const { return lifter_.reg(0) + i * list_.stride * arm::double_width; }
  bool starts_quad(u32 i) const { return list_.stride == 1 && reg(i) % arm::quad_width == 0; }

  // Takes the registers as Q registers where it can.
  template <typename Visit>
  void for_each_run(Visit visit) const {
    for (u32 i = 0; i < list_.count;) {
      const u32 length = starts_quad(i) && i + 1 < list_.count ? 2 : 1;
      visit(i, Lifter::filling(64 * length, lane_));
      i += length;
    }
  }

  Term member_address(u32 member) const { return address_ + member * lane_.store_size(); }

  void load_one() {
    if (members_ == 1 && repeats_) {
      const Term element = lifter_.load(lane_, address_);
      return for_each_run([&](u32 i, Type type) { lifter_.write(reg(i), repeat(element, type)); });
    }
    for (u32 i = 0; i < members_; ++i) {
      const Term element = lifter_.load(lane_, member_address(i));
      repeats_ ? lifter_.write(reg(i), repeat(element, in_double(lane_)))
               : write_lane(lifter_, reg(i), *index_, element);
    }
  }

  void store_one() const {
    for (u32 i = 0; i < members_; ++i) {
      const Term element = read_lane(lifter_, reg(i), lane_, *index_);
      lifter_.processor.store(element, member_address(i));
    }
  }

  // A member fills one register, or two if the list has twice as many.
  void load_interleaved() {
    const Term all = lifter_.load(Lifter::filling(64 * list_.count, lane_), address_);
    const u32 per_register = 64 / lane_.bits();
    const u32 per_member = list_.count / members_;
    for (u32 i = 0; i < list_.count;) {
      const u32 length = per_member == 2 && starts_quad(0) ? 2 : 1;
      const u32 first = i % per_member * per_register;
      const auto source = [&](u32 lane) { return (first + lane) * members_ + i / per_member; };
      lifter_.write(reg(i), permute(all, all, length * per_register, source));
      i += length;
    }
  }

  void store_interleaved() const {
    const auto part = [&](u32 i) { return lifter_.read(reg(std::min(i, list_.count - 1)), in_double(lane_)); };
    const auto half = [&](u32 which) {
      if (list_.count == 2) return part(which);
      if (members_ == 2 && starts_quad(0)) return lifter_.read(reg(2 * which), Lifter::filling(128, lane_));
      const Term first = part(2 * which);
      return concatenate(first, part(2 * which + 1));
    };
    const u32 count = 64 * list_.count / lane_.bits();
    const auto source = [&](u32 lane) { return lane % members_ * (count / members_) + lane / members_; };
    const Term first = half(0);
    lifter_.processor.store(permute(first, half(1), count, source), address_);
  }

  void write_back() {
    if (lifter_.register_count() == 3) return lifter_.set(1, address_ + lifter_.core(2));
    const u32 size = index_ || repeats_ ? members_ * lane_.store_size() : 8 * list_.count;
    if (lifter_.syntax().ends_with('!')) lifter_.set(1, address_ + size);
  }

  Lifter& lifter_;
  const arm::RegisterList list_;
  const u32 members_;
  const Type lane_;
  const std::optional<u32> index_;
  const bool repeats_;
  const Term address_;
};

constexpr Operation operations[] = {
    {"vmov", move_words},
    {"vmov.$ vmov.32", move_lane},
    {"vdup", duplicate},
    {"vext", extract},
    {"vrev16", reverse<16>},
    {"vrev32", reverse<32>},
    {"vrev64", reverse<64>},
    {"vswp", permute_both<exchanged>},
    {"vzip", permute_both<zipped>},
    {"vuzp", permute_both<unzipped>},
    {"vtrn", permute_both<transposed>},
    {"vtbl", look_up<false>},
    {"vtbx", look_up<true>},
    {"vld1 vld2 vld3 vld4", [](Lifter& l) { Structures(l).load(); }},
    {"vst1 vst2 vst3 vst4", [](Lifter& l) { Structures(l).store(); }},
};

}  // namespace

constinit const Span<const Operation> lane_operations = operations;

}  // namespace lathe::lift
