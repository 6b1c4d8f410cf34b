#include "lift/raise/contents.h"

#include <algorithm>

#include "lift/raise/prototype.h"
#include "lift/raise/text.h"

namespace lathe::lift::raise {
namespace {

using ir::Initializer;
using ir::Type;
namespace types = ir::types;

// An object's thread-local sections are separate segments.
std::vector<u8> gather_bytes(const Image& image, Range range) {
  std::vector<u8> bytes;
  for (const Segment& segment : image.segments) {
    const Address start = std::max(range.address, segment.address);
    const Address end = std::min<u64>(range.end(), u64{segment.address} + segment.bytes.size());
    if (start >= end) continue;
    bytes.resize(start - range.address);
    bytes.insert(bytes.end(), segment.bytes.begin() + (start - segment.address),
                 segment.bytes.begin() + (end - segment.address));
  }
  return bytes;
}

class Layout {
 public:
  Layout(ir::Module& module, Span<const u8> bytes) : module_(module), bytes_(bytes) {}

  void add_pointers(Type type, u32 count) { add_member(type, count); }

  void add_plain(u32 start, u32 end) {
    if (start >= end) return;
    const u32 first = std::min<size_t>(start, bytes_.size());
    const Span<const u8> data = bytes_.subspan(first, std::min<size_t>(end, bytes_.size()) - first);
    const bool is_zero = std::all_of(data.begin(), data.end(), [](u8 byte) { return byte == 0; });
    if (!is_zero) runs.push_back({start, module_.arena.copy(data)});
    const std::string_view text(reinterpret_cast<const char*>(data.data()),
                                std::find(data.begin(), data.end(), 0) - data.begin());
    const u32 size = end - start;
    const bool is_string = is_text(text) && (text.size() > 2 || size == text.size() + 1);
    if (is_string || (start | size) % 2 != 0 || (is_zero && size > 4)) return add_member(types::i8, size);
    (start | size) % 4 == 0 ? add_member(types::i32, size / 4) : add_member(types::i16, size / 2);
  }

  Type type() const {
    if (members_.empty()) return {};
    return members_.size() == 1 ? members_[0] : module_.types.struct_of(members_, true);
  }

  std::vector<Initializer::Bytes> runs;

 private:
  void add_member(Type element, u32 count) {
    members_.push_back(count == 1 ? element : module_.types.array_of(element, count));
  }

  ir::Module& module_;
  const Span<const u8> bytes_;
  std::vector<Type> members_;
};

}  // namespace

void define_string(ir::Module& module, ir::GlobalId id, std::string_view text) {
  ir::Global& global = module[id];
  global.linkage = ir::Linkage::private_;
  global.is_defined = global.is_constant = global.has_unnamed_address = true;
  global.size = text.size() + 1;
  global.value_type = module.types.array_of(types::i8, global.size);
  const Initializer::Bytes run{0, {reinterpret_cast<const u8*>(text.data()), text.size()}};
  if (!text.empty()) global.initializer.bytes = {module.arena.make(run), 1};
}

void define_contents(ir::Module& module, ir::GlobalId id, const Image& image, Range stored, std::vector<u32> cuts,
                     Span<const Initializer::Address> pointers) {
  ir::Global& global = module[id];
  const u32 size = global.size;
  const std::vector<u8> bytes = gather_bytes(image, stored);
  cuts.push_back(size);
  std::ranges::sort(cuts);

  Layout layout(module, bytes);
  const Initializer::Address* pointer = pointers.begin();
  u32 at = 0;
  for (const u32 cut : cuts) {
    while (at < std::min(cut, size)) {
      if (pointer == pointers.end() || pointer->offset != at) {
        const u32 end = std::min<u64>(std::min(cut, size), pointer == pointers.end() ? size : pointer->offset);
        layout.add_plain(at, end);
        at = end;
        continue;
      }
      const ir::GlobalId minus = pointer->minus;
      u32 count = 0;
      for (; pointer != pointers.end() && pointer->offset == at && at < cut && pointer->minus == minus;
           ++pointer, at += 4)
        ++count;
      layout.add_pointers(minus ? types::i32 : pointer_type, count);
    }
  }
  global.is_defined = true;
  global.value_type = layout.type();
  global.initializer = {module.arena.copy(Span(layout.runs)), module.arena.copy(pointers)};
}

}  // namespace lathe::lift::raise
