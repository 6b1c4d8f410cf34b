#include "lift/image/dispatch.h"

#include <algorithm>

#include "lift/image/probe.h"

namespace lathe::lift {
namespace {

using namespace arm;

constexpr u32 most_entries = 1 << 14;
constexpr u32 most_unrolled_steps = 128;
constexpr u32 most_padding = 16;  // Between a jump and the table that follows it.

CodeAddress as_target(const Decoded& jump, const Tracked& value, u32 address) {
  return address | value.sets_thumb_bit | !interworks(jump);
}

bool is_in_mode_of(const CodeGraph& graph, const Decoded& jump, CodeAddress target) {
  return graph.has_room_for(target) && is_thumb(target) == jump.is_thumb;
}

bool may_be_label(const CodeGraph& graph, CodeAddress target) {
  if (graph.routine_at(target)) return false;
  if (const SiteId site = graph.site_at(target)) return !graph[site].saves_lr;
  const Verdict verdict = probe(graph, target);
  return verdict != Verdict::not_code && verdict != Verdict::prologue;
}

std::optional<u32> entry_at(const Image& image, const Tracked& value, Address address) {
  const std::optional<u32> bits = value.size == 4 ? image.pointer_at(address) : image.read(address, value.size);
  return bits && value.is_signed ? std::optional<u32>(sign_extend(*bits, 8 * value.size)) : bits;
}

void read_table(CodeGraph& graph, const Decoded& jump, Dispatch& dispatch) {
  const Tracked& value = dispatch.value;
  const bool is_inline = value.table - jump.end() <= most_padding;
  const u32 count = value.count != 0 ? value.count : most_entries;
  u64 end = ~0U;  // The first target after the table.
  for (u64 at = value.table; dispatch.targets.size() < count && at + value.size <= end; at += value.stride) {
    const std::optional<u32> entry = entry_at(graph.image, value, at);
    if (!entry) break;
    const CodeAddress target = as_target(jump, value, value.base + value.scale * *entry);
    const Address address = address_of(target);
    const bool is_within_table = address >= value.table && address < at + value.size;
    if (!is_in_mode_of(graph, jump, target) || is_within_table) break;
    if (is_inline ? value.count == 0 && graph.marks_at(at) & CodeGraph::code : !may_be_label(graph, target)) break;
    if (address > at) end = std::min<u64>(end, address);
    dispatch.targets.push_back(target);
  }
  if (!dispatch.targets.empty())
    graph.mark({value.table, static_cast<u32>((dispatch.targets.size() - 1) * value.stride + value.size)},
               CodeGraph::literal);
}

bool is_plain_branch(const Decoded& inst) { return inst.opcode == B && inst.condition == Condition::always; }

// A run of branches, one for each case.
void read_branches(const CodeGraph& graph, const Decoded& jump, CodeAddress at, Dispatch& dispatch) {
  const Tracked& value = dispatch.value;
  CodeAddress end = ~0U;
  for (; at < end && is_in_mode_of(graph, jump, at); at += value.scale) {
    const Decoded inst = graph.decode(at);
    const bool is_last = dispatch.targets.size() + 1 == value.count;
    if (!is_plain_branch(inst) && !is_last) break;
    dispatch.targets.push_back(at);
    if (is_last) break;
    if (inst.branch_target() > at) end = std::min(end, inst.branch_target());
  }
}

// A jump into an unrolled loop may reach any step, up to the branch that ends it.
void read_unrolled(const CodeGraph& graph, const Decoded& jump, CodeAddress first, Dispatch& dispatch) {
  const u32 step = dispatch.value.scale;
  ItState it;
  CodeAddress at = first;
  // In A32 the pc reads two instructions ahead, and the index may be negative.
  if (!jump.is_thumb && first == jump.end() + 4 && step <= 4) at = jump.end();
  for (u32 steps = 0; is_in_mode_of(graph, jump, at) && steps < most_unrolled_steps && step != 0;) {
    const Decoded inst = graph.decode(at, it);
    if (!inst || graph.marks_at(inst.address) & CodeGraph::literal) break;
    if ((at < first || (at - first) % step == 0) && !it.is_in_block()) {
      dispatch.targets.push_back(at);
      ++steps;
    }
    if ((inst.written_registers() >> pc & 1 && at >= first) || at - jump.address > 64 * most_unrolled_steps) break;
    at += inst.size;
    it = inst.next_it;
  }
}

}  // namespace

bool interworks(const Decoded& jump) {
  return !jump.is_thumb || jump.opcode == BX || jump.opcode == BXJ || jump.opcode == RET ||
         (jump.info().has(machine::InstInfo::loads) && jump.opcode != TBB && jump.opcode != TBH);
}

Dispatch read_dispatch(CodeGraph& graph, const Decoded& jump, const Tracked& value, bool has_frame) {
  Dispatch dispatch{value};
  if (value.kind == Tracked::entry) {
    // Without a frame, addresses that are kept apart from the code are taken for those of functions.
    const bool is_apart = value.base == 0 && !graph.image.may_be_code(value.table);
    if (has_frame || !is_apart || !interworks(jump)) read_table(graph, jump, dispatch);
  } else if (value.kind == Tracked::indexed && value.is_from_pc) {
    const CodeAddress first = as_target(jump, value, value.base);
    if (!is_in_mode_of(graph, jump, first)) return dispatch;
    if (is_plain_branch(graph.decode(first)) && value.scale == graph.decode(first).size) {
      read_branches(graph, jump, first, dispatch);
    } else {
      if (first - jump.end() <= most_padding) read_unrolled(graph, jump, first, dispatch);
      dispatch.value = {};  // Its targets do not go by the index.
    }
  }
  return dispatch;
}

std::optional<Tracked> helper_destination(const CodeGraph& graph, const Decoded& call, const Tracker& tracker) {
  // Each saves registers, copies lr, and a few instructions later loads the entry.
  struct Helper {
    u16 push, copy;
    u32 load_offset;
    u16 load;
    u8 size;
    bool is_signed;
  };
  constexpr Helper helpers[] = {{0xb402, 0x4671, 8, 0x5609, 1, true},
                                {0xb402, 0x4671, 8, 0x5c09, 1, false},
                                {0xb403, 0x4671, 10, 0x5e09, 2, true},
                                {0xb403, 0x4671, 10, 0x5a09, 2, false},
                                {0xb403, 0x4671, 12, 0x5808, 4, false}};
  if (call.opcode != BL || !call.is_thumb) return std::nullopt;
  const Image& image = graph.image;
  const Address callee = address_of(call.branch_target());
  const u32 start = image.read(callee).value_or(0);
  const SymbolId import = image.kind == Image::object ? image.symbol_at(callee) : SymbolId();
  constexpr std::string_view names[] = {"sqi", "uqi", "shi", "uhi", "si"};
  constexpr std::string_view prefix = "__gnu_thumb1_case_";
  const std::string_view name = import ? image[import].name : "";

  for (size_t i = 0; i < std::size(helpers); ++i) {
    const Helper& helper = helpers[i];
    const bool is_named = name.starts_with(prefix) && name.substr(prefix.size()) == names[i];
    const bool is_alike =
        start == (u32{helper.copy} << 16 | helper.push) && image.read(callee + helper.load_offset, 2) == helper.load;
    if (!is_named && !is_alike) continue;
    const Tracked index = tracker.read(call, r0);
    const Address table = align_to(call.end(), helper.size);
    return Tracked{.kind = Tracked::entry,
                   .is_signed = helper.is_signed,
                   .size = helper.size,
                   .index = r0,
                   .reader = call.address,
                   .count = index.is_plain_index() ? index.count : 0,
                   .base = table,
                   .scale = helper.size == 4 ? 1U : 2U,
                   .stride = helper.size,
                   .table = table};
  }
  return std::nullopt;
}

}  // namespace lathe::lift
