// Tarjan's search for strongly connected components, with its own stack. The order is the search's post-order, so a
// large component is not one job: only the edges that close its cycles go unheeded.

#include "opt/module/call_order.h"

#include <algorithm>

namespace lathe::opt {

using namespace ir;

namespace {

class Search {
 public:
  Search(const Module& module, Span<const Summary> summaries)
      : module_(module), summaries_(summaries), nodes_(summaries.size()) {}

  std::vector<OrderedFunction> run() {
    for (const GlobalId root : module_.global_ids()) {
      if (!summaries_[root.index].body || nodes_[root.index].number != unseen) continue;
      for (enter(root); !path_.empty();) step();
    }
    for (OrderedFunction& entry : order_) entry.is_recursive = nodes_[entry.id.index].is_recursive;
    return order_;
  }

 private:
  static constexpr u32 unseen = 0;
  static constexpr u32 finished = ~0U;

  struct Node {
    u32 number = unseen;  // Its place in `open_`, from 1, until its component is finished.
    bool is_recursive = false;
  };
  struct Frame {
    GlobalId id;
    u32 next_reference;
    u32 lowest;
  };

  void enter(GlobalId id) {
    open_.push_back(id);
    nodes_[id.index].number = open_.size();
    path_.push_back({id, 0, finished});
  }

  void step() {
    Frame& frame = path_.back();
    const Span<const Reference> references = summaries_[frame.id.index].references;
    if (frame.next_reference == references.size()) return leave();
    const GlobalId next = resolve_alias(module_, references[frame.next_reference++].global);
    if (!summaries_[next.index].body) return;
    if (nodes_[next.index].number == unseen) return enter(next);
    frame.lowest = std::min(frame.lowest, nodes_[next.index].number);
  }

  void leave() {
    const Frame frame = path_.back();
    path_.pop_back();
    order_.push_back({frame.id, false});
    const u32 number = nodes_[frame.id.index].number;
    nodes_[frame.id.index].is_recursive = frame.lowest <= number;
    if (frame.lowest < number) {
      path_.back().lowest = std::min(path_.back().lowest, frame.lowest);
      return;
    }
    for (; open_.size() >= number; open_.pop_back()) nodes_[open_.back().index].number = finished;
  }

  const Module& module_;
  Span<const Summary> summaries_;
  std::vector<Node> nodes_;
  std::vector<Frame> path_;
  std::vector<GlobalId> open_;
  std::vector<OrderedFunction> order_;
};

}  // namespace

std::vector<OrderedFunction> order_callees_first(const Module& module, Span<const Summary> summaries) {
  return Search(module, summaries).run();
}

}  // namespace lathe::opt
