// Wu and Larus's method (1994): inner loops first, send one unit of flow from the header and see how much returns.
// That gives the loop's trip count, and a last sweep over the whole function then multiplies it in.

#include "machine/frequency.h"

namespace lathe::machine {
namespace {

constexpr u32 tallest_measured_nest = 8;  // Each level costs another sweep over the blocks inside it.
constexpr float most_trips = 1024;
constexpr float rarest = 1e-9F;
constexpr float most_frequent = 1e15F;

class Estimator {
 public:
  Estimator(Function& function, const analysis::Loops& loops)
      : function_(function), loops_(loops), trips_(function.arena(), loops.ids().size(), 1.0F) {}

  void run() {
    for (const analysis::LoopId loop : loops_.ids())
      if (loops_[loop].height <= tallest_measured_nest)
        trips_[loop] = 1 / std::max(1 - flow(loops_.blocks(loop), loop), 1 / most_trips);
    flow({loops_.order()}, {});
  }

 private:
  // Returns the flow that comes back to the first block.
  float flow(std::span<const BlockId> blocks, analysis::LoopId region) {
    for (const BlockId block : blocks) function_.blocks[block].frequency = 0;
    function_.blocks[blocks[0]].frequency = 1;
    float returned = 0;
    for (const BlockId block : blocks) {
      float& frequency = function_.blocks[block].frequency;
      if (loops_.is_header(block)) frequency *= trips_[loops_.innermost(block)];
      frequency = std::clamp(frequency, rarest, most_frequent);
      for (const Edge& edge : function_.edges(block)) {
        if (edge.target == blocks[0]) {
          returned += frequency * edge.probability;
        } else if (loops_.position(edge.target) > loops_.position(block) && loops_.contains(region, edge.target)) {
          function_.blocks[edge.target].frequency += frequency * edge.probability;
        }
      }
    }
    return returned;
  }

  Function& function_;
  const analysis::Loops& loops_;
  IdVec<analysis::LoopId, float> trips_;
};

}  // namespace

void estimate_frequencies(Function& function, const analysis::Loops& loops) { Estimator(function, loops).run(); }

}  // namespace lathe::machine
