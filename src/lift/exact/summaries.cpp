// Two problems are solved over the call graph, each with a list of work. What a function changes flows up to its
// callers. Then liveness flows both ways: what a function reads goes up, and what is live after a call goes down.

#include "lift/exact/summaries.h"

#include <utility>

#include "driver/threads.h"
#include "lift/exact/returns_twice.h"

namespace lathe::lift {
namespace {

constexpr RegSet passed = RegSet::range(arm::r0, arm::r3) | RegSet{arm::sp, arm::lr};
constexpr RegSet returned{arm::r0, arm::sp};
constexpr RegSet without_flags = all_registers - all_flags;
constexpr RegSet standard_arguments = without_flags - arm::upper_float_registers;
constexpr RegSet standard_results = standard_arguments - RegSet{arm::r12, arm::lr};
// The C library reads the whole FPSCR to learn the rounding mode, which must not keep every comparison's flags alive.
constexpr RegSet local_flags = RegSet::range(float_n, float_v);

class FlowJobs final : public driver::Jobs {
 public:
  FlowJobs(const Image& image, const CodeMap& map) : image_(image), map_(map), flows_(map.functions.size()) {}

  std::vector<Flow> run_all(u32 most_threads) {
    std::vector<u64> sizes(flows_.size());
    for (const FunctionId id : map_.ids())
      for (const BlockId block : map_[id].blocks) sizes[id.index] += map_[block].end - map_[block].address;
    const u32 threads = driver::useful_threads(sizes, most_threads);
    finders_ = std::make_unique<EffectFinder[]>(threads);
    driver::run_jobs(*this, sizes, threads);
    return std::move(flows_);
  }

 private:
  void run(u32 job, u32 worker) override {
    const FunctionId id(job);
    if (!map_[id].blocks.empty()) flows_[job] = Flow(image_, map_, id, finders_[worker], {true, returns_twice_});
  }

  const Image& image_;
  const CodeMap& map_;
  const std::vector<u8> returns_twice_ = find_returns_twice(image_, map_);
  std::vector<Flow> flows_;
  std::unique_ptr<EffectFinder[]> finders_;
};

// A queue that starts with every function, and holds each at most once.
class Work {
 public:
  explicit Work(const CodeMap& map) : is_waiting_(map.functions.size()) {
    for (const FunctionId id : map.ids())
      if (!map[id].blocks.empty()) add(id);
  }

  void add(FunctionId id) {
    if (!std::exchange(is_waiting_[id.index], true)) queue_.push_back(id);
  }
  FunctionId take() {
    if (next_ == queue_.size()) return {};
    is_waiting_[queue_[next_].index] = false;
    return queue_[next_++];
  }

 private:
  std::vector<u8> is_waiting_;
  std::vector<FunctionId> queue_;
  size_t next_ = 0;
};

}  // namespace

Summaries::Summaries(const Image& image, const CodeMap& map, u32 threads)
    : map_(map),
      flows_(FlowJobs(image, map).run_all(threads)),
      summaries_(map.functions.size(), {.changes = returned, .wanted = standard_results}) {
  find_changes();
  find_reads();
}

Transfer Summaries::transfer(FunctionId id, const Node& node) const {
  switch (node.kind) {
    case Node::call: return call(node);
    case Node::system_call:  // A `clone` gives its child another stack.
      return {.reads = arm::low_registers | RegSet{arm::sp}, .changes = returned, .passed = {}, .received = returned};
    case Node::returns:  // Without a block it passes on a callee's jump, and that has left the rest in their homes.
      return {.reads = node.block ? summaries_[id.index].results() : returned, .passed = returned};
    default: return jump(id, node);
  }
}

// An unknown callee may leave r1 to r3 as they are, and they are then looked for in their homes.
Transfer Summaries::call(const Node& node) const {
  const FunctionId callee = known_callee(node);
  if (!callee) return {standard_arguments, all_registers, without_flags, returned | RegSet{arm::lr}, returned};
  const Summary& summary = summaries_[callee.index];
  // One that does not come back may be a far branch, and go on to return from this function.
  if (node.edges.count == 0) return {summary.reads | standard_results, summary.changes, {}, passed, returned};
  return {summary.reads, summary.changes, {}, passed, returned};
}

Transfer Summaries::jump(FunctionId id, const Node& node) const {
  const FunctionId callee = known_callee(node);
  if (!callee)
    return {.reads = map_[id].slot ? standard_arguments : without_flags, .passed = returned | RegSet{arm::lr}};
  const Summary& summary = summaries_[callee.index];
  const RegSet own_results = summaries_[id.index].results() - summary.changes;
  return {.reads = summary.reads | own_results, .passed = passed - own_results};
}

void Summaries::find_changes() {
  for (const FunctionId id : map_.ids()) {
    RegSet& changes = summaries_[id.index].changes;
    for (const NodeId node_id : flow(id).order) {
      const Node& node = flow(id)[node_id];
      changes |= node.writes;
      if (const FunctionId callee = known_callee(node)) {
        std::vector<FunctionId>& callers = summaries_[callee.index].callers;
        if (callers.empty() || callers.back() != id) callers.push_back(id);
      } else if (node.kind == Node::call || (node.leaves() && node.kind != Node::returns)) {
        changes = all_registers;
      }
    }
  }
  Work work(map_);
  while (const FunctionId id = work.take()) {
    const Summary& callee = summaries_[id.index];
    for (const FunctionId caller : callee.callers) {
      RegSet& changes = summaries_[caller.index].changes;
      if (!(callee.changes - changes).empty()) work.add(caller);
      changes |= callee.changes;
    }
  }
}

void Summaries::find_reads() {
  Work work(map_);
  const auto want = [&](FunctionId id, RegSet live) {
    Summary& callee = summaries_[id.index];
    const RegSet more = (live & callee.changes) - callee.wanted - local_flags;
    callee.wanted |= more;
    if (!more.empty()) work.add(id);
  };
  std::vector<RegSet> live_in;
  while (const FunctionId id = work.take()) {
    Summary& summary = summaries_[id.index];
    live_in.resize(flow(id).nodes.size());
    const RegSet reads = flow(id).find_liveness(live_in, [&](const Node& node, RegSet live) {
      if (const FunctionId callee = known_callee(node)) want(callee, node.kind == Node::call ? live : summary.wanted);
      return transfer(id, node).live_before(live);
    });
    if (reads - local_flags == summary.reads) continue;
    summary.reads = reads - local_flags;
    for (const FunctionId caller : summary.callers) work.add(caller);
  }
}

}  // namespace lathe::lift
