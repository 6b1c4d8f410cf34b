#include "driver/pipeline.h"

#include <algorithm>
#include <utility>

#include "driver/steps.h"
#include "ir/printer.h"
#include "ir/verifier.h"
#include "legalize/stack_protector.h"
#include "machine/describe.h"
#include "machine/dump.h"
#include "machine/layout.h"
#include "machine/merge_tails.h"
#include "machine/verify.h"
#include "opt/module/bodies.h"
#include "opt/module/passes.h"
#include "opt/module/program.h"
#include "opt/module/summary.h"
#include "opt/passes.h"
#include "regalloc/regalloc.h"
#include "support/error.h"

namespace lathe::driver {
namespace {

// What a pass leaves behind, which says how to print and verify it. The first five are all portable IR. Where the
// whole module is optimised, the `calls` and `tidy_ir` stages take turns for as long as the former changes anything.
enum class Stage : u8 {
  source_ir,
  calls,
  tidy_ir,
  loops,
  portable_ir,
  target_ir,
  ssa,
  allocated,
  laid_out,
  lowered,
  written
};

// The levels at which a pass runs. A plain number is that level and those above it.
struct Levels {
  constexpr Levels(u32 from, u32 to = 3) : lowest(from), highest(to) {}
  bool has(u32 level) const { return level >= lowest && level <= highest; }

