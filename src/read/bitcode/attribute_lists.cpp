// A group holds the attributes of one place: the function, its result or a parameter. A list is a set of groups.

#include "read/bitcode/attribute_lists.h"

#include <algorithm>
#include <unordered_map>

namespace lathe::read::bitcode {
namespace {

enum class Form : u64 { flag, number, key = 3, key_and_value, untyped, typed, range, range_list };

constexpr u32 function_place = ~0U;
constexpr u32 result_place = 0;

struct Group {
  u32 place;
  AttributeSet attributes;
};

std::string_view take_string(Record& record, Arena& arena) {
  const Span<const u64> fields = record.peek();
  const std::string_view text = record.take_text(std::ranges::find(fields, u64{0}) - fields.begin(), arena);
  record.take();
  return text;
}

void skip_range(Record& record, u64 bits) {
  const u64 word_counts = bits > 64 ? record.take() : 2;
  record.take((word_counts & low_mask(32)) + (word_counts >> 32));
}

void read_range(Record& record, ParamAttributes& param) {
  if (const u64 bits = record.take(); bits > 64) return skip_range(record, bits);
  const u64 start = record.take_signed();
  param.set_range(start, record.take_signed());
}

void read_attribute(Record& record, const TypeList& types, AttributeSet& set, Arena& arena) {
  const auto form = static_cast<Form>(record.take());
  if (form == Form::key || form == Form::key_and_value) {
    const std::string_view key = take_string(record, arena);
    return set.add(key, form == Form::key ? "" : take_string(record, arena));
  }
  // A newer LLVM's attributes are nearly always hints.
  const u64 number = record.take();
  const auto kind = static_cast<AttributeKind>(number < static_cast<u64>(AttributeKind::count) ? number : 0);
  switch (form) {
    case Form::flag:
    case Form::untyped: return set.add(kind);
    case Form::number: return set.add(kind, record.take());
    case Form::typed: return set.add(kind, 0, types[record.take()]);
    case Form::range: return read_range(record, set.param);
    case Form::range_list:
      for (u64 count = record.take(), bits = record.take(); count > 0; --count) skip_range(record, bits);
      return;
    default: fail("an attribute has an unknown form");
  }
}

std::unordered_map<u64, Group> read_groups(Bitstream stream, const TypeList& types, Arena& arena) {
  std::unordered_map<u64, Group> groups;
  while (stream.next_record()) {
    Record& record = stream.record();
    Group& group = groups[record.take()];
    group.place = record.take();
    group.attributes.param.index = group.place - 1;
    while (!record.empty()) read_attribute(record, types, group.attributes, arena);
  }
  return groups;
}

AttributeList read_list(Record& record, const std::unordered_map<u64, Group>& groups, Arena& arena) {
  AttributeList list;
  ParamAttributes* params = arena.allocate<ParamAttributes>(record.size());
  size_t count = 0;
  for (const u64 number : record.take_rest()) {
    const auto found = groups.find(number);
    if (found == groups.end()) fail("there is no attribute group number ", number);
    const auto& [place, attributes] = found->second;
    if (place == function_place) {
      list.function = attributes.function;
    } else if (place == result_place) {
      list.result = attributes.param;
    } else if (!attributes.param.empty()) {
      params[count++] = attributes.param;
    }
  }
  list.params = {params, count};
  return list;
}

}  // namespace

Span<const AttributeList> read_attribute_lists(const Input& input, const Block& groups, const Block& lists,
                                               const TypeList& types, Arena& arena) {
  std::vector<AttributeList> result(1);
  if (groups && lists) {
    const auto groups_by_number = read_groups(Bitstream(input, groups, arena), types, arena);
    for (Bitstream stream(input, lists, arena); stream.next_record();)
      result.push_back(read_list(stream.record(), groups_by_number, arena));
  }
  return arena.copy(Span(result));
}

}  // namespace lathe::read::bitcode
