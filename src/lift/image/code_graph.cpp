#include "lift/image/code_graph.h"

#include <algorithm>

namespace lathe::lift {

bool is_padding(const arm::Decoded& inst) {
  return inst.opcode == arm::NOP || (inst.opcode == arm::MOVr && inst[0] == inst[1] && inst[0] != arm::pc);
}

bool saves_lr(const arm::Decoded& inst) {
  return pushed_registers(inst) >> arm::lr & 1 && inst.condition == arm::Condition::always;
}

CodeGraph::CodeGraph(const Image& loaded) : image(loaded) {
  u32 halfwords = 0;
  for (const Range& range : image.code) {
    const Address start = align_to(range.address, 2);
    const u32 size = (range.end() - start) & ~1U;
    if (size == 0) continue;
    areas_.push_back({{start, size}, image.bytes_at(start), halfwords});
    halfwords += size / 2;
  }
  marks_.resize(halfwords);
  sites.reserve(halfwords);
}

const CodeGraph::Area* CodeGraph::find_area(Address address) const {
  const auto found =
      std::partition_point(areas_.begin(), areas_.end(), [&](const Area& area) { return area.end() <= address; });
  if (found == areas_.end() || !found->contains(address)) return nullptr;
  return last_area_ = &*found;
}

arm::Decoded CodeGraph::decode(CodeAddress at, arm::ItState it) const {
  const Address address = address_of(at);
  const Area& area = *area_at(address);
  return arm::decode(area.bytes.subspan(address - area.address), address, is_thumb(at), it);
}

SiteId CodeGraph::site_at(CodeAddress at) const {
  const std::vector<SiteId>& ids = sites_by_mode_[is_thumb(at)];
  const Area* area = area_at(address_of(at));
  return area && !ids.empty() ? ids[halfword_of(*area, address_of(at))] : SiteId();
}

SiteId CodeGraph::site_after(SiteId id) const {
  const SiteId following(id.index + 1);
  const CodeAddress next = (*this)[id].next();
  const bool is_following = following.index < sites.size() && (*this)[following].code == next;
  return is_following ? following : site_at(next);
}

SiteId CodeGraph::add_site(const Site& site) {
  const SiteId id(sites.size());
  sites.push_back(site);
  mark({site.address(), site.size}, code);
  if (site.it.is_in_block()) return id;
  std::vector<SiteId>& ids = sites_by_mode_[is_thumb(site.code)];
  ids.resize(marks_.size());
  return ids[halfword_of(*area_at(site.address()), site.address())] = id;
}

RoutineId CodeGraph::routine_at(CodeAddress at) const {
  if (area_at(address_of(at)) && !(marks_at(address_of(at)) & entry)) return {};
  const auto found = entries_.find(at);
  return found == entries_.end() ? RoutineId() : found->second;
}

RoutineId CodeGraph::add_routine(CodeAddress at) {
  const RoutineId id(routines.size());
  routines.push_back({at});
  entries_.emplace(at, id);
  mark({address_of(at), 2}, entry);
  return id;
}

u8 CodeGraph::marks_at(Address address) const {
  const Area* area = area_at(address);
  return area ? marks_[halfword_of(*area, address)] : 0;
}

void CodeGraph::mark(Range range, u8 marks) {
  const Area* area = area_at(range.address);
  if (!area || range.size == 0) return;
  const u32 last = halfword_of(*area, range.address + std::min(range.size, area->end() - range.address) - 1);
  for (u32 halfword = halfword_of(*area, range.address); halfword <= last; ++halfword) marks_[halfword] |= marks;
}

void CodeGraph::add_hint(CodeAddress at, bool is_sure) {
  if (at % 4 != 2)
    mark({address_of(at), 2}, (is_thumb(at) ? named_as_thumb : named_as_a32) | (is_sure ? surely_named : 0));
}

CodeAddress CodeGraph::branch_target(const arm::Decoded& inst) const {
  const CodeAddress target = inst.branch_target();
  const SymbolId symbol = image.kind == Image::object ? image.symbol_at(address_of(target)) : SymbolId();
  return symbol && image[symbol].is_code() ? image[symbol].code_address() : target;
}

bool CodeGraph::continues_after(const Site& call) const {
  constexpr u32 most_padding = 8;
  CodeAddress at = call.next();
  for (u32 count = 0; count < most_padding; ++count) {
    if (!has_room_for(at) || marks_at(address_of(at)) & literal) return false;
    RoutineId next = routine_at(at);
    if (!next) next = routine_at(at ^ 1);
    if (next && call.has_frame) {
      // ARMv6-M has no far jump but `bl`, so there a call's target may be any label.
      const Function::Origin origin = (*this)[next].origin;
      if (origin <= Function::unwind_entry && !(origin == Function::call && image.is_microcontroller)) return false;
    }
    const SiteId known = site_at(at);
    const arm::Decoded inst = known ? arm::Decoded() : decode(at);
    const bool starts_frame = known ? (*this)[known].saves_lr : saves_lr(inst);
    if (starts_frame && call.has_frame) return false;
    if (!(known ? (*this)[known].is_padding : is_padding(inst))) break;
    at += known ? (*this)[known].size : inst.size;
  }
  return true;
}

const CallSite* CodeGraph::call_site_of(const Site& call) const {
  const auto after = std::partition_point(call_sites.begin(), call_sites.end(),
                                          [&](const CallSite& site) { return site.address <= call.address(); });
  return after != call_sites.begin() && after[-1].contains(call.address()) ? &after[-1] : nullptr;
}

}  // namespace lathe::lift
