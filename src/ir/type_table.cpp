// Lays types out by the rules of "Data Layout" in LLVM's language reference.

#include "ir/type_table.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace lathe::ir {
namespace {

// Keeps every offset and size far from overflow. No address space is as large.
constexpr u64 max_type_size = u64{1} << 62;

std::string_view take_until(std::string_view& text, char separator) {
  const size_t length = std::min(text.find(separator), text.size());
  const std::string_view head = text.substr(0, length);
  text.remove_prefix(std::min(length + 1, text.size()));
  return head;
}

u32 take_number(std::string_view& fields, u32 if_absent) {
  const std::string_view digits = take_until(fields, ':');
  if (digits.empty()) return if_absent;
  u32 number = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error != std::errc() || end != digits.data() + digits.size())
    fail("bad number '", digits, "' in the data layout");
  return number;
}

// Alignments are written in bits and kept in bytes.
u32 take_alignment(std::string_view& fields, u32 if_absent) {
  const u32 bits = take_number(fields, if_absent * 8);
  if (bits < 8 || bits > 1 << 16 || !std::has_single_bit(bits)) fail("bad alignment ", bits, " in the data layout");
  return bits / 8;
}

Aggregate struct_shape(Span<const Type> members, bool is_packed) {
  return {.members = members, .count = members.size(), .is_packed = is_packed};
}

Aggregate array_shape(const Type& element, u64 count) {
  return {.members = {&element, 1}, .count = count, .is_array = true};
}

u64 hash(const Aggregate& shape) {
  u64 state = shape.count * 4 + shape.is_array * 2 + shape.is_packed;
  for (const Type member : shape.members) state = (state * 0x9e3779b97f4a7c15) + member.raw();
  return state;
}

}  // namespace

DataLayout::DataLayout(std::string_view description)
    : description_(description),
      entries_{{'i', 8, 8, 1, 1}, {'i', 16, 16, 2, 2}, {'i', 32, 32, 4, 4}, {'i', 64, 64, 4, 8}, {'p', 0, 64, 8, 8}} {
  while (!description.empty()) {
    std::string_view fields = take_until(description, '-');
    if (fields.empty()) fail("empty entry in the data layout");
    const char letter = fields[0];
    fields.remove_prefix(1);
    if (letter == 'e' || letter == 'E') {
      big_endian_ = letter == 'E';
    } else if (std::string_view("ifvp").find(letter) != std::string_view::npos) {
      const u32 key = take_number(fields, 0);
      const u32 bits = letter == 'p' ? take_number(fields, 0) : key;
      if (bits == 0 || (letter == 'p' && bits != 16 && bits != 32 && bits != 64))
        unsupported("a width of ", bits, " bits in the data layout");
      const u32 alignment = take_alignment(fields, 0);
      set({letter, key, bits, alignment, take_alignment(fields, alignment)});
    } else if (std::string_view("amnsAFGPS").find(letter) == std::string_view::npos) {
      fail("unknown entry '", letter, fields, "' in the data layout");
    }
  }
  for (const Type type : {types::f32, types::f64, types::i16, types::i64, types::i32, types::i8, pointer_type()})
    remembered_[slot(type)] = {type, entry_for(type).alignment};
}

// Entries stay sorted by letter and key.
void DataLayout::set(const Entry& entry) {
  const auto place = std::ranges::find_if(entries_, [&](const Entry& other) {
    return std::pair(other.letter, other.key) >= std::pair(entry.letter, entry.key);
  });
  if (place != entries_.end() && place->letter == entry.letter && place->key == entry.key) {
    *place = entry;
  } else {
    entries_.insert(place, entry);
  }
}

DataLayout::Entry DataLayout::entry_for(Type type) const {
  const char letter = type.is_vector() ? 'v' : type.is_integer() ? 'i' : type.is_pointer() ? 'p' : 'f';
  const u32 key = type.is_pointer() ? type.address_space() : type.bits();
  // An integer without an entry takes the next wider one's, or the widest's. A pointer takes address space 0's.
  const Entry* fallback = nullptr;
  for (const Entry& entry : entries_) {
    if (entry.letter != letter) continue;
    if (entry.key == key || (letter == 'i' && entry.key > key)) return entry;
    if (letter == 'i' || (letter == 'p' && entry.key == 0)) fallback = &entry;
  }
  if (fallback) return *fallback;
  const u32 natural = std::bit_ceil(type.store_size());
  return {letter, key, key, natural, natural};
}

Type DataLayout::pointer_type(u32 address_space) const {
  if (address_space > Type::max_address_space) unsupported("address space ", address_space);
  return Type::pointer(entry_for(Type::pointer(0, address_space)).bits, address_space);
}

u64 DataLayout::preferred_alignment(Type type) const { return entry_for(type).preferred; }

Type TypeTable::struct_of(Span<const Type> members, bool is_packed) { return intern(struct_shape(members, is_packed)); }
Type TypeTable::array_of(Type element, u64 count) { return intern(array_shape(element, count)); }
Type TypeTable::find_struct(Span<const Type> members, bool is_packed) const {
  return find(struct_shape(members, is_packed));
}
Type TypeTable::find_array(Type element, u64 count) const { return find(array_shape(element, count)); }

Type TypeTable::find(const Aggregate& shape) const {
  for (auto [at, end] = by_hash_.equal_range(hash(shape)); at != end; ++at) {
    const Aggregate& known = (*this)[at->second];
    if (known.count == shape.count && known.is_array == shape.is_array && known.is_packed == shape.is_packed &&
        std::ranges::equal(known.members, shape.members))
      return at->second;
  }
  return {};
}

Type TypeTable::intern(const Aggregate& shape) {
  if (const Type known = find(shape); !known.is_void()) return known;
  if (aggregates_.size() == Type::max_aggregates) unsupported("more than ", Type::max_aggregates, " aggregate types");

  Aggregate aggregate = shape;
  aggregate.members = arena_.copy(shape.members);
  u64* offsets = arena_.allocate<u64>(shape.members.size());
  aggregate.offsets = {offsets, shape.members.size()};
  for (const Type member : shape.members) {
    const u64 member_alignment = shape.is_packed ? 1 : alignment(member);
    aggregate.alignment = std::max(aggregate.alignment, member_alignment);
    aggregate.depth = std::max(aggregate.depth, member.is_aggregate() ? (*this)[member].depth + 1 : 1);
    const u64 start = align_to(aggregate.size, member_alignment);
    aggregate.size = start + size(member);
    *offsets++ = shape.is_array ? aggregate.size : start;
    const bool overflows = shape.is_array && __builtin_mul_overflow(aggregate.size, shape.count, &aggregate.size);
    if (overflows || aggregate.size > max_type_size) unsupported("a type of more than 2^62 bytes");
  }
  aggregate.size = align_to(aggregate.size, aggregate.alignment);
  if (aggregate.depth > Aggregate::max_depth) unsupported("types nested more than ", Aggregate::max_depth, " deep");

  const Type type = Type::aggregate(aggregates_.size());
  aggregates_.push_back(aggregate);
  by_hash_.emplace(hash(shape), type);
  return type;
}

}  // namespace lathe::ir
