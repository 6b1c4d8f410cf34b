// Parses an instruction table. Register, class, property and feature names pass through to the generated C++, whose
// compiler checks them.

#include "table.h"

#include <algorithm>
#include <optional>

#include "expand.h"

namespace lathe::generator {
namespace {

bool contains(const std::vector<std::string>& list, std::string_view word) {
  return std::find(list.begin(), list.end(), word) != list.end();
}

// `register NAME SIZE CLASS`, `immediate NAME SIZE` or `address NAME SIZE CLASS-OR-DASH...`
OperandType parse_type(const Line& line, OperandType::Kind kind, const std::vector<std::string>& parts) {
  if (parts.size() < 3) line.fail("expected a name and a size");
  OperandType type{parts[1], kind, static_cast<u32>(std::atoi(parts[2].c_str())), {parts.begin() + 3, parts.end()}};
  std::replace(type.classes.begin(), type.classes.end(), std::string("-"), std::string());
  if (type.classes.empty()) type.classes.emplace_back();
  return type;
}

// `name:qualifier.qualifier`, where a qualifier is a role, a type, `load`, `store` or a fixed register.
void parse_operand(const Table& table, const std::string& text, Row& row) {
  RowOperand operand;
  const size_t colon = text.find(':');
  if (colon != text.npos) operand.name = text.substr(0, colon);
  for (const std::string& word : split(text.substr(colon + 1), '.')) {
    const auto type = std::find_if(table.types.begin(), table.types.end(), [&](auto& t) { return t.name == word; });
    if (type != table.types.end()) {
      operand.type = *type;
    } else if (contains({"def", "tied", "early", "late", "memory"}, word)) {
      operand.roles.push_back(word);
    } else if (word == "load" || word == "store") {
      row.properties.push_back(word + "s");
    } else if (word != "use" && !word.empty()) {
      operand.roles.push_back("fixed");
      operand.fixed_register = word;
    }
  }
  if (operand.type.name.empty()) row.source.fail("operand '", text, "' of ", row.name, " has no type");
  if (!row.operands.empty()) {
    const RowOperand& previous = row.operands.back();
    if (operand.is_def() && !previous.is_def()) row.source.fail("the definitions of ", row.name, " must come first");
    operand.index = previous.index + previous.type.classes.size();
  }
  row.operands.push_back(operand);
}

void parse_property(const std::string& word, Row& row) {
  constexpr std::string_view clobbers = "clobbers(";
  if (word.starts_with('+'))
    row.features.push_back(word.substr(1));
  else if (word.starts_with(clobbers))
    for (const auto& name : split(word.substr(clobbers.size(), word.size() - clobbers.size() - 1), ','))
      row.clobbers.push_back(name);
  else
    row.properties.push_back(word);
}

// A family's forms share their properties, but only two registers can be exchanged.
void drop_false_commutativity(Row& row) {
  const auto use = std::find_if(row.operands.begin(), row.operands.end(), [](auto& o) { return !o.is_def(); });
  if (row.operands.end() - use < 2 || !use[0].is_register() || !use[1].is_register())
    std::erase(row.properties, "commutative");
}

// A pattern in brackets is one word, whatever spaces it has.
std::vector<std::string> bit_words(std::string_view text) {
  std::vector<std::string> joined;
  for (const std::string& word : words(text)) {
    const bool is_open = !joined.empty() && joined.back().find('[') != text.npos && !joined.back().ends_with(']');
    is_open ? void(joined.back() += word) : joined.push_back(word);
  }
  return joined;
}

// `also NAME bits`
void add_bits(Table& table, const Line& line) {
  const std::vector<std::string> parts = bit_words(line.text);
  if (parts.size() < 3 || !table.find(parts[1])) line.fail("expected 'also', an earlier row's name, and bits");
  std::vector<std::string>& bits = table.rows[table.row_indices[parts[1]]].bits;
  bits.insert(bits.end(), parts.begin() + 2, parts.end());
}

// `NAME "syntax" operands | properties | bits`
Row parse_row(const Table& table, const Line& line) {
  std::vector<std::string> sections = split(line.text, '|');
  const std::vector<std::string> head = words(sections[0]);
  if (sections.size() > 3 || head.size() < 2 || !head[1].starts_with('"'))
    line.fail("expected 'NAME \"syntax\" operands | properties | bits', not '", line.text, "'");
  sections.resize(3);

  Row row{
      .source = line, .name = head[0], .syntax = head[1].substr(1, head[1].size() - 2), .bits = bit_words(sections[2])};
  for (size_t i = 2; i < head.size(); ++i) parse_operand(table, head[i], row);
  for (const std::string& word : words(sections[1])) parse_property(word, row);
  drop_false_commutativity(row);

  int unmatched_ties = 0;
  for (const RowOperand& operand : row.operands)
    if (operand.has("tied")) unmatched_ties += operand.is_def() ? 1 : -1;
  if (unmatched_ties != 0) line.fail(row.name, " must tie as many uses as definitions");
  return row;
}

// An earlier star takes as much as it can.
std::optional<std::string> rewrite(std::string_view name, std::string_view pattern, std::string_view replacement) {
  const size_t star = pattern.find('*');
  if (star == pattern.npos) return name == pattern ? std::optional(std::string(replacement)) : std::nullopt;
  if (!name.starts_with(pattern.substr(0, star))) return std::nullopt;
  const size_t hole = replacement.find('*');
  for (size_t end = name.size() + 1; end-- > star;) {
    if (const auto rest = rewrite(name.substr(end), pattern.substr(star + 1), replacement.substr(hole + 1)))
      return concat(replacement.substr(0, hole), name.substr(star, end - star), *rest);
  }
  return std::nullopt;
}

}  // namespace

bool RowOperand::has(std::string_view role) const { return contains(roles, role); }
bool Row::has(std::string_view property) const { return contains(properties, property); }

const RowOperand* Row::find_operand(std::string_view operand_name) const {
  for (const RowOperand& operand : operands)
    if (operand.name == operand_name) return &operand;
  return nullptr;
}

const Row* Table::find(const std::string& name) const {
  const auto found = row_indices.find(name);
  return found == row_indices.end() ? nullptr : &rows[found->second];
}

const Row* Table::apply(const RowMap& map, const Row& row) const {
  const bool has_role = std::any_of(row.operands.begin(), row.operands.end(), [&](auto& o) { return o.has(map.role); });
  if (!map.role.empty() && !has_role) return nullptr;
  const Row* image = find(rewrite(row.name, map.pattern, map.replacement).value_or(""));
  if (has_role && !image) row.source.fail(row.name, " has no ", map.name);
  return image;
}

Table Table::read(const std::vector<std::string>& paths) {
  std::vector<Line> lines;
  for (const std::string& path : paths)
    for (Line& line : read_lines(path)) lines.push_back(std::move(line));

  Table table;
  for (const Line& line : expand(lines)) {
    std::vector<std::string> parts = words(line.text);
    if (parts[0] == "register") {
      table.types.push_back(parse_type(line, OperandType::Kind::reg, parts));
    } else if (parts[0] == "immediate") {
      table.types.push_back(parse_type(line, OperandType::Kind::immediate, parts));
    } else if (parts[0] == "address") {
      table.types.push_back(parse_type(line, OperandType::Kind::address, parts));
    } else if (parts[0] == "map") {
      parts.resize(5);
      table.maps.push_back({parts[1], parts[2], parts[3], parts[4]});
    } else if (parts[0] == "also") {
      add_bits(table, line);
    } else {
      if (const Row* other = table.find(parts[0])) line.fail(parts[0], " is already defined at ", other->source.place);
      table.row_indices[parts[0]] = table.rows.size();
      table.rows.push_back(parse_row(table, line));
    }
  }
  for (const Row& row : table.rows)
    if (row.bits.empty() != row.has("pseudo")) row.source.fail(row.name, " must either have bits or be 'pseudo'");
  return table;
}

}  // namespace lathe::generator
