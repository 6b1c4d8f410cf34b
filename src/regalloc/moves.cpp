// A parallel move is a graph in which each place has at most one writer. A move is ready once nothing still reads
// its destination; what remains after that is cycles, each broken by setting one source aside.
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
  function_.frame.written.add(to.reg);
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

void MoveWriter::write_parallel(Span<Move> moves, RegSet live) {
  if (moves.size() == 1 && (moves[0].to.is_register() || moves[0].from.is_register())) {
    if (number(moves[0].to) != number(moves[0].from)) write(moves[0].to, moves[0].from);
    return;
  }
  if (const u32 needed = RegSet::capacity + function_.slots.size() + 2 * Context::max_classes; traffic_.size() < needed)
    traffic_.resize(needed);
  for (u32 i = 0; i < moves.size(); ++i)
    if (number(moves[i].to) != number(moves[i].from)) traffic_[number(moves[i].to)].writer = i;

  // Loads that depend on nothing go last, which leaves their registers free as scratch until then.
  busy_ = live;
  last_.clear();
  RegSet sources;
  for (u32 i = 0; i < moves.size(); ++i) {
    const auto [to, from] = moves[i];
    const u32 source = number(from);
    if (source == number(to)) continue;
    if (to.is_register() && !from.is_register() && (source == nowhere || traffic_[source].writer == nowhere)) {
      last_.push_back(i);
      traffic_[to.reg].writer = nowhere;
      busy_.remove(to.reg);
    } else if (source != nowhere) {
      ++traffic_[source].readers;
      if (from.is_register()) sources.add(from.reg);
    }
  }
  busy_ |= sources;

  auto is_pending = [&](u32 i) { return traffic_[number(moves[i].to)].writer == i; };
  for (u32 i = moves.size(); i-- > 0;)
    if (is_pending(i) && traffic_[number(moves[i].to)].readers == 0) ready_.push_back(i);
  write_ready(moves);
  for (u32 i = 0; i < moves.size(); ++i) {
    if (!is_pending(i)) continue;
    const RegSet busy_before = busy_;
    break_cycle(moves[i]);
    write_ready(moves);
    busy_ = busy_before;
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
    traffic_[number(to)].writer = nowhere;
    if (number(from) == nowhere) continue;
    Traffic& source = traffic_[number(from)];
    if (--source.readers == 0 && source.writer != nowhere) ready_.push_back(source.writer);
  }
}

void MoveWriter::break_cycle(Move& move) {
  Place aside{move.from.vreg, find_scratch(context_.regs_for(move.from.vreg))};
  if (aside.is_register()) {
    busy_.add(aside.reg);
  } else {
    aside.vreg = temporary(function_.vregs[move.from.vreg].reg_class, cycle_temporaries_);
  }
  if (aside.is_register() || move.from.is_register()) {
    write(aside, move.from);
  } else {
    write_through_scratch(aside, move.from);
  }
  Traffic& source = traffic_[number(move.from)];
  source.readers = 0;
  ready_.push_back(source.writer);
  move.from = aside;
  ++traffic_[number(aside)].readers;
}

void MoveWriter::write_through_scratch(Place to, Place from) {
  const RegSet candidates = context_.regs_for(from.vreg);
  Reg scratch = find_scratch(candidates);
  VReg borrowed;
  if (scratch == no_reg) {
    scratch = candidates.first();
    borrowed = temporary(widest_class_with(scratch), borrow_temporaries_);
    write({borrowed}, {borrowed, scratch});
  }
  write({from.vreg, scratch}, from);
  write(to, {from.vreg, scratch});
  if (borrowed) write({borrowed, scratch}, {borrowed});
}

Reg MoveWriter::find_scratch(RegSet candidates) const {
  const RegSet free = candidates - busy_ - context_.unsaved();
  return free.empty() ? no_reg : free.first();
}

VReg MoveWriter::temporary(machine::RegClass reg_class, Vec<VReg>& cache) {
  cache.resize(Context::max_classes);
  VReg& vreg = cache[reg_class];
  if (!vreg) {
    const machine::SlotId slot = context_.new_slot(context_.registers.classes[reg_class].spill_size);
    vreg = function_.vregs.add({.reg_class = reg_class, .slot = slot});
  }
  return vreg;
}

// Of the classes that the function uses, since the CPU may lack a wider one.
machine::RegClass MoveWriter::widest_class_with(Reg reg) {
  if (classes_in_use_ == 0)
    for (const machine::VRegInfo& vreg : function_.vregs) classes_in_use_ |= 1 << vreg.reg_class;
  const Span<const machine::RegClassInfo> classes = context_.registers.classes;
  machine::RegClass widest = 0;
  for (u32 i = 1; i < classes.size(); ++i)
    if ((classes_in_use_ >> i & 1) && classes[i].regs.has(reg) && classes[i].spill_size >= classes[widest].spill_size)
      widest = i;
  return widest;
}

}  // namespace lathe::regalloc
