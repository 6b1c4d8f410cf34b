// Draws functions for Graphviz. Nodes are named by numbers, so the file's own text is only ever in a quoted label.

#include <algorithm>
#include <map>

#include "lift/image/hexadecimal.h"
#include "lift/listing/listing.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

// Within a label, a backslash starts an escape and an ampersand an entity.
std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
    if (letter == '&') result += "amp;";
  }
  return result;
}

class Drawing {
 public:
  Drawing(const Image& image, const CodeMap& map, FunctionId function, std::string& out)
      : image_(image), map_(map), function_(function), out_(out) {}

  void draw() {
    const Function& function = map_[function_];
    append(out_, "  subgraph cluster_", function_.index, " {\n    label=\"", escaped(printable(function.name)),
           "\";\n");
    for (const BlockId id : function.blocks) draw_block(id);
    for (const BlockId id : function.blocks) draw_edges(id);
    for (const auto& [address, name] : exits_)
      append(out_, "    ", exit_node(address), " [shape=oval, label=\"", escaped(name), "\"];\n");
    out_ += "  }\n";
  }

 private:
  std::string exit_node(CodeAddress address) const {
    return concat("exit_", function_.index, '_', Hexadecimal{address});
  }

  void draw_block(BlockId id) {
    append(out_, "    block_", id.index, " [label=\"");
    for_each_instruction(image_, map_[id], [&](const arm::Decoded& inst) {
      append(out_, Hexadecimal{inst.address}, "  ", escaped(annotated(image_, map_, map_[id], inst)), "\\l");
    });
    out_ += id == map_[function_].blocks[0] ? "\", penwidth=2];\n" : "\"];\n";
  }

  void draw_edge(BlockId source, const Edge& edge, std::string_view attributes) {
    if (!edge.block)
      exits_[edge.address] =
          edge.function ? printable(map_[edge.function].name) : concat("0x", Hexadecimal{edge.address});
    append(out_, "    block_", source.index, " -> ",
           edge.block ? concat("block_", edge.block.index) : exit_node(edge.address), attributes, ";\n");
  }

  void draw_edges(BlockId id) {
    const Block& block = map_[id];
    if (block.exit == Exit::jump) draw_edge(id, block.target, block.is_conditional ? " [color=darkgreen]" : "");
    if (block.has_next) draw_edge(id, block.next, block.is_conditional ? " [color=red]" : "");
    if (block.landing_pad) draw_edge(id, {0, block.landing_pad}, " [style=dashed]");

    const Span<const Edge> targets = map_.targets(block);
    std::map<CodeAddress, std::vector<u32>> cases;
    for (u32 i = 0; i < targets.size(); ++i) cases[targets[i].address].push_back(i);
    for (const auto& [address, indexes] : cases)
      draw_edge(id, targets[indexes[0]],
                block.exit == Exit::table ? concat(" [label=\"", as_ranges(indexes), "\"]") : "");
  }

  static std::string as_ranges(Span<const u32> numbers) {
    std::string text;
    for (size_t first = 0, last = 0; first < numbers.size(); first = ++last) {
      while (last + 1 < numbers.size() && numbers[last + 1] == numbers[last] + 1) ++last;
      append(text, first == 0 ? "" : ", ", numbers[first], last == first ? "" : concat('-', numbers[last]));
    }
    return text;
  }

  const Image& image_;
  const CodeMap& map_;
  const FunctionId function_;
  std::string& out_;
  std::map<CodeAddress, std::string> exits_;
};

}  // namespace

std::string draw_blocks(const Image& image, const CodeMap& map, Span<const FunctionId> functions) {
  std::string out = "digraph code {\n  node [shape=box, fontname=monospace];\n";
  for (const FunctionId id : functions)
    if (!map[id].blocks.empty()) Drawing(image, map, id, out).draw();
  return out + "}\n";
}

}  // namespace lathe::lift
