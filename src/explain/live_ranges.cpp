// Liveness is of places, and not of values: a phi and its argument are different values in one register, with no move
// between them. A range is named by the instruction that writes it, or else by the next to read it. Between an
// argument's last use and its phi's block there is neither, and the name comes from the predecessor.

#include "explain/live_ranges.h"

#include <compare>
#include <map>
#include <optional>

#include "ir/cfg.h"
#include "machine/target.h"
#include "support/error.h"

namespace lathe::explain {
namespace {

using ir::BlockId;
using machine::Inst;
using machine::Operand;
using machine::VReg;

struct Place {
  bool is_slot;
  u32 number;  // Of the slot, or of the register's first unit.
  u32 width;

  friend auto operator<=>(const Place&, const Place&) = default;
};

using Contents = std::map<Place, VReg>;  // The places that are live, with their values where those are known.

class RangeFinder {
 public:
  RangeFinder(const machine::Function& function, const std::vector<BlockId>& phi_blocks, const Stage& listing)
      : function_(function), phi_blocks_(phi_blocks) {
    for (u32 i = 0; i < function.order.size(); ++i)
      first_lines_[function.order[i].index] = listing.blocks[i].first_line;
  }

  LiveRanges find() {
    const Vec<BlockId> order = ir::reverse_post_order(function_);
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (u32 i = order.size(); i-- > 0;) has_changed |= update_entry(order[i]);
    }
    for (const BlockId block : order) add_ranges(block);
    return number_places();
  }

 private:
  struct Range {
    Place place;
    u32 first_line, last_line;
    VReg value;
  };
  struct SlotAccess {
    Place place;
    u32 line;
    bool writes;
  };

  std::optional<Place> place_of(const Operand& operand) const {
    if (operand.kind == machine::OperandKind::spilled)
      return Place{true, function_.vregs[operand.vreg()].slot.index, 1};
    if (!operand.is_vreg() || operand.reg == machine::no_reg) return {};
    const machine::RegSet units = function_.units(operand);
    return Place{false, units.first(), units.size()};
  }

  // Visits the places that an instruction writes, or else those that it reads.
  template <typename Visit>
  void each_place(const Inst& inst, bool written, Visit visit) const {
    if (inst.opcode == machine::generic::nop) return;
    for (const Operand& operand : function_.operands(inst)) {
      const bool is_stored = inst.opcode == machine::generic::spill && !operand.is_vreg();
      if ((operand.is_def() || is_stored) != written) continue;
      if (const std::optional<Place> place = place_of(operand)) visit(*place, operand.vreg());
    }
  }

  Contents live_at_exit(BlockId block) const {
    Contents live;
    for (const machine::Edge& edge : function_.edges(block)) {
      for (const auto& [place, value] : entries_[edge.target.index]) {
        const bool is_phi = value.index < phi_blocks_.size() && phi_blocks_[value.index] == edge.target;
        if (VReg& known = live[place]; !known && !is_phi) known = value;
      }
    }
    return live;
  }

  // A name, once found, stays, so that the search ends.
  bool update_entry(BlockId block) {
    Contents live = live_at_exit(block);
    const Span<const Inst> code = function_.code(block);
    for (auto inst = code.rbegin(); inst != code.rend(); ++inst) {
      each_place(*inst, true, [&](Place place, VReg) { live.erase(place); });
      each_place(*inst, false, [&](Place place, VReg value) { live[place] = value; });
    }
    bool has_changed = false;
    for (const auto& [place, value] : live) {
      const auto [entry, is_new] = entries_[block.index].try_emplace(place);
      has_changed |= is_new || (!entry->second && value);
      if (!entry->second) entry->second = value;
    }
    return has_changed;
  }

  void add_ranges(BlockId block) {
    u32 line = first_lines_[block.index];
    std::map<Place, size_t> open;  // Indexes `ranges_`.
    const auto start = [&](Place place, VReg value) {
      open[place] = ranges_.size();
      ranges_.push_back({place, line, line, value});
    };
    for (const auto& [place, value] : entries_[block.index])
      start(place, value ? value : arrivals_[block.index][place]);
    for (const Inst& inst : function_.code(block)) {
      line += inst.opcode != machine::generic::nop;
      for (const bool written : {false, true}) {
        each_place(inst, written, [&](Place place, VReg value) {
          written ? start(place, value) : void(ranges_[open.at(place)].last_line = line);
          if (place.is_slot) slot_accesses_.push_back({place, line, written});
        });
      }
    }
    // The line after the code lists the edges, and the range runs on to meet the next block's.
    for (const auto& [place, unused] : live_at_exit(block)) {
      Range& range = ranges_[open.at(place)];
      range.last_line = line + 2;
      for (const machine::Edge& edge : function_.edges(block))
        if (range.value) arrivals_[edge.target.index].try_emplace(place, range.value);
    }
  }

  std::string name_of(Place place) const {
    const Span<const std::string_view> names = function_.target.registers.names;
    if (place.is_slot) return concat("slot", place.number);
    return concat(names[place.number], place.width > 1 ? concat('-', names[place.number + place.width - 1]) : "");
  }

  LiveRanges number_places() const {
    LiveRanges live;
    std::map<Place, u32> numbers;
    for (const Range& range : ranges_) numbers[range.place] = 0;
    for (auto& [place, number] : numbers) {
      number = live.places.size();
      live.places.push_back(name_of(place));
      live.register_count += !place.is_slot;
    }
    for (const Range& range : ranges_)
      if (range.value)
        live.ranges.push_back(
            {numbers[range.place], range.first_line, range.last_line, concat('%', range.value.index)});
    for (const SlotAccess& access : slot_accesses_)
      live.transfers.push_back({access.writes, numbers[access.place], access.line});
    return live;
  }

  const machine::Function& function_;
  const std::vector<BlockId>& phi_blocks_;
  std::vector<u32> first_lines_ = std::vector<u32>(function_.block_count());
  std::vector<Contents> entries_{function_.block_count()};
  std::vector<Contents> arrivals_{function_.block_count()};  // What the first predecessor left.
  std::vector<Range> ranges_;
  std::vector<SlotAccess> slot_accesses_;
};

}  // namespace

std::vector<BlockId> find_phi_blocks(const machine::Function& function) {
  std::vector<BlockId> blocks(function.vregs.size());
  for (const BlockId block : function.order)
    for (const Operand& phi : function.phis(block)) blocks[phi.value] = block;
  return blocks;
}

LiveRanges find_live_ranges(const machine::Function& function, const std::vector<BlockId>& phi_blocks,
                            const Stage& listing) {
  return RangeFinder(function, phi_blocks, listing).find();
}

}  // namespace lathe::explain
