#include "api/draft.h"

#include <atomic>

namespace lathe::api {
namespace {

constexpr u32 reference_bits = 30;

// Where a pointer has 64 bits, no two drafts have the same mark, so a handle that has strayed is always caught.
uintptr_t next_mark() {
  static std::atomic<uintptr_t> drafts = 0;
  return (drafts.fetch_add(1, std::memory_order_relaxed) << 1 | 1) << reference_bits;
}

}  // namespace

Draft::Draft() : mark_(next_mark()) {
  // Room for a small function, as that is where growing would count.
  types.reserve(8);
  scalar_types_.reserve(8);
  constants.reserve(16);
  blocks.reserve(8);
  instructions.reserve(32);
  lists.reserve(128);
}

void Draft::check_size(size_t size) {
  if (!fits_unsigned(size, reference_bits - 2)) unsupported("more than 2^28 things of one kind, in a built module");
}

template <typename Handle>
Handle* Draft::encode(Table table, size_t index) const {
  check_size(index);
  return reinterpret_cast<Handle*>(mark_ | refer(table, index));
}

size_t Draft::size_of(Table table) const {
  const size_t sizes[] = {types.size(), constants.size(), instructions.size(), blocks.size()};
  return sizes[static_cast<u8>(table)];
}

Draft::Reference Draft::decode(const void* handle, Table table, std::string_view what) const {
  if (!handle) fail("a ", what, " is null");
  const uintptr_t reference = reinterpret_cast<uintptr_t>(handle) ^ mark_;
  if (reference >> reference_bits || static_cast<Table>(reference & 3) != table || reference >> 2 >= size_of(table))
    fail("a handle is not a ", what, " of this module");
  return reference;
}

Draft::Index Draft::value_type(const lathe_type* handle) const {
  const Index index = any_type(handle);
  if (types[index].kind == Type::nothing) fail("expected the type of a value, not void");
  if (types[index].kind == Type::function) fail("expected the type of a value, not that of a function");
  return index;
}

Draft::Index Draft::function_type(const lathe_type* handle) const {
  const Index index = any_type(handle);
  if (types[index].kind != Type::function) fail("expected the type of a function");
  return index;
}

Draft::Reference Draft::value(const lathe_value* handle) const {
  const bool is_fixed = is_constant(reinterpret_cast<uintptr_t>(handle));
  return decode(handle, is_fixed ? Table::constants : Table::instructions, "value");
}

Draft::Index Draft::constant(const lathe_value* handle) const {
  const Reference reference = value(handle);
  if (!is_constant(reference)) fail("expected a constant");
  return index_of(reference);
}

Draft::Index Draft::global(const lathe_value* handle, bool is_function) const {
  const Reference reference = value(handle);
  const Constant* found = is_constant(reference) ? &constants[index_of(reference)] : nullptr;
  if (!found || found->kind != Constant::global || globals[found->bits].is_function != is_function)
    fail("expected a ", is_function ? "function" : "variable");
  return found->bits;
}

Draft::Index Draft::instruction(const lathe_value* handle, Kind kind) const {
  const Reference reference = value(handle);
  if (is_constant(reference) || instructions[index_of(reference)].kind != kind)
    fail("expected a ", kind == Kind::phi ? "phi" : "function or a call");
  return index_of(reference);
}

Draft::Index Draft::current_function() const {
  if (current_block == none) fail("there is no block to build in: see lathe_build_at");
  return blocks[current_block].function;
}

Draft::Reference Draft::operand(const lathe_value* handle, Index function) const {
  const Reference reference = value(handle);
  if (is_constant(reference)) return reference;
  const Instruction& source = instructions[index_of(reference)];
  if (source.function != (function == none ? current_function() : function))
    fail("a value belongs to another function, '", globals[source.function].name, "'");
  if (source.kind == Kind::call && types[lists[types[source.type].members.start]].kind == Type::nothing)
    fail("a call that returns void has no value");
  return reference;
}

Draft::Index Draft::target(const lathe_block* handle, Index function) const {
  const Index index = block(handle);
  if (blocks[index].function != (function == none ? current_function() : function))
    fail("a block belongs to another function, '", globals[blocks[index].function].name, "'");
  return index;
}

// Front ends ask for the same few scalars over and over.
lathe_type* Draft::add(const Type& type) {
  constexpr size_t most_remembered = 32;
  const bool is_scalar = type.kind <= Type::pointer;
  for (const Index known : scalar_types_)
    if (types[known].kind == type.kind && types[known].count == type.count)
      return encode<lathe_type>(Table::types, known);
  types.push_back(type);
  if (is_scalar && scalar_types_.size() < most_remembered) scalar_types_.push_back(types.size() - 1);
  return encode<lathe_type>(Table::types, types.size() - 1);
}

lathe_value* Draft::add(const Constant& constant) {
  constants.push_back(constant);
  return encode<lathe_value>(Table::constants, constants.size() - 1);
}

lathe_block* Draft::add_block(Index function) {
  std::vector<Index>& own = globals[function].blocks;
  blocks.push_back({function, static_cast<u32>(own.size())});
  own.push_back(blocks.size() - 1);
  return encode<lathe_block>(Table::blocks, own.back());
}

lathe_value* Draft::add_outside_blocks(Instruction instruction, Index function) {
  instruction.function = function;
  instruction.number = globals[function].instruction_count++;
  instructions.push_back(instruction);
  return encode<lathe_value>(Table::instructions, instructions.size() - 1);
}

lathe_value* Draft::append(Instruction instruction) {
  const Index function = current_function();
  Block& block = blocks[current_block];
  if (block.last != none && instructions[block.last].ends_block()) fail("the block has already ended");
  lathe_value* handle = add_outside_blocks(instruction, function);
  const Index index = instructions.size() - 1;
  (block.last == none ? block.first : instructions[block.last].next) = index;
  block.last = index;
  return handle;
}

Slice Draft::list(std::initializer_list<u32> items) {
  check_size(lists.size());
  const Slice added{static_cast<u32>(lists.size()), static_cast<u32>(items.size())};
  lists.insert(lists.end(), items);
  return added;
}

}  // namespace lathe::api
