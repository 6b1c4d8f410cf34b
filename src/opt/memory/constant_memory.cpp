// An initialiser is sorted runs of bytes and of addresses, with zeros between. A load gets an address only if it
// covers exactly that, and otherwise must touch none.

#include "opt/memory/constant_memory.h"

#include <algorithm>

namespace lathe::opt {
namespace {

using namespace ir;
using Address = Initializer::Address;
using Bytes = Initializer::Bytes;

constexpr u32 max_scalar_size = 16;

bool is_known(const Module& module, const Global& variable, i64 offset, u64 size) {
  return variable.kind == GlobalKind::variable && variable.is_constant && !variable.has_unseen_uses &&
         module.is_definitive(variable) && offset >= 0 && size <= variable.size &&
         static_cast<u64>(offset) <= variable.size - size;
}

// These two give the first run that ends after `offset`, or the end.
const Address* address_from(const Initializer& contents, u64 offset) {
  return std::partition_point(contents.addresses.begin(), contents.addresses.end(),
                              [&](const Address& run) { return run.offset + run.size <= offset; });
}
const Bytes* bytes_from(const Initializer& contents, u64 offset) {
  return std::partition_point(contents.bytes.begin(), contents.bytes.end(),
                              [&](const Bytes& run) { return run.offset + run.data.size() <= offset; });
}

const Address* address_within(const Initializer& contents, u64 offset, u64 size) {
  const Address* address = address_from(contents, offset);
  return address != contents.addresses.end() && address->offset < offset + size ? address : nullptr;
}

Value load_address(Builder& build, Type type, const Address& address, u64 offset) {
  const Function& function = build.function();
  const Global& symbol = function.module()[address.symbol];
  const bool is_whole = address.offset == offset && address.size == type.store_size() && !address.minus;
  const bool suits_type = type == function.pointer_type() || type == function.size_type();
  if (!is_whole || !suits_type || symbol.tls != TlsModel::none) return {};
  return build.global_address(type, address.symbol, address.addend);
}

Value load_number(Builder& build, Type type, const Initializer& contents, u64 offset) {
  const bool is_big_endian = build.function().module().types.layout.is_big_endian();
  const u32 size = type.store_size();
  u64 words[max_scalar_size / 8] = {};
  for (const Bytes* run = bytes_from(contents, offset); run != contents.bytes.end() && run->offset < offset + size;
       ++run) {
    const u64 end = std::min(offset + size, run->offset + run->data.size());
    for (u64 at = std::max(offset, run->offset); at < end; ++at) {
      const u64 place = is_big_endian ? offset + size - 1 - at : at - offset;
      words[place / 8] |= u64{run->data[at - run->offset]} << place % 8 * 8;
    }
  }
  return build.wide_constant(type, words);
}

}  // namespace

Value load_constant(Builder& build, Type type, GlobalId variable, i64 offset) {
  const Module& module = build.function().module();
  const Type lane = type.element();
  // A ppc_fp128 is two doubles, and not one number in the target's byte order.
  if (type.is_aggregate() || lane == types::double_double || lane.store_size() > max_scalar_size) return {};
  if (!is_known(module, module[variable], offset, type.store_size())) return {};
  const Initializer& contents = module[variable].initializer;
  if (const Address* address = address_within(contents, offset, type.store_size()))
    return load_address(build, type, *address, offset);
  if (!type.is_vector()) return load_number(build, type, contents, offset);
  if (lane.bits() % 8 != 0) return {};
  Vec<Value> lanes(build.function().arena());
  for (u64 index = 0; index < type.lanes(); ++index)
    lanes.push_back(load_number(build, lane, contents, offset + index * lane.store_size()));
  return build.build_vector(type, lanes);
}

std::optional<std::string_view> constant_string(const Module& module, GlobalId variable, i64 offset) {
  if (!is_known(module, module[variable], offset, 1)) return std::nullopt;
  const Initializer& contents = module[variable].initializer;
  const u64 start = offset;
  const Bytes* run = bytes_from(contents, start);
  std::string_view text;
  if (run != contents.bytes.end() && run->offset <= start) {
    text =
        std::string_view(reinterpret_cast<const char*>(run->data.data()), run->data.size()).substr(start - run->offset);
    const size_t zero = text.find('\0');
    // What follows the run is a zero only if no other run starts there.
    if (zero == std::string_view::npos && ++run != contents.bytes.end() && run->offset == start + text.size())
      return std::nullopt;
    text = text.substr(0, zero);
  }
  if (start + text.size() == module[variable].size || address_within(contents, start, text.size() + 1))
    return std::nullopt;
  return text;
}

}  // namespace lathe::opt
