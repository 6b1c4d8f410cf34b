// A target's instruction table, as read from its .def files. docs/instruction-tables.md describes the language.
#pragma once

#include <map>

#include "text.h"

namespace lathe::generator {

struct OperandType {
  enum class Kind { reg, immediate, address };

  std::string name;
  Kind kind;
  u32 size;  // In bytes; for an address, of what it points to.
  // One for each machine operand that it takes: a register class, or empty where there is no register.
  std::vector<std::string> classes;
};

struct RowOperand {
  std::string name;  // May be empty.
  OperandType type;
  std::vector<std::string> roles;  // Enumerators of machine::Operand::Role.
  std::string fixed_register;      // May be empty.
  u32 index = 0;                   // Of its first machine operand.

  bool has(std::string_view role) const;
  bool is_def() const { return has("def"); }
  bool is_register() const { return type.kind == OperandType::Kind::reg; }
};

struct Row {
  Line source;
  std::string name;
  std::string syntax;
  std::vector<RowOperand> operands;     // Definitions first.
  std::vector<std::string> properties;  // Enumerators of machine::InstInfo::Property.
  std::vector<std::string> clobbers;
  std::vector<std::string> features;
  std::vector<std::string> bits;

  bool has(std::string_view property) const;
  const RowOperand* find_operand(std::string_view operand_name) const;
};

// Relates rows by their names. In a pattern each `*` matches any text, and stands for it in the replacement.
struct RowMap {
  std::string name;
  std::string pattern;
  std::string replacement;
  std::string role;  // If not empty: the map covers exactly the rows that have an operand in this role.
};

struct Table {
  static Table read(const std::vector<std::string>& paths);

  const Row* find(const std::string& name) const;  // Null if there is none.
  const Row* apply(const RowMap& map, const Row& row) const;

  std::vector<OperandType> types;
  std::vector<Row> rows;
  std::vector<RowMap> maps;
  std::map<std::string, size_t> row_indices;
};

// Writes opcodes.h, instructions.cpp and formats.cpp for the target of that name.
void write_table(const Table& table, const std::string& target, const std::string& directory);

}  // namespace lathe::generator
