// The layout is GCC's, which the personalities of C, C++ and Rust all read:
//
//   header       the encodings, and the offset of the end of the type table
//   call sites   start, length, landing pad, and 1 + the offset of the first action (0 only cleans up)
//   actions      chains of (selector, offset of the next): a type's number, 0 to clean up, or below 0 a filter
//   types        in reverse, so that type n is n entries before the end
//   filters      lists of type numbers that end in 0; selector -n is the one n - 1 bytes after the types
//
// With an unwind index, a type is a relocation that the platform defines, a filter lists types and not their numbers,
// and a selector counts its entries.

#include "emit/exception_table.h"

#include "emit/file_format.h"
#include "emit/frame_description.h"
#include "emit/unwind_index.h"
#include "ir/type_infos.h"

namespace lathe::emit {
namespace {

u32 uleb_size(u64 value) { return floor_log2(value | 1) / 7 + 1; }

class ExceptionTable {
 public:
  ExceptionTable(const ir::Function& function, const Format& format)
      : pads_(function.tables().landing_pads),
        types_(function),
        sites_(function.arena(), format),
        actions_(function.arena(), format),
        filters_(function.arena(), format),
        action_of_pad_(function.arena(), pads_.size(), 0) {}

  void add_site(const CallSite& site) {
    add_distance(0, site.start);
    add_distance(site.start, site.end);
    add_distance(0, site.landing);
    sites_.uleb(site.landing ? first_action(site.clauses) : 0);
  }

  void write(Data& out) const {
    out.byte(pointer_encoding::omitted);  // Landing pads count from the function's start.
    write_type_offset(out);
    out.byte(has_wide_distances() ? pointer_encoding::unsigned32 : pointer_encoding::uleb);
    out.uleb(sites_.size());
    out.append(sites_);
    out.bytes.append(actions_.bytes);
    if (actions_.size() == 0) return;
    for (auto type = types_.types().rbegin(); type != types_.types().rend(); ++type) add_type(out, *type);
    out.append(filters_);
  }

 private:
  static void add_type(Data& out, ir::GlobalId type) {
    const u32 type_size = out.format.machine.file_format->type_size;
    if (type && out.format.machine.has_only_absolute_fields) return out.address({SymbolKind::global, type.index});
    if (type && !out.format.machine.has_unwind_index)
      return out.field(relative, type_size, {SymbolKind::indirect, type.index});
    if (type) out.fixups.push_back({out.size(), type_reference, {SymbolKind::global, type.index}, 0});
    out.integer(0, type_size);
  }

  // Assembly cannot know their sizes. Where it holds all the unwind tables as data, the object is to match it.
  bool has_wide_distances() const { return sites_.format.is_assembly || !sites_.format.machine.has_frame_directives; }

  void add_distance(Position from, Position to) {
    has_wide_distances() ? sites_.code_distance(from, to, 4) : sites_.uleb(to - from);
  }

  u32 first_action(u32 index) {
    const ir::LandingPad& pad = pads_[index];
    if (pad.clauses.empty() || action_of_pad_[index]) return action_of_pad_[index];
    action_of_pad_[index] = actions_.size() + 1;
    for (const ir::LandingPad::Clause& clause : pad.clauses)
      add_action(selector(clause), pad.is_cleanup || &clause != &pad.clauses.back());
    if (pad.is_cleanup) add_action(0, false);
    return action_of_pad_[index];
  }

  void add_action(i64 selector, bool has_next) {
    actions_.sleb(selector);
    actions_.byte(has_next ? 1 : 0);  // The next follows at once.
  }

  i64 selector(const ir::LandingPad::Clause& clause) {
    if (!clause.is_filter) return types_.number(clause.types[0]);
    const i64 offset = filters_.size();
    if (filters_.format.machine.has_unwind_index) {
      for (const ir::GlobalId type : clause.types) add_type(filters_, type);
      add_type(filters_, {});
      return -1 - offset / filters_.format.machine.file_format->type_size;
    }
    for (const ir::GlobalId type : clause.types) filters_.uleb(types_.number(type));
    filters_.byte(0);
    return -1 - offset;
  }

  // The offset counts from its own end, so padding it with extra bytes aligns the types and leaves it as it was.
  void write_type_offset(Data& out) const {
    if (actions_.size() == 0) return out.byte(pointer_encoding::omitted);
    const FileFormat& file_format = *out.format.machine.file_format;
    const u32 type_size = file_format.type_size;
    const bool is_plain = out.format.machine.has_unwind_index || out.format.machine.has_only_absolute_fields;
    out.byte(is_plain ? pointer_encoding::address : file_format.type_encoding);
    u64 offset = 1 + uleb_size(sites_.size()) + sites_.size() + actions_.size() + types_.types().size() * type_size;
    const u64 end = align_to(out.size() + uleb_size(offset) + offset, type_size) - offset;
    for (; out.size() + 1 < end; offset >>= 7) out.byte(offset | 0x80);
    out.byte(offset);
  }

  const Vec<ir::LandingPad>& pads_;
  const ir::TypeInfos types_;
  Data sites_;
  Data actions_;
  Data filters_;
  Vec<u32> action_of_pad_;
};

}  // namespace

void make_exception_table(Data& out, const ir::Function& function, Span<const CallSite> sites) {
  ExceptionTable table(function, out.format);
  for (const CallSite& site : sites) table.add_site(site);
  table.write(out);
}

}  // namespace lathe::emit
