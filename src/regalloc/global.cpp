// The global allocator: spilling by next use, and assignment by preference, in one walk over machine SSA.
//
//   1. Liveness, with distances to next uses (liveness.h), and a survey of hints and pressure (survey.h).
//   2. The walk. For each block, choose what the registers hold as it starts (boundaries.h), and assign its
//      instructions (assigner.h). A value may be in a register here and in its slot there.
//   3. Compare the two ends of each edge, to find its moves.
//   4. Place stores. The walk stored each value where it was evicted; if its definition runs less often than all
//      those places together, one store goes there instead. So a call on a cold path costs a hot loop nothing, and a
//      loop invariant is stored once.
//   5. Choose slots (spill_slots.h), and write the code out with the edges' moves (edge_writer.h).
//
// Needs: machine SSA. Leaves: what regalloc.h says, block frequencies, and an order in which loops are contiguous.

#include "analysis/frequencies.h"
#include "regalloc/boundaries.h"
#include "regalloc/checker.h"
#include "regalloc/edge_writer.h"
#include "regalloc/regalloc.h"
#include "regalloc/spill_slots.h"

namespace lathe::regalloc {
namespace {

class GlobalAllocator {
 public:
  GlobalAllocator(Context& context, const ir::FlowGraph& graph, const analysis::Loops& loops, Liveness& liveness)
      : context_(context),
        function_(context.function),
        order_(loops.order()),
        liveness_(liveness),
        banks_(context),
        survey_(context, banks_, liveness, order_),
        walked_(function_.arena()),
        assigner_(context, walked_),
        boundaries_(context, graph, loops, liveness, banks_, survey_, assigner_),
        walked_code_(function_.arena(), function_.block_count()),
        definitions_(function_.arena(), function_.vregs.size()),
        store_frequency_(function_.arena(), function_.vregs.size()),
        edge_moves_(function_.arena(), function_.edge_pool.size()),
        moves_(function_.arena()) {}

  void run() {
    walk();
    find_edge_moves();
    const Vec<VReg> stores = place_stores();
    assign_spill_slots(context_, liveness_, order_);
    write(stores);
  }

 private:
  struct EdgeMove {
    Move move;
    bool source_is_stored;  // The source's slot has the value too.
  };

  void walk() {
    walked_.reserve(function_.insts.size() * 3 / 2);
    assigner_.definitions = &definitions_;
    assigner_.demanded_elsewhere = survey_.demanded();
    for (const BlockId block : order_) {
      const u32 start = walked_.size();
      boundaries_.enter(block);
      assigner_.run();
      boundaries_.leave(block);
      walked_code_[block] = {start, walked_.size() - start};
      for (const Held& held : boundaries_.entry(block))
        if (context_.values[held.vreg].block == block) definitions_[held.vreg] = {start, held.reg, true};
    }
  }

  void find_edge_moves() {
    IdVec<VReg, const Held*> at_entry(function_.arena(), function_.vregs.size(), nullptr);
    for (const BlockId block : order_) {
      const Span<const Boundaries::Incoming> incoming = boundaries_.incoming(block);
      if (incoming.size() == 1 && function_.phis(block).empty() && !function_.blocks[block].is_landing_pad) continue;
      for (const Held& held : boundaries_.entry(block)) at_entry[held.vreg] = &held;
      for (const Boundaries::Incoming& edge : incoming) {
        const u32 start = moves_.size();
        const HeldView before(context_, boundaries_.exit(edge.from));
        for (const LiveValue& live : liveness_.live_in(block))
          carry(live.vreg, block, edge, before, at_entry[live.vreg]);
        edge_moves_[function_.blocks[edge.from].edges.start + edge.edge] = {start, moves_.size() - start};
      }
      for (const Held& held : boundaries_.entry(block)) at_entry[held.vreg] = nullptr;
    }
  }

  // Brings one value across an edge, to the register in `wanted` or else to its slot.
  void carry(VReg vreg, BlockId block, const Boundaries::Incoming& edge, const HeldView& before, const Held* wanted) {
    const Reg reg = wanted ? wanted->reg : no_reg;
    if (const ValueInfo& value = context_.values[vreg]; value.block == block) {
      const Operand& argument = function_.arguments(function_.edges(edge.from)[edge.edge])[value.phi_index];
      if (!argument.is_vreg()) return;
      const VReg source = argument.vreg();
      if (!wanted || reg != before.reg(source))
        moves_.push_back({{{vreg, reg}, {source, before.reg(source)}}, !before.is_dirty(source)});
      return;
    }
    if (wanted && reg != before.reg(vreg)) moves_.push_back({{{vreg, reg}, {vreg, before.reg(vreg)}}, false});
    if (before.is_dirty(vreg) && !(wanted && wanted->is_dirty)) {
      context_.require_slot(vreg);
      store_frequency_[vreg] += edge.frequency;
      moves_.push_back({{{vreg}, {vreg, before.reg(vreg)}}, false});
    }
  }

