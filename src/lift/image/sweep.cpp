#include "lift/image/sweep.h"

#include <algorithm>
#include <utility>

#include "lift/image/probe.h"

namespace lathe::lift {
namespace {

constexpr u8 is_used = CodeGraph::code | CodeGraph::literal;

u8 hint_for(CodeAddress code) { return is_thumb(code) ? CodeGraph::named_as_thumb : CodeGraph::named_as_a32; }

Function::Origin origin_from(u8 marks, CodeAddress code) {
  return marks & CodeGraph::unwind_entry ? Function::unwind_entry
         : marks & hint_for(code)        ? Function::pointer
                                         : Function::sweep;
}

class Sweeper {
 public:
  Sweeper(CodeGraph& graph, Explorer& explorer) : graph_(graph), image_(graph.image), explorer_(explorer) {}

  void sweep(Range range) {
    previous_ = {};
    // Unless sections tell code from constants, a range may start with anything.
    follows_code_ = !image_.sections.empty();
    for (Address at = align_to(range.address, 2); at + 2 <= range.end(); at += 2) {
      if (!(graph_.marks_at(at) & is_used)) at += try_gap(at);
      if (!(graph_.marks_at(at) & CodeGraph::code)) continue;
      follows_code_ = true;
      for (const CodeAddress code : {at | 1, at})
        if (const SiteId site = code % 4 == 2 ? SiteId() : graph_.site_at(code)) previous_ = graph_[site].owner;
    }
  }

 private:
  // Gives how much more than a halfword to skip.
  u32 try_gap(Address at) {
    constexpr u32 zeros = 0, linker_fill = 0xd4d4;
    const bool is_thumb_likely =
        image_.is_microcontroller || at % 4 != 0 || (previous_ && is_thumb(graph_[previous_].entry));
    if (const u32 size = padding_at(at | is_thumb_likely)) return size - 2;

    const u8 marks = graph_.marks_at(at);
    const bool is_thumb_first = prefers_thumb(at, marks);
    for (const bool in_thumb : {is_thumb_first, !is_thumb_first})
      if (is_possible(at | in_thumb) && try_start(at | in_thumb, marks)) return 0;
    if (const u32 size = padding_at(at | !is_thumb_likely)) return size - 2;
    const u32 halfword = image_.read(at, 2).value_or(0);
    if (halfword != zeros && halfword != linker_fill) follows_code_ = false;
    return 0;
  }

  // Few words are A32 by chance, and most are Thumb.
  bool prefers_thumb(Address at, u8 marks) const {
    if (marks & (CodeGraph::named_as_a32 | CodeGraph::named_as_thumb)) return !(marks & CodeGraph::named_as_a32);
    return previous_ && is_thumb(graph_[previous_].entry) && saves_lr(graph_.decode(at | 1));
  }

  u32 padding_at(CodeAddress code) const {
    if (!graph_.has_room_for(code) || graph_.marks_at(address_of(code)) & CodeGraph::surely_named) return 0;
    const arm::Decoded inst = graph_.decode(code);
    return is_padding(inst) && inst.condition == arm::Condition::always ? inst.size : 0;
  }

  bool is_possible(CodeAddress code) const {
    if (!graph_.has_room_for(code) || (image_.is_microcontroller && !is_thumb(code))) return false;
    if (!is_thumb(code) && image_.read(code).value_or(0) >> 28 < static_cast<u32>(arm::Condition::always)) return false;
    const std::vector<Mapping>& mappings = image_.mappings;
    const auto after = std::partition_point(
        mappings.begin(), mappings.end(), [&](const Mapping& mapping) { return mapping.address <= address_of(code); });
    return after == mappings.begin() || after[-1].kind == Mapping::data ||
           (after[-1].kind == Mapping::thumb) == is_thumb(code);
  }

  bool try_start(CodeAddress code, u8 marks) {
    const bool is_named = marks & (hint_for(code) | CodeGraph::unwind_entry);
    const bool is_sure = is_named && marks & (CodeGraph::surely_named | CodeGraph::unwind_entry);
    if (!follows_code_ && !is_named && !saves_lr(graph_.decode(code))) return false;
    const Verdict verdict = probe(graph_, code);
    if (verdict == Verdict::not_code) return false;

    const SymbolId around = image_.symbol_around(address_of(code));
    if (is_label(code, verdict, is_named, around)) {
      explorer_.add_label(previous_, code);
    } else {
      const bool leaves_a32 = is_thumb(code) && previous_ && !is_thumb(graph_[previous_].entry) && !is_named;
      const Verdict least = is_sure                        ? Verdict::fragment
                            : follows_code_ && !leaves_a32 ? Verdict::either
                                                           : Verdict::leaf;
      if (verdict < least || (around && !is_sure)) return false;
      explorer_.add_entry(code, origin_from(marks, code), true);
    }
    explorer_.run();
    return true;
  }

  bool is_label(CodeAddress code, Verdict verdict, bool is_named, SymbolId around) const {
    if (!previous_ || is_thumb(graph_[previous_].entry) != is_thumb(code)) return false;
    const Routine& routine = graph_[previous_];
    if (around) return image_[around].contains(routine.entry) && (routine.has_goto || routine.has_computed_tail_call);
    if (routine.has_goto) return verdict <= Verdict::either && (is_named || follows_code_);
    return routine.has_computed_tail_call && is_named && verdict == Verdict::fragment;
  }

