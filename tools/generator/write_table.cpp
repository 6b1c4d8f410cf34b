// Writes an instruction table as C++.
//
// The generator gives no meaning to a row's bits. Each word becomes a call on the target's constexpr `Encoding`, so
// `0f af reg(d)` is `Encoding().byte(0x0f).byte(0xaf).reg(Field{0, ...})`, and the target packs them as suits it.
// A word with a pattern in brackets starts a `Form`, which takes the calls from there on.

#include <algorithm>
#include <cctype>

#include "table.h"

namespace lathe::generator {
namespace {

constexpr std::string_view banner = "// Generated from the target's .def files. Do not edit.\n";

// The enumerators of machine::generic, and their operands.
struct GenericRow {
  std::string_view name;
  std::string_view operands;
  std::string_view properties;
};
constexpr GenericRow generic_rows[] = {
    {"nop", "", "0"},
    {"entry", "", "InstInfo::variadic"},
    {"undef", "{vreg, Operand::def}", "0"},
    {"copy", "{vreg, Operand::def}, {vreg}", "0"},
    {"move", "{vreg, Operand::def}, {vreg}", "0"},
    {"spill", "{}, {vreg}", "InstInfo::stores"},
    {"reload", "{vreg, Operand::def}, {}", "InstInfo::loads"},
    {"unwind", "{}", "0"},
};

std::string prefixed(std::string_view prefix, std::vector<std::string> names, std::string_view separator) {
  for (std::string& name : names) name.insert(0, prefix);
  return join(names, separator);
}

std::string flags(std::string_view scope, const std::vector<std::string>& names) {
  return names.empty() ? "0" : prefixed(scope, names, " | ");
}

std::string open_source(const std::string& target, std::string_view header) {
  return concat(banner, "#include \"target/", target, "/", header, "\"\n\nnamespace lathe::", target, " {\n\n");
}

std::string opcodes_header(const Table& table, const std::string& target) {
  std::string out = concat(banner, "#pragma once\n\n#include \"machine/format.h\"\n#include \"target/", target,
                           "/registers.h\"\n\nnamespace lathe::", target, " {\n\nenum : machine::Opcode {\n");
  for (const Row& row : table.rows)
    append(out, "  ", row.name, &row == table.rows.data() ? " = machine::generic::first_target" : "", ",\n");
  out += "  opcode_count,\n};\n\nextern const machine::InstInfo instruction_table[opcode_count];\n\n";

  for (const RowMap& map : table.maps) {
    append(out, "// The opcode itself if it has no such form.\nextern const machine::Opcode ", map.name,
           "s[opcode_count];\ninline machine::Opcode ", map.name, "(machine::Opcode opcode) { return ", map.name,
           "s[opcode]; }\n\n");
  }

  out += "enum class OperandType : u8 {\n";
  for (const OperandType& type : table.types) append(out, "  ", type.name, ",\n");
  out += "};\n\ninline constexpr machine::OperandFormat operand_formats[] = {\n";
  constexpr std::string_view kinds[] = {"reg", "immediate", "address"};
  for (const OperandType& type : table.types)
    append(out, "    {machine::OperandFormat::", kinds[static_cast<int>(type.kind)], ", ", type.size, "},\n");
  return out + "};\n\n}\n";
}

std::string operand_list(const Row& row) {
  std::vector<std::string> entries;
  for (const RowOperand& operand : row.operands) {
    const std::string reg = operand.fixed_register.empty() ? "no_reg" : operand.fixed_register;
    for (const std::string& name : operand.type.classes)
      entries.push_back(
          name.empty() ? "{}" : concat("{vreg, ", flags("Operand::", operand.roles), ", ", reg, ", ", name, "}"));
  }
  return join(entries, ", ");
}

u32 memory_size(const Row& row) {
  for (const RowOperand& operand : row.operands)
    if (operand.has("memory")) return operand.type.size;
  return 0;
}

std::string instructions_source(const Table& table, const std::string& target) {
  std::string out = open_source(target, "opcodes.h");
  append(out, "using machine::InstInfo, machine::Operand, machine::no_reg;\n",
         "constexpr machine::OperandKind vreg = machine::OperandKind::vreg;\n",
         "static_assert(machine::generic::first_target == ", std::size(generic_rows), ");\n\n");

  std::map<std::string, std::string> arrays = {{"", "{}"}};  // Rows with equal operands share them.
  auto array_of = [&](const std::string& operands) {
    const auto [entry, is_new] = arrays.emplace(operands, concat("operands_", arrays.size()));
    if (is_new) append(out, "constexpr Operand ", entry->second, "[] = {", operands, "};\n");
    return entry->second;
  };
  std::string rows;
  for (const GenericRow& row : generic_rows)
    append(rows, "    {\"", row.name, "\", ", array_of(std::string(row.operands)), ", {}, ", row.properties, "},\n");
  for (const Row& row : table.rows) {
    append(rows, "    {{\"", row.name, "\", ", row.name.size(), "}, ", array_of(operand_list(row)), ", {",
           join(row.clobbers, ", "), "}, ", flags("InstInfo::", row.properties), ", ", memory_size(row), "},\n");
  }
  append(out, "\nconstinit const InstInfo instruction_table[] = {\n", rows, "};\n");

  for (const RowMap& map : table.maps) {
    append(out, "\nconst machine::Opcode ", map.name, "s[] = {\n");
    for (const GenericRow& row : generic_rows) append(out, "    machine::generic::", row.name, ",\n");
    for (const Row& row : table.rows) {
      const Row* image = table.apply(map, row);
      append(out, "    ", (image ? *image : row).name, ",\n");
    }
    out += "};\n";
  }
  return out + "\n}\n";
}

std::string field(const RowOperand& operand) {
  return concat("Field{", operand.index, ", OperandType::", operand.type.name, "}");
}

// A byte is two hexadecimal digits, to which more may be added: `80+1`.
bool is_byte(std::string_view word) {
  return word.size() >= 2 && std::isxdigit(word[0]) && std::isxdigit(word[1]) && (word.size() == 2 || word[2] == '+');
}

// The space keeps `0xfe+1` from reading as an exponent.
std::string byte_value(const std::string& word) { return concat("0x", word.substr(0, 2), ' ', word.substr(2)); }

// A form has no bytes, so there a number such as `16` is decimal.
std::string encoding_call(const Row& row, const std::string& word, bool is_in_form) {
  if (is_byte(word)) return concat(".byte(", byte_value(word), ")");
  if (const size_t equals = word.find('='); equals != word.npos)
    return concat('.', word.substr(0, equals), '(', word.substr(equals + 1), ')');
  const size_t open = word.find('(');
  if (open == word.npos) return concat('.', word, "()");
  std::vector<std::string> arguments = split(word.substr(open + 1, word.size() - open - 2), ',');
  for (std::string& argument : arguments) {
    if (const RowOperand* operand = row.find_operand(argument))
      argument = field(*operand);
    else if (!is_in_form && is_byte(argument))
      argument = byte_value(argument);
    else if (!std::isdigit(argument[0]) && argument[0] != '-')
      row.source.fail(row.name, " has no operand '", argument, "'");
  }
  return concat('.', word.substr(0, open), '(', join(arguments, ", "), ')');
}

// The mask of the places in a pattern that hold any of some characters.
u32 mask_of(std::string_view pattern, std::string_view characters) {
  u32 mask = 0;
  for (const char letter : pattern) mask = mask << 1 | (characters.find(letter) != characters.npos);
  return mask;
}

// `t16[1010dddD]` is `Form().t16(ones, fixed bits).place(field of d, mask of d, mask of D)`.
std::string form_start(const Row& row, std::string_view name, std::string_view pattern) {
  if (pattern.size() != 16 && pattern.size() != 32)
    row.source.fail(row.name, " has a pattern of ", pattern.size(), " bits");
  std::string chain = concat("Form().", name, '(', mask_of(pattern, "1"), "U, ", mask_of(pattern, "01"), "U)");
  u32 explained = mask_of(pattern, "01?");
  for (const RowOperand& operand : row.operands) {
    if (operand.name.size() != 1) continue;
    const u32 small = mask_of(pattern, operand.name);
    const u32 capital = mask_of(pattern, std::string(1, static_cast<char>(std::toupper(operand.name[0]))));
    if (small | capital) append(chain, ".place(", field(operand), ", ", small, "U, ", capital, "U)");
    explained |= small | capital;
  }
  if (explained != low_mask(pattern.size())) row.source.fail("a letter in '", pattern, "' is no operand of ", row.name);
  return chain;
}

// The row's Encoding. The array of its forms, the short ones first, is added to `out`.
std::string encoding(const Row& row, std::string& out) {
  std::string own = "Encoding()";
  std::string forms[2];
  std::string* chain = &own;
  for (const std::string& word : row.bits) {
    const size_t open = word.find('[');
    if (open == word.npos) {
      *chain += encoding_call(row, word, chain != &own);
      continue;
    }
    const std::string pattern = word.substr(open + 1, word.size() - open - 2);
    chain = &forms[pattern.size() > 16];
    append(*chain, chain->empty() ? "" : ",", "\n    ", form_start(row, word.substr(0, open), pattern));
  }
  if (chain == &own) return own;
  append(out, "constexpr Form forms_of_", row.name, "[] = {", forms[0], forms[0].empty() || forms[1].empty() ? "" : ",",
         forms[1], "};\n");
  return concat(own, ".with(forms_of_", row.name, ')');
}

// The text keeps a bare `$` for each operand, and the operands follow in that order.
std::string syntax(const Row& row) {
  std::string text;
  std::vector<std::string> fields;
  for (size_t at = 0; at < row.syntax.size();) {
    text += row.syntax[at++];
    if (text.back() != '$') continue;
    std::string name;
    while (std::isalnum(row.syntax[at])) name += row.syntax[at++];
    const RowOperand* operand = row.find_operand(name);
    if (!operand || name.empty()) row.source.fail(row.name, " has no operand '", name, "'");
    fields.push_back(field(*operand));
  }
  return concat("{\"", text, "\", {", join(fields, ", "), "}}");
}

std::string mnemonic(const Row& row) { return row.syntax.substr(0, row.syntax.find(' ')); }

std::string formats_source(const Table& table, const std::string& target) {
  std::string out = open_source(target, "encoding.h");
  auto write_array = [&](std::string_view declaration, auto entry) {
    append(out, "constinit const ", declaration, "[] = {\n");
    for (const GenericRow& row : generic_rows) append(out, "    {},  // ", row.name, "\n");
    for (const Row& row : table.rows) append(out, "    ", entry(row), ",  // ", row.name, "\n");
    out += "};\n\n";
  };
  std::vector<std::string> encodings;
  for (const Row& row : table.rows) encodings.push_back(encoding(row, out));
  write_array("Encoding encodings", [&](const Row& row) { return encodings[&row - table.rows.data()]; });
  write_array("Syntax syntaxes", syntax);
  write_array("Features required_features",
              [](const Row& row) { return concat('{', prefixed("Feature::", row.features, ", "), '}'); });

  std::vector<const Row*> sorted;
  for (const Row& row : table.rows)
    if (!row.bits.empty()) sorted.push_back(&row);
  std::sort(sorted.begin(), sorted.end(),
            [](auto* a, auto* b) { return std::pair(mnemonic(*a), a) < std::pair(mnemonic(*b), b); });
  out += "constexpr machine::Opcode sorted_opcodes[] = {\n";
  for (const Row* row : sorted) append(out, "    ", row->name, ",\n");
  return out + "};\nconstinit const Span<const machine::Opcode> opcodes_by_mnemonic = sorted_opcodes;\n\n}\n";
}

}  // namespace

void write_table(const Table& table, const std::string& target, const std::string& directory) {
  write_file(directory + "/opcodes.h", opcodes_header(table, target));
  write_file(directory + "/instructions.cpp", instructions_source(table, target));
  write_file(directory + "/formats.cpp", formats_source(table, target));
}

}  // namespace lathe::generator