  // Returns the values to store at their definitions, in the order of those.
  Vec<VReg> place_stores() {
    Vec<VReg> stores(function_.arena());
    if (context_.spilled.empty()) return stores;
    for (const BlockId block : order_)
      for (const Inst& inst : walked_[walked_code_[block]])
        if (is_eviction(inst)) store_frequency_[function_.operands(inst)[0].vreg()] += context_.frequency(block);
    for (const VReg vreg : context_.spilled) {
      ValueInfo& value = context_.values[vreg];
      // The margin favours the smaller code.
      value.stored_at_definition =
          definitions_[vreg].can_store && context_.frequency(value.block) <= store_frequency_[vreg] * 1.1F;
      if (value.stored_at_definition) stores.push_back(vreg);
    }
    // Where one block ends and the next starts, a phi belongs to the second.
    std::ranges::sort(stores, {}, [&](VReg vreg) {
      return std::tuple(definitions_[vreg].end, bool{context_.values[vreg].is_phi}, vreg.index);
    });
    return stores;
  }

  // The slots of a parallel move's temporaries are not the values' own.
  bool is_eviction(const Inst& inst) const {
    return inst.opcode == machine::generic::spill && function_.operands(inst)[0].value < context_.values.size();
  }

  void write(Span<const VReg> stores) {
    Vec<Inst> out(function_.arena());
    out.reserve(walked_.size() + stores.size() + moves_.size() + 16);
    MoveWriter writer(context_, out);
    EdgeWriter edges(context_, out);
    Vec<Move> moves(function_.arena());
    for (const BlockId block : order_) {
      const u32 start = out.size();
      const Slice code = walked_code_[block];
      for (u32 at = code.start; at < code.start + code.count; ++at) {
        const Inst& inst = walked_[at];
        for (; !stores.empty() && definitions_[stores[0]].end <= at; stores = stores.subspan(1))
          writer.write({stores[0]}, {stores[0], definitions_[stores[0]].reg});
        if (is_eviction(inst) && context_.values[function_.operands(inst)[0].vreg()].stored_at_definition) continue;
        out.push_back(inst);
        writer.location = inst.location;
      }
      edges.start_block(block, start);
      for (u32 index = 0; index < function_.edges(block).size(); ++index) {
        moves.clear();
        for (const EdgeMove& move : moves_[edge_moves_[function_.blocks[block].edges.start + index]])
          if (!is_needless_store(move)) moves.push_back(move.move);
        if (moves.empty()) continue;
        RegSet live;
        for (const Held& held : boundaries_.entry(function_.edges(block)[index].target))
          live.add(held.reg, context_.width(held.vreg));
        edges.write(index, moves, live);
      }
      edges.finish_block();
    }
    edges.finish_function();
  }

  bool is_needless_store(const EdgeMove& edge_move) const {
    const auto [to, from] = edge_move.move;
    return !to.is_register() && function_.vregs[to.vreg].slot == function_.vregs[from.vreg].slot &&
           (edge_move.source_is_stored || context_.values[from.vreg].stored_at_definition);
  }

  Context& context_;
  Function& function_;
  Span<const BlockId> order_;
  Liveness& liveness_;
  Banks banks_;
  Survey survey_;
  Vec<Inst> walked_;
  Assigner assigner_;
  Boundaries boundaries_;
  IdVec<BlockId, Slice> walked_code_;
  IdVec<VReg, Definition> definitions_;
  IdVec<VReg, float> store_frequency_;
  Vec<Slice> edge_moves_;  // By the edge's place in the pool.
  Vec<EdgeMove> moves_;
};

void set_frequencies(Function& function, const ir::FlowGraph& graph, const analysis::Loops& loops) {
  Vec<float> probabilities(function.arena());
  probabilities.reserve(function.edge_pool.size());
  for (const BlockId block : graph.order())
    for (const Edge& edge : function.edges(block)) probabilities.push_back(edge.probability);
  const analysis::Frequencies frequencies = analysis::estimate_frequencies(graph, loops, probabilities);
  for (const BlockId block : graph.order()) function.blocks[block].frequency = frequencies[block];
}

}  // namespace

void allocate_global(Function& function, bool check) {
  const ir::FlowGraph graph(function);
  const analysis::Loops loops(graph);
  set_frequencies(function, graph, loops);
  Context context(function);
  Liveness liveness(context, graph, loops);
  // So much is live for so long that nearly all of it would be in memory anyway.
  if (!liveness.compute()) return allocate_fast(function, check);

  const Checker checker(function, check);
  GlobalAllocator(context, graph, loops, liveness).run();
  checker.run();
  leave_ssa(function);
}

}  // namespace lathe::regalloc
