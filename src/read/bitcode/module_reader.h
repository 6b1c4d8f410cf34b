// Reads a bitcode module, but for its bodies, of which it notes only where they are.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "read/bitcode/constant_block.h"
#include "read/bitcode/node_index.h"
#include "read/module_builder.h"

namespace lathe::read::bitcode {

bool is_bitcode(std::string_view bytes);

// What bodies refer to. It does not change once the module has been read.
struct ModuleTables {
  // A block that a module's constant names.
  struct Label {
    ir::GlobalId function;
    u32 block;
    ir::GlobalId global;
  };

  explicit ModuleTables(ir::Module& module) : builder(module) {}

  const AttributeList& attributes(u64 number) const {
    if (number >= attribute_lists.size()) fail("there is no attribute list number ", number);
    return attribute_lists[number];
  }
  Span<const Label> labels_of(ir::GlobalId function) const;

  ModuleBuilder builder;  // Its constants are the module's values: the globals, and then the rest.
  Input input;
  TypeList types;
  Span<const AttributeList> attribute_lists;
  std::optional<NodeIndex> nodes;
  std::vector<std::string_view> bundle_tags;
  std::vector<Label> labels;     // Sorted by function.
  std::vector<Block> bodies;     // By GlobalId.
  std::vector<u32> first_nodes;  // Likewise, with debug information: the id of the body's first own node.
  // By node, a cache for all threads: an AliasClass's bits plus one, or 0.
  std::unique_ptr<std::atomic<u16>[]> alias_classes;
};

class ModuleReader final : public Reader, private BlockAddressSource {
 public:
  ModuleReader(std::string_view bytes, const LayoutSource& layouts, ir::Module& module);

  void read_body(ir::Function& function, u32 level) const override;
  u64 body_size(ir::GlobalId function) const override;
  std::optional<u64> flag(std::string_view name) const override { return tables_.builder.flag(name); }

 private:
  // A constant that a global names before it has been read.
  struct Operand {
    ir::GlobalId global;
    ConstantId constant;
  };

  Bitstream open(const Block& block) { return {tables_.input, block, tables_.builder.arena}; }
  void explain_version(Error& error) const;
  Block find_module(std::string_view bytes);
  void read_module(const Block& block);
  void read_block(const Block& block);
  void read_record(Record& record);
  void read_types_once();
  void read_module_flags();
  void finish();

  std::string_view take_name(Record& record) const;
  std::string_view section(u64 number) const;
  ir::ComdatId comdat(u64 number) const;
  ir::GlobalId add_global(std::string_view name, ir::GlobalKind kind, u64 address_space);
  void read_comdat(Record& record);
  void read_variable(Record& record);
  void read_function(Record& record);
  void read_alias(Record& record, ir::GlobalKind kind);
  Constant block_address(Type type, ir::GlobalId function, u64 block) override;

  ModuleTables tables_;
  ir::Module& module_;
  const LayoutSource& layouts_;
  std::string_view producer_;
  std::string_view string_table_;
  std::string_view layout_;
  Block type_block_;
  Block group_block_;
  Block list_block_;
  Block constant_block_;
  Block metadata_block_;
  std::vector<Block> body_blocks_;
  std::vector<std::string_view> sections_;
  std::vector<Operand> operands_;
};

}  // namespace lathe::read::bitcode
