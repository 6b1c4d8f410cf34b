// The listings that are LLVM IR: the input's own text, and what the printer makes of each later stage.

#include <algorithm>
#include <cctype>
#include <unordered_map>

#include "explain/listings.h"
#include "ir/printer.h"
#include "support/error.h"

namespace lathe::explain {
namespace {

constexpr std::string_view spaces = " \t\r\n";

bool is_in_name(char letter) {
  return std::isalnum(static_cast<u8>(letter)) || std::string_view("-$._").find(letter) != std::string_view::npos;
}

// The string, or the name with its % or @, that the text starts with. Otherwise its first character.
std::string_view first_token(std::string_view text) {
  size_t end = text[0] == '%' || text[0] == '@';
  if (end < text.size() && text[end] == '"') return text.substr(0, std::min(text.find('"', end + 1), text.size()) + 1);
  while (end < text.size() && is_in_name(text[end])) ++end;
  return text.substr(0, std::max<size_t>(end, 1));
}

// A parameter's name is the last token before its comma.
void name_parameters(std::string_view header, const std::vector<Node>& arguments, Stage& stage) {
  u32 depth = 0, index = 0;
  bool is_past_name = false;
  std::string_view last;
  for (std::string_view token; !header.empty() && index < arguments.size(); header.remove_prefix(token.size())) {
    token = first_token(header);
    is_past_name |= token[0] == '@';
    if (!is_past_name || spaces.find(token[0]) != spaces.npos) continue;
    if (depth == 1 && (token == "," || token == ")")) {
      if (last.starts_with('%')) stage.names[std::string(last)] = arguments[index];
      ++index;
    }
    depth += token == "(" || token == "{" || token == "<" || token == "[";
    depth -= token == ")" || token == "}" || token == ">" || token == "]";
    last = token;
  }
}

size_t start_of_definition(std::string_view input, size_t first_statement) {
  size_t line_end = first_statement;
  while (true) {
    const size_t line_start = line_end == 0 ? 0 : input.rfind('\n', line_end - 1) + 1;
    const size_t word = input.find_first_not_of(spaces, line_start);
    if (input.substr(word).starts_with("define ") || line_start == 0) return word;
    line_end = line_start - 1;
  }
}

// The reader's blocks have lost their names, so the input's graph is taken from its text.
void add_to_graph(std::string_view line, bool is_statement, Stage& stage) {
  const u32 number = stage.lines.size();
  const std::string_view first = first_token(line);
  if (line.substr(first.size()).starts_with(':')) stage.blocks.push_back({std::string(first), number});
  if (!is_statement) return;
  if (stage.blocks.empty()) stage.blocks.push_back({"(entry)", number});
  bool is_label = false;
  for (std::string_view token; !line.empty() && line[0] != ';'; line.remove_prefix(token.size())) {
    token = first_token(line);
    if (is_label && token[0] == '%') stage.blocks.back().successors.emplace_back(token.substr(1));
    is_label = token == "label" || (is_label && token == " ");
  }
}

// As in %v12, %slot3 and b4.
bool is_numbered(std::string_view token) {
  const size_t digit = token.find_first_of("0123456789");
  const std::string_view prefix = token.substr(0, digit);
  return digit != token.npos &&
         (prefix == "%v" || prefix == "%t" || prefix == "%slot" || prefix == "%b" || prefix == "b");
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (size_t start = 0; start < text.size(); start += lines.back().size() + 1)
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

Stage list_input(std::string_view input, const Lineage& lineage) {
  Stage stage{Stage::Kind::input};
  const std::vector<Statement>& statements = lineage.statements();
  const size_t body = statements.front().text.data() - input.data();
  const size_t start = start_of_definition(input, body);
  // A statement's text runs up to the next token, and the last one's is the closing brace.
  const size_t end = statements.back().text.data() + statements.back().text.size() - input.data();
  name_parameters(input.substr(start, body - start), lineage.arguments(), stage);
  for (const Statement& statement : statements)
    if (statement.text.starts_with('%')) stage.names[std::string(first_token(statement.text))] = statement.node;

  auto next = statements.begin();
  for (std::string_view line : lines_of(input.substr(start, end - start + (input.substr(end, 1) == "}")))) {
    const size_t indent = line.find_first_not_of(spaces);
    if (indent == line.npos || line.substr(indent).starts_with("#dbg_")) continue;
    line = line.substr(0, line.find_last_not_of(spaces) + 1);
    while (next != statements.end() && next->text.data() + next->text.size() <= &line[indent]) ++next;
    const bool is_statement = next != statements.end() && next->text.data() <= &line.back() && line[indent] != ';';
    add_to_graph(line.substr(indent), is_statement, stage);
    stage.lines.push_back({std::string(line), is_statement ? next->node : Node()});
  }
  return stage;
}

Stage list(const ir::Function& function, const Lineage& lineage) {
  Stage stage{Stage::Kind::ir};
  for (u32 i = 0; i < lineage.arguments().size(); ++i) stage.names[concat("%a", i)] = lineage.arguments()[i];
  const std::string text = ir::print_function(function, true).text;
  Node node;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with("; ")) {
      node = lineage.of(function, ir::Value(std::stoul(std::string(line.substr(2)))));
      continue;
    }
    if (!line.starts_with(' ')) node = {};
    if (line.starts_with("  %slot")) {
      const size_t slot = std::stoul(std::string(line.substr(std::string_view("  %slot").size())));
      node = slot < lineage.slots().size() ? lineage.slots()[slot] : Node();
    }
    if (line.starts_with("  %") && node) stage.names[std::string(first_token(line.substr(2)))] = node;
    if (stage.blocks.size() < function.order.size()) {
      const ir::BlockId block = function.order[stage.blocks.size()];
      if (line == concat('b', block.index, ':')) {
        stage.blocks.push_back({concat('b', block.index), static_cast<u32>(stage.lines.size())});
        for (const ir::Edge& edge : function.edges(block))
          stage.blocks.back().successors.push_back(concat('b', edge.target.index));
      }
    }
    stage.lines.push_back({std::string(line), node});
  }
  return stage;
}

std::string essence(const Stage& stage) {
  std::unordered_map<std::string_view, size_t> numbers;
  std::string text;
  for (const Line& line : stage.lines) {
    std::string_view token;
    for (std::string_view rest = line.text; !rest.empty(); rest.remove_prefix(token.size())) {
      token = first_token(rest);
      if (!is_numbered(token)) {
        text += token;
        continue;
      }
      append(text, '#', numbers.try_emplace(token.substr(token[0] == '%'), numbers.size()).first->second);
    }
    text += '\n';
  }
  return text;
}

}  // namespace lathe::explain
