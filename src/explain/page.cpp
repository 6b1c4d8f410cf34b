// Puts a story into the page's template as JSON. The scripts in page/ build all that is seen, and only ever as text,
// so this file's escaping is the one place where a name could be mistaken for markup.

#include <cstdio>

#include "explain/explain.h"
#include "support/error.h"

namespace lathe::explain {
namespace {

constexpr char page[] =
#include "explain/page.inc"
    ;
constexpr std::string_view story_mark = "{{story}}";

std::string json(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    if (static_cast<u8>(letter) >= ' ' && std::string_view("\"\\<>&").find(letter) == text.npos) {
      out += letter;
      continue;
    }
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<u8>(letter));
    out += escape;
  }
  return out + '"';
}

std::string json(u32 number) { return concat(number); }
std::string json(Node node) { return node ? concat(node.index) : "null"; }
std::string json(const Line& line);
std::string json(const Block& block);
std::string json(const Firing& firing);
std::string json(const LiveRange& range);
std::string json(const Transfer& transfer);
std::string json(const LiveRanges& live);
std::string json(const std::map<std::string, Node>& names);
std::string json(const Stage& stage);

template <typename T>
std::string json(const std::vector<T>& items) {
  std::string out;
  for (const T& item : items) append(out, out.empty() ? "" : ",", json(item));
  return concat('[', out, ']');
}

template <typename First, typename... Rest>
std::string tuple(const First& first, const Rest&... rest) {
  return concat('[', json(first), concat(',', json(rest))..., ']');
}

// Takes each name followed by its value.
template <typename Value, typename... Rest>
std::string members(std::string_view name, const Value& value, const Rest&... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return concat(json(name), ':', json(value));
  } else {
    return concat(members(name, value), ',', members(rest...));
  }
}

template <typename... Parts>
std::string object(const Parts&... parts) {
  return concat('{', members(parts...), '}');
}

std::string json(const Line& line) { return tuple(line.text, line.node); }
std::string json(const Block& block) { return tuple(block.name, block.first_line, block.successors); }
std::string json(const Firing& firing) { return tuple(std::string_view(firing.rule), firing.node); }
std::string json(const LiveRange& range) { return tuple(range.place, range.first_line, range.last_line, range.value); }

std::string json(const Transfer& transfer) {
  return tuple(std::string_view(transfer.is_spill ? "spill" : "reload"), transfer.place, transfer.line);
}

std::string json(const LiveRanges& live) {
  return object("places", live.places, "registerCount", live.register_count, "ranges", live.ranges, "transfers",
                live.transfers);
}

std::string json(const std::map<std::string, Node>& names) {
  std::string out;
  for (const auto& [name, node] : names) append(out, out.empty() ? "" : ",", tuple(name, node));
  return concat('[', out, ']');
}

std::string json(const Stage& stage) {
  constexpr std::string_view kinds[] = {"input", "ir", "machine", "assembly"};
  return object("kind", kinds[static_cast<u8>(stage.kind)], "pass", stage.pass, "lines", stage.lines, "names",
                stage.names, "blocks", stage.blocks, "firings", stage.firings, "idlePasses", stage.idle_passes, "live",
                stage.live);
}

}  // namespace

std::string make_page(const Story& story) {
  const std::string_view text(page, sizeof page - 1);
  const size_t mark = text.find(story_mark);
  return concat(text.substr(0, mark),
                object("symbol", story.symbol, "title", story.title, "setting", story.setting, "ending", story.ending,
                       "stages", story.stages, "parents", story.parents, "registers", story.registers),
                text.substr(mark + story_mark.size()));
}

}  // namespace lathe::explain
