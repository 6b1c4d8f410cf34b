#include "read/source_types.h"

namespace lathe::read {
namespace {

std::string spell_plain(Type type) {
  if (type == label_type) return "label";
  if (type == metadata_type) return "metadata";
  if (type == token_type) return "token";
  if (type == function_type) return "a function type";
  return type.is_aggregate() ? "an aggregate" : to_string(type);
}

void append_type(std::string& out, const ir::TypeTable& table, Type type) {
  constexpr size_t long_enough = 100;
  if (!type.is_aggregate()) return append(out, spell_plain(type));
  const ir::Aggregate& aggregate = table[type];
  append(out, aggregate.is_array ? concat('[', aggregate.count, " x ") : aggregate.is_packed ? "<{" : "{");
  for (size_t i = 0; i < aggregate.members.size(); ++i) {
    if (i != 0) out += ", ";
    if (out.size() > long_enough) {
      out += "...";
      break;
    }
    append_type(out, table, aggregate.members[i]);
  }
  out += aggregate.is_array ? "]" : aggregate.is_packed ? "}>" : "}";
}

}  // namespace

std::string spell(const ir::TypeTable& table, Type type) {
  std::string text;
  append_type(text, table, type);
  return text;
}

void fail_not_value_type(Type type) {
  if (type == token_type) unsupported("values of type token");
  fail("expected the type of a value, not ", spell_plain(type));
}

Type integer_type(u64 bits) {
  if (bits == 0) fail("an integer type needs at least one bit");
  if (bits > Type::max_integer_bits) unsupported("integers of more than ", Type::max_integer_bits, " bits");
  return Type::integer(bits);
}

Type pointer_type(const ir::TypeTable& table, u64 address_space) {
  if (address_space > Type::max_address_space) unsupported("address space ", address_space);
  return table.layout.pointer_type(address_space);
}

Type vector_type(Type lane, u64 lanes) {
  if (!lane.is_integer() && !lane.is_pointer() && !lane.is_float()) fail("a vector cannot hold ", spell_plain(lane));
  if (lanes == 0) fail("a vector needs at least one lane");
  if (lanes > Type::max_lanes) unsupported("vectors of more than ", Type::max_lanes, " lanes");
  if (lane.bits() > Type::max_lane_bits || lane.address_space() != 0) unsupported("vectors of ", lane);
  return Type::vector(lane, lanes);
}

}  // namespace lathe::read
