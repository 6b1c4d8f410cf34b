// A parallel move is a graph in which each place has at most one writer. A move is ready once nothing still reads
// its destination; what remains after that is cycles, each broken by setting one source aside.
//
// Where registers overlap, the graph is of their units. A wide move then waits for several others, so cycles may share
// moves, and more than one source may be aside at a time.
//
// No register is kept free for this. One is found among the dead, or else borrowed and put back.

#include "regalloc/moves.h"

namespace lathe::regalloc {

namespace generic = machine::generic;

MoveWriter::MoveWriter(Context& context, Vec<Inst>& out)
    : context_(context),
      function_(context.function),
      out_(out),
      traffic_(function_.arena()),
      ready_(function_.arena()),
      last_(function_.arena()),
      cycle_temporaries_(function_.arena()),
      borrow_temporaries_(function_.arena()) {}

void MoveWriter::write(Place to, Place from) {
  auto emit = [&](machine::Opcode opcode, Operand first, Operand second) {
    out_.push_back({opcode, 2, function_.operand_pool.append({first, second}).start, location});
  };
  auto in_register = [](VReg vreg, Reg reg, u8 role) { return Operand{OperandKind::vreg, role, reg, 0, vreg.index}; };
  auto in_slot = [](VReg vreg) { return Operand::of(OperandKind::spilled, vreg.index); };

  if (!to.is_register()) return emit(generic::spill, in_slot(to.vreg), in_register(to.vreg, from.reg, 0));
  function_.frame.written.add(to.reg, width(to.vreg));
  if (from.is_register()) {
    emit(generic::move, in_register(to.vreg, to.reg, Operand::def), in_register(to.vreg, from.reg, 0));
  } else if (context_.has_recipe(from.vreg)) {
    Inst inst = function_.clone(function_.recipes[function_.vregs[from.vreg].recipe]);
    inst.location = location;
    function_.operands(inst)[0] = in_register(from.vreg, to.reg, Operand::def);
    out_.push_back(inst);
  } else {
    emit(generic::reload, in_register(from.vreg, to.reg, Operand::def), in_slot(from.vreg));
  }
}

// A recipe has no place, and nor has a value whose slot is yet to be chosen: no move can overwrite those.
u32 MoveWriter::number(Place place) const {
  if (place.is_register()) return place.reg;
  const machine::SlotId slot = function_.vregs[place.vreg].slot;
  return slot ? RegSet::capacity + slot.index : nowhere;
}

Span<MoveWriter::Traffic> MoveWriter::traffic(Place place) {
  const u32 first = number(place);
  if (first == nowhere) return {};
  return traffic_[Slice{first, place.is_register() ? width(place.vreg) : 1}];
}

bool MoveWriter::is_read(Place place) {
  return std::ranges::any_of(traffic(place), [](const Traffic& unit) { return unit.readers != 0; });
}

bool MoveWriter::is_written(Place place) {
  return std::ranges::any_of(traffic(place), [](const Traffic& unit) { return unit.writer != nowhere; });
}

void MoveWriter::set_writer(Place place, u32 writer) {
  for (Traffic& unit : traffic(place)) unit.writer = writer;
}

void MoveWriter::stop_reading(Place place, Span<const Move> moves) {
  for (Traffic& unit : traffic(place))
    if (--unit.readers == 0 && unit.writer != nowhere && !is_read(moves[unit.writer].to)) ready_.push_back(unit.writer);
}

void MoveWriter::write_parallel(Span<Move> moves, RegSet live) {
  if (moves.size() == 1 && (moves[0].to.is_register() || moves[0].from.is_register())) {
    if (number(moves[0].to) != number(moves[0].from)) write(moves[0].to, moves[0].from);
    return;
  }
  if (const u32 needed = RegSet::capacity + function_.slots.size(); traffic_.size() < needed) traffic_.resize(needed);
  for (u32 i = 0; i < moves.size(); ++i)
    if (number(moves[i].to) != number(moves[i].from)) set_writer(moves[i].to, i);

  // Loads that depend on nothing go last, which leaves their registers free as scratch until then.
  busy_ = live;
  last_.clear();
  RegSet sources;
  for (u32 i = 0; i < moves.size(); ++i) {
    const auto [to, from] = moves[i];
    if (number(from) == number(to)) continue;
    if (to.is_register() && !from.is_register() && !is_written(from)) {
      last_.push_back(i);
      set_writer(to, nowhere);
      busy_.remove(to.reg, width(to.vreg));
    } else {
      for (Traffic& unit : traffic(from)) ++unit.readers;
      if (from.is_register()) sources.add(from.reg, width(from.vreg));
    }
  }
  busy_ |= sources;

  auto is_pending = [&](u32 i) { return traffic_[number(moves[i].to)].writer == i; };
  for (u32 i = moves.size(); i-- > 0;)
    if (is_pending(i) && !is_read(moves[i].to)) ready_.push_back(i);
  write_ready(moves);
  for (u32 i = 0; i < moves.size(); ++i) {
    if (!is_pending(i) || !is_written(moves[i].from)) continue;
    const RegSet busy_before = busy_;
    set_aside(moves[i], moves);
    write_ready(moves);
    if (!is_pending(i)) busy_ = busy_before;
  }
  for (const u32 i : last_) write(moves[i].to, moves[i].from);
}

void MoveWriter::write_ready(Span<Move> moves) {
  while (!ready_.empty()) {
    const auto [to, from] = moves[ready_.pop_back()];
    if (to.is_register() || from.is_register()) {
      write(to, from);
    } else {
      write_through_scratch(to, from);
    }
    set_writer(to, nowhere);
    stop_reading(from, moves);
  }
}

void MoveWriter::set_aside(Move& move, Span<const Move> moves) {
  Place aside{move.from.vreg, find_scratch(move.from.vreg)};
  if (aside.is_register()) {
    busy_.add(aside.reg, width(aside.vreg));
  } else {
    aside.vreg = temporary(function_.vregs[move.from.vreg].reg_class, cycle_temporaries_);
  }
  if (aside.is_register() || move.from.is_register()) {
    write(aside, move.from);
  } else {
    write_through_scratch(aside, move.from);
  }
  stop_reading(std::exchange(move.from, aside), moves);
  for (Traffic& unit : traffic(aside)) ++unit.readers;
}

void MoveWriter::write_through_scratch(Place to, Place from) {
  Reg scratch = find_scratch(from.vreg);
  VReg borrowed;
  if (scratch == no_reg) {
    scratch = context_.regs_for(from.vreg).first();
    borrowed = temporary(largest_class_with(scratch, width(from.vreg)), borrow_temporaries_);
    write({borrowed}, {borrowed, scratch});
  }
  write({from.vreg, scratch}, from);
  write(to, {from.vreg, scratch});
  if (borrowed) write({borrowed, scratch}, {borrowed});
}

Reg MoveWriter::find_scratch(VReg vreg) const {
  const RegSet free = (context_.regs_for(vreg) - busy_ - context_.unsaved()).whole(width(vreg));
  return free.empty() ? no_reg : free.first();
}

// A value whose slot no pending move reads.
VReg MoveWriter::temporary(machine::RegClass reg_class, Vec<VReg>& pool) {
  for (const VReg vreg : pool)
    if (function_.vregs[vreg].reg_class == reg_class && !is_read({vreg})) return vreg;
  const machine::SlotId slot = context_.new_slot(context_.registers.classes[reg_class].spill_size);
  traffic_.resize(RegSet::capacity + function_.slots.size());
  pool.push_back(function_.vregs.add({.reg_class = reg_class, .slot = slot}));
  return pool.back();
}

// The class that saves the most of a register. It is one that the function uses, since the CPU may lack the others.
machine::RegClass MoveWriter::largest_class_with(Reg reg, u32 width) {
  if (classes_in_use_ == 0)
    for (const machine::VRegInfo& vreg : function_.vregs) classes_in_use_ |= 1 << vreg.reg_class;
  const Span<const machine::RegClassInfo> classes = context_.registers.classes;
  machine::RegClass largest = 0;
  for (u32 i = 1; i < classes.size(); ++i) {
    if (!(classes_in_use_ >> i & 1) || classes[i].width != width || !classes[i].regs.has(reg)) continue;
    if (classes[i].spill_size >= classes[largest].spill_size) largest = i;
  }
  return largest;
}

}  // namespace lathe::regalloc