  CodeGraph& graph_;
  const Image& image_;
  Explorer& explorer_;
  RoutineId previous_;         // Whose code was the last.
  bool follows_code_ = false;  // Only literals and padding have come since.
};

// The instruction that ends just where this one starts, apart from padding.
const Site* site_before(const CodeGraph& graph, CodeAddress code) {
  for (const u32 size : {2, 4}) {
    const SiteId id = graph.has_room_for(code - size) ? graph.site_at(code - size) : SiteId();
    if (id && graph[id].size == size) return &graph[id];
  }
  return nullptr;
}

// Whether control runs into it from an instruction that is not a call. An IT block's are not found, but marked.
bool is_run_into(const CodeGraph& graph, CodeAddress code) {
  constexpr u32 most_padding = 8;
  for (u32 count = 0; count < most_padding; ++count) {
    const Site* before = site_before(graph, code);
    if (!before) return (graph.marks_at(address_of(code) - 2) & is_used) == CodeGraph::code && is_thumb(code);
    if (!before->is_padding) return before->exit == Exit::falls || before->is_conditional;
    code = before->code;
  }
  return true;
}

// The addresses that a conditional branch passes over or leads to. A function hardly starts at one of them.
class BranchSpans {
 public:
  explicit BranchSpans(const CodeGraph& graph) {
    for (const Site& site : graph.sites) {
      if (site.exit != Exit::jump || !site.is_conditional || graph.routine_at(site.target)) continue;
      spans_.emplace_back(std::min(site.code, site.target) + (site.code < site.target),
                          std::max(site.code, site.target));
    }
    std::sort(spans_.begin(), spans_.end());
    for (size_t i = 1; i < spans_.size(); ++i) spans_[i].second = std::max(spans_[i].second, spans_[i - 1].second);
  }

  bool contain(CodeAddress code) const {
    const auto after = std::upper_bound(spans_.begin(), spans_.end(), std::pair(code, ~0U));
    return after != spans_.begin() && code <= after[-1].second;
  }

 private:
  std::vector<std::pair<CodeAddress, CodeAddress>> spans_;  // The first, and the furthest last so far.
};

void split_at_hint(CodeGraph& graph, Explorer& explorer, const BranchSpans& spans, const Site& site) {
  const u8 marks = graph.marks_at(site.address());
  const bool is_named = marks & hint_for(site.code);
  if (const RoutineId routine = graph.routine_at(site.code)) {
    graph[routine].is_address_taken |= is_named;
    return;
  }
  const bool is_sure = (is_named && marks & CodeGraph::surely_named) || marks & CodeGraph::unwind_entry;
  const Routine& owner = graph[site.owner];
  if (is_named && owner.has_goto && site.has_frame && !site.saves_lr) {
    if (is_sure || site.is_leader) explorer.add_label(site.owner, site.code);
    return;
  }
  if (!is_sure && !site.saves_lr && spans.contain(site.code)) return;
  const bool fits = !site.has_frame || site.saves_lr || marks & CodeGraph::unwind_entry;
  if (!(is_named || is_sure) || !fits || is_run_into(graph, site.code)) return;
  if (graph.image.symbol_around(site.address())) return;
  if (const RoutineId routine = explorer.add_entry(site.code, origin_from(marks, site.code), true))
    graph[routine].is_address_taken |= is_named;
}

// A jump without a frame is a tail call if it passes another function's entry, or leads to a prologue out of turn.
void split_at_tail_calls(CodeGraph& graph, Explorer& explorer) {
  std::vector<CodeAddress> entries;
  for (const Routine& routine : graph.routines) entries.push_back(routine.entry);
  std::sort(entries.begin(), entries.end());
  const auto place = [&](CodeAddress code) { return std::upper_bound(entries.begin(), entries.end(), code); };
  for (const Site& site : graph.sites) {
    if (site.exit != Exit::jump || graph.routine_at(site.target)) continue;
    const SiteId target = graph.site_at(site.target);
    if (!target || is_run_into(graph, site.target) || graph.image.symbol_around(address_of(site.target))) continue;
    const bool passes_entry = place(site.code) != place(site.target);
    const bool is_plain = !site.has_frame && !site.is_conditional;
    if (graph[target].saves_lr ? passes_entry || (is_plain && site.target > site.code) : passes_entry && is_plain)
      explorer.add_entry(site.target, Function::tail_call, true);
  }
}

}  // namespace

void sweep_gaps(CodeGraph& graph, Explorer& explorer) {
  Sweeper sweeper(graph, explorer);
  for (const Range& range : graph.image.code) sweeper.sweep(range);
}

// The targets have been reached already, so the explorer adds no sites here.
void split_functions(CodeGraph& graph, Explorer& explorer) {
  // A relocation names each case of a table of addresses.
  std::vector<bool> is_case(graph.sites.size());
  for (const Dispatch& dispatch : graph.dispatches)
    for (const CodeAddress target : dispatch.targets)
      if (const SiteId site = graph.site_at(target)) is_case[site.index] = !graph.routine_at(target);
  for (const Routine& routine : graph.routines)
    for (const CodeAddress label : routine.labels)
      if (const SiteId site = graph.site_at(label)) is_case[site.index] = !graph.routine_at(label);
  const BranchSpans spans(graph);
  for (u32 i = 0; i < is_case.size(); ++i) {
    const Site& site = graph.sites[i];
    if (!is_case[i] && !site.it.is_in_block() && graph.marks_at(site.address()) & CodeGraph::hints)
      split_at_hint(graph, explorer, spans, site);
  }
  split_at_tail_calls(graph, explorer);
  split_at_tail_calls(graph, explorer);  // The new entries may be passed in their turn.
  explorer.run();
}

}  // namespace lathe::lift