  u32 lowest, highest;
};
constexpr Levels only(u32 level) { return {level, level}; }

struct Pass {
  std::string_view name;
  Levels levels;
  Stage leaves;
  void (*run)(Unit& unit);
};

opt::Traits traits(const Unit& unit) { return unit.target ? unit.target->traits : opt::Traits(); }
constexpr u32 inlining_rounds = 3;

// Even an `optnone` function may have had a question inlined into it.
void resolve(Unit& unit) {
  const bool is_last_chance = unit.context.visit == Visit::answering;
  if (unit.level < 3 && !is_last_chance) return;
  unit.is_untidy |= opt::resolve_calls(unit.ir, *unit.context.program, is_last_chance);
}

void inline_calls(Unit& unit) {
  if (unit.context.visit != Visit::inlining || unit.round >= inlining_rounds) return;
  unit.is_untidy |= opt::inline_calls(unit.ir, *unit.context.program, {unit.round, unit.level < 3});
}

template <u32 most_rounds>
void convert_ifs(Unit& unit) {
  if (traits(unit).selects_cheaply) repeat<opt::convert_ifs, most_rounds>(unit);
}

// What LLVM has optimised leaves these two little to find, so at -O2 they go first and share one `simplify`.
void improve_memory_early(Unit& unit) { opt::optimize_memory(unit.ir, opt::Effort::quick); }
void convert_ifs_early(Unit& unit) {
  if (traits(unit).selects_cheaply) opt::convert_ifs(unit.ir);
}

void reduce_strength(Unit& unit) { opt::reduce_strength(unit.ir, unit.target->largest_index_shift); }

void select(Unit& unit) {
  const Options& options = unit.context.options;
  const machine::Options choices{
      .optimize = unit.level > 0,
      .relocation_model = options.relocation_model,
      .code_model = unit.context.format->code_model,
      .frame_pointer = std::max(options.frame_pointer, unit.ir.attributes().frame_pointer),
  };
  unit.target->selector.select(unit.machine.emplace(unit.ir, *unit.target, choices));
}

void allocate(Unit& unit) {
  (unit.level == 0 ? regalloc::allocate_fast : regalloc::allocate_global)(*unit.machine, unit.context.options.verify);
}

void finish(Unit& unit) {
  if (const machine::Finisher* finisher = unit.target->finisher) finisher->finish(*unit.machine);
}

void write(Unit& unit) {
  const emit::Format& format = *unit.context.format;
  const machine::CodeMap code = machine::write_function(*unit.machine, format, unit.output, unit.fragment);
  machine::describe_function(*unit.machine, code, format, unit.output, unit.fragment);
}

// clang-format off
constexpr Pass passes[] = {
    // name            -O  leaves
    {"read",            0, Stage::source_ir,   [](Unit& u) { u.context.reader.read_body(u.ir, u.level); }},
    {"resolve",         0, Stage::calls,       resolve},
    {"inline",          0, Stage::calls,       inline_calls},
    {"decide",          0, Stage::tidy_ir,     [](Unit& u) { opt::decide_branches(u.ir); }},
    {"forward",   only(0), Stage::tidy_ir,     [](Unit& u) { opt::forward_variables(u.ir); }},
    {"memory",    only(2), Stage::tidy_ir,     improve_memory_early},
    {"if",        only(2), Stage::tidy_ir,     convert_ifs_early},
    {"promote",         3, Stage::tidy_ir,     [](Unit& u) { opt::promote_slots(u.ir); }},
    {"simplify",        1, Stage::tidy_ir,     simplify},
    {"memory",          3, Stage::tidy_ir,     improve_memory},
    {"thread",          3, Stage::tidy_ir,     repeat<opt::thread_jumps, 3>},
    {"if",              3, Stage::tidy_ir,     convert_ifs<2>},
    {"recur",           3, Stage::tidy_ir,     [](Unit& u) { opt::loop_tail_recursion(u.ir); }},
    {"rotate",          3, Stage::loops,       improve<opt::rotate_loops>},
    {"constants",       3, Stage::loops,       improve<opt::propagate_constants>},
    {"unroll",          3, Stage::loops,       unroll},
    {"hoist",           3, Stage::loops,       improve<opt::hoist_accesses>},
    {"widen",           3, Stage::loops,       improve<opt::widen_counters>},
    {"memory",          3, Stage::loops,       improve_memory},
    {"thread",          3, Stage::loops,       improve<opt::thread_jumps>},
    {"if",              3, Stage::loops,       convert_ifs<1>},
    {"forget",          1, Stage::portable_ir, [](Unit& u) { opt::drop_assumptions(u.ir); }},
    {"tail",            3, Stage::portable_ir, [](Unit& u) { opt::mark_tail_calls(u.ir); }},
    {"split",           1, Stage::portable_ir, [](Unit& u) { opt::split_branches(u.ir, traits(u)); }},
    {"predict",         1, Stage::portable_ir, [](Unit& u) { opt::predict_branches(u.ir); }},
    {"protect",         0, Stage::target_ir,   [](Unit& u) { legalize::protect_stack(u.ir, u.mode()); }},
    {"legalize",        0, Stage::target_ir,   legalize_and_simplify},
    {"strength",        1, Stage::target_ir,   reduce_strength},
    {"place",           1, Stage::target_ir,   [](Unit& u) { opt::place_code(u.ir); }},
    {"shape",           1, Stage::target_ir,   [](Unit& u) { opt::shape_loops(u.ir, traits(u)); }},
    {"select",          0, Stage::ssa,         select},
    {"allocate",        0, Stage::allocated,   allocate},
    {"merge",           1, Stage::allocated,   [](Unit& u) { machine::merge_tails(*u.machine); }},
    {"layout",          0, Stage::laid_out,    [](Unit& u) { machine::lay_out_blocks(*u.machine); }},
    {"frame",           0, Stage::lowered,     [](Unit& u) { u.target->frames.lower(*u.machine); }},
    {"finish",          0, Stage::lowered,     finish},
    {"write",           0, Stage::written,     write},
};
// clang-format on
static_assert(std::ranges::is_sorted(passes, {}, &Pass::leaves));
static_assert(std::size(passes) <= Report::most_passes);

bool is_listed(const std::vector<std::string>& names, std::string_view name) { return std::ranges::count(names, name); }

void print(const Unit& unit, const Pass& pass) {
  const Options& options = unit.context.options;
  const std::string_view name = unit.ir.global().name;
  if (!options.print_after_all && !is_listed(options.print_after, pass.name)) return;
  if (!options.print_functions.empty() && !is_listed(options.print_functions, name)) return;
  const std::string text = unit.machine ? machine::dump(*unit.machine) : ir::print_function(unit.ir).text;
  unit.context.log.write(concat("; *** After ", pass.name, " on ", name, " ***\n", text, '\n'));
}

void verify(const Unit& unit, const Pass& pass) {
  try {
    switch (pass.leaves) {
      case Stage::ssa: return machine::verify(*unit.machine, machine::Form::ssa);
      case Stage::allocated: return machine::verify(*unit.machine, machine::Form::allocated);
      case Stage::laid_out: return machine::verify(*unit.machine, machine::Form::laid_out);
      case Stage::lowered: return machine::verify(*unit.machine, machine::Form::lowered);
      case Stage::written: return;
      default: return ir::verify(unit.ir);
    }
  } catch (Error& error) {
    error.message.insert(std::min(error.message.find('\n'), error.message.size()), concat(" (after ", pass.name, ')'));
    throw;
  }
}

void count(const Unit& unit, const Pass& pass, Statistics& statistics) {
  if (&pass == passes) {
    ++statistics.functions;
    statistics.blocks += unit.ir.order.size();
    for (const ir::Inst& inst : unit.ir.insts) statistics.instructions += !inst.has(ir::OpInfo::leaf);
  }
  if (pass.run != allocate && pass.run != write) return;
  for (const ir::BlockId block : unit.machine->order) {
    for (const machine::Inst& inst : unit.machine->code(block)) {
      statistics.moves += inst.opcode == machine::generic::move;
      statistics.spills += inst.opcode == machine::generic::spill;
      statistics.reloads += inst.opcode == machine::generic::reload;
      statistics.machine_instructions += pass.run == write && inst.opcode >= machine::generic::first_target;
    }
  }
}

// Each pass leaves a copy of the function behind, and at -O3 there are dozens. At other levels they matter only in a
// huge function, where half of the time would go on fresh pages, and twice is enough.
bool should_reclaim(const Unit& unit, const Pass& pass) {
  constexpr u32 huge = 30'000;
  if (unit.level >= 3) return pass.leaves < Stage::portable_ir;
  return unit.ir.insts.size() >= huge && unit.level > 0 && (pass.leaves == Stage::source_ir || pass.run == simplify);
}

void run_stages(Unit& unit, Stage first, Stage last, Report& report) {
  const Options& options = unit.context.options;
  for (const Pass& pass : passes) {
    if (pass.leaves > last) break;
    if (pass.leaves < first || !pass.levels.has(unit.level)) continue;
    if (options.observer) options.observer->before(pass.name, unit);
    {
      const Timer timer(options.time_passes, report.pass_seconds[&pass - passes]);
      pass.run(unit);
      if (should_reclaim(unit, pass)) opt::reclaim_arena(unit.ir);
    }
    if (options.observer) options.observer->after(pass.name, unit);
    if (options.prints() && pass.leaves != Stage::written) print(unit, pass);
    if (options.statistics) count(unit, pass, report.statistics);
    if (options.verify) verify(unit, pass);
  }
}

// One round more than those that inline lets the last of the new calls learn about their callees.
void optimize_calls(Unit& unit, Report& report) {
  for (; unit.round <= inlining_rounds; ++unit.round) {
    run_stages(unit, Stage::calls, Stage::calls, report);
    if (!std::exchange(unit.is_untidy, false)) return;
    run_stages(unit, Stage::tidy_ir, Stage::tidy_ir, report);
  }
}

}  // namespace

void run_pipeline(Unit& unit, Report& report) {
  if (unit.context.options.statistics) unit.rule_log = &report.rules;
  const Visit visit = unit.context.visit;
  const Stage last = unit.target ? Stage::written : Stage::portable_ir;
  if (visit == Visit::only || visit == Visit::reading) {
    run_stages(unit, Stage::source_ir, Stage::source_ir, report);
    unit.is_untidy = true;
  } else {
    unit.is_untidy = unit.context.program->resume(unit.ir);
  }
  if (visit == Visit::only) return run_stages(unit, Stage::tidy_ir, last, report);
  if (visit == Visit::lowering) return run_stages(unit, Stage::portable_ir, last, report);
  optimize_calls(unit, report);
  // Loops wait until what they call has been inlined.
  if (visit == Visit::inlining || (visit == Visit::reading && !opt::calls_a_definition(unit.ir)))
    run_stages(unit, Stage::loops, Stage::loops, report);
}

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names;
  for (const Pass& pass : passes) names.push_back(pass.name);
  return names;
}

}  // namespace lathe::driver
