// The listings of machine code: as the machine IR's dump, and as assembly.

#include <unordered_map>

#include "emit/file_format.h"
#include "explain/listings.h"
#include "machine/dump.h"
#include "machine/write.h"
#include "support/error.h"

namespace lathe::explain {
namespace {

void start_block(const machine::Function& function, ir::BlockId block, Stage& stage) {
  stage.blocks.push_back({concat('b', block.index), static_cast<u32>(stage.lines.size())});
  for (const machine::Edge& edge : function.edges(block))
    stage.blocks.back().successors.push_back(concat('b', edge.target.index));
}

// The dump sets its comments in a column, for which the page has no room.
std::string squeezed(std::string_view line) {
  const size_t comment = line.find("; ");
  if (comment == line.npos) return std::string(line);
  return concat(line.substr(0, line.find_last_not_of(' ', comment - 1) + 1), "  ", line.substr(comment));
}

// The slots, constants, tables and recipes.
void list_preamble(const machine::Function& function, Stage& stage) {
  const std::string whole = machine::dump(function);
  const size_t start =
      whole.find(function.source.global().name, whole.find('@')) + function.source.global().name.size();
  const std::string_view after_name = std::string_view(whole).substr(whole.find('\n', start) + 1);
  for (const std::string_view line : lines_of(after_name)) {
    if (!line.starts_with(' ')) break;
    stage.lines.push_back({std::string(line.substr(2))});
  }
}

bool is_label(std::string_view line) { return line.ends_with(':') && !line.starts_with('\t'); }

bool mentions(std::string_view text, std::string_view label) {
  for (size_t at = 0; (at = text.find(label, at)) != text.npos;) {
    at += label.size();
    if (text[at] != ':' && (text[at] < '0' || text[at] > '9')) return true;
  }
  return false;
}

}  // namespace

Stage list(const machine::Function& function, const Lineage& lineage) {
  Stage stage{Stage::Kind::machine};
  for (u32 i = 0; i < lineage.registers().size(); ++i) stage.names[concat('%', i)] = lineage.registers()[i];
  list_preamble(function, stage);
  for (const ir::BlockId block : function.order) {
    start_block(function, block, stage);
    const std::string text = machine::dump(function, block);
    const std::vector<std::string_view> lines = lines_of(text);
    stage.lines.push_back({squeezed(lines.front())});
    for (const machine::Inst& inst : function.code(block))
      if (inst.opcode != machine::generic::nop)
        stage.lines.push_back({"  " + machine::dump(function, inst), Lineage::of(function.source, inst.location)});
    if (!function.edges(block).empty()) stage.lines.push_back({std::string(lines.back())});
  }
  return stage;
}

// Written as if for a debugger, the code has a label wherever the location changes, which here is at each instruction.
Stage list_assembly(const machine::Function& function, const emit::Format& format) {
  const ir::Function& source = function.source;
  emit::Fragment fragment;
  source.tables().subprogram = ir::MetadataId(0);
  const machine::CodeMap map = machine::write_function(function, format, function.arena(), fragment);
  source.tables().subprogram = {};
  const std::string_view text(reinterpret_cast<const char*>(fragment.code.bytes.data()), fragment.code.bytes.size());

  const auto label = [&](emit::SymbolKind kind, u32 index) {
    std::string name;
    format.machine.file_format->append_operand(name, format, source, {kind, index}, 0);
    return name + ':';
  };
  std::unordered_map<std::string, Node> marks;
  for (emit::Position mark = 0; mark <= fragment.end; ++mark) marks[label(emit::SymbolKind::position, mark)] = {};
  for (const emit::Row& row : map.rows)
    marks[label(emit::SymbolKind::position, row.position)] = Lineage::of(source, row.location);
  std::unordered_map<std::string, ir::BlockId> blocks;
  for (const ir::BlockId block : Span(function.order).subspan(1))
    blocks[label(emit::SymbolKind::block, block.index)] = block;

  std::string operands;  // The lines that might refer to a mark.
  const std::string any_mark = label(emit::SymbolKind::position, 0);
  for (const std::string_view line : lines_of(text))
    if (!is_label(line) && line.find(any_mark.substr(0, any_mark.size() - 2)) != line.npos)
      append(operands, line, '\n');

  Stage stage{Stage::Kind::assembly};
  start_block(function, function.entry(), stage);
  stage.lines.push_back({concat(source.global().name, ':')});
  Node node;
  for (const std::string_view line : lines_of(text)) {
    if (line.starts_with("\t.cfi_")) continue;
    if (const auto mark = marks.find(std::string(line)); mark != marks.end()) {
      if (mark->second) node = mark->second;
      if (!mentions(operands, line.substr(0, line.size() - 1))) continue;
    }
    if (const auto block = blocks.find(std::string(line)); block != blocks.end()) {
      start_block(function, block->second, stage);
      node = {};
    }
    const bool is_instruction = !is_label(line) && !line.starts_with("\t.");
    stage.lines.push_back({std::string(line), is_instruction ? node : Node()});
  }
  return stage;
}

}  // namespace lathe::explain
