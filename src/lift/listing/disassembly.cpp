// The listings of instructions. The usual one follows the code map, so it shows as code exactly what is lifted.

#include <algorithm>

#include "lift/image/hexadecimal.h"
#include "lift/listing/listing.h"
#include "support/error.h"
#include "target/arm/registers.h"

namespace lathe::lift {
namespace {

void pad_to(std::string& text, size_t size) { text.resize(std::max(text.size() + 1, size), ' '); }

std::string_view fault_of(const arm::Decoded& inst) {
  return inst.status == arm::Decoded::unknown ? "unknown" : "unpredictable";
}

// A function's name, a symbol's with an offset, or nothing.
std::string name_of(const Image& image, const CodeMap& map, u32 pointer) {
  if (const FunctionId function = map.function_at(pointer)) return printable(map[function].name);
  SymbolId symbol = image.symbol_at(pointer);
  if (!symbol) symbol = image.symbol_around(pointer);
  if (!symbol) return "";
  const i32 offset = static_cast<i32>(pointer - image[symbol].address);
  return concat(printable(image[symbol].name), offset > 0 ? "+" : "", offset != 0 ? std::to_string(offset) : "");
}

// In position-independent code a literal is an offset, unless a relocation makes it more.
std::string describe_word(const Image& image, const CodeMap& map, Address address) {
  const Relocation* relocation = image.relocation_at(address);
  const bool is_absolute =
      relocation ? relocation->type == RelocationType::abs32 || relocation->type == RelocationType::relative
                 : image.kind == Image::executable || image.kind == Image::raw;
  const std::optional<u32> pointer = is_absolute ? image.pointer_at(address) : std::nullopt;
  if (pointer) return name_of(image, map, *pointer);
  return relocation && relocation->symbol ? concat("for ", printable(image[relocation->symbol].name)) : "";
}

std::string describe_targets(const CodeMap& map, const Block& block) {
  constexpr u32 most_shown = 8;
  const Span<const Edge> targets = map.targets(block);
  std::string text = concat(targets.size(), block.exit == Exit::table ? " cases:" : " targets:");
  for (const Edge& edge : targets.first(std::min<size_t>(targets.size(), most_shown)))
    append(text, " 0x", Hexadecimal{address_of(edge.address)});
  return targets.size() > most_shown ? text + " ..." : text;
}

std::string comment_on(const Image& image, const CodeMap& map, const Block& block, const arm::Decoded& inst) {
  if (!inst) return std::string(fault_of(inst));
  if (inst.address == block.last && block.exit != Exit::falls) {
    if (block.targets.count != 0) return describe_targets(map, block);
    std::string text = block.target.function ? printable(map[block.target.function].name) : "";
    if (block.landing_pad)
      append(text, text.empty() ? "" : ", ", "caught at 0x", Hexadecimal{map[block.landing_pad].address});
    return text;
  }
  if (inst.opcode != arm::LDRi || inst[1] != arm::pc) return "";
  const Address literal = inst.pc_value() + inst[2];
  const std::optional<u32> word = image.read(literal);
  const std::string meaning = describe_word(image, map, literal);
  return word ? concat("0x", Hexadecimal{*word}, meaning.empty() ? "" : " ", meaning) : "";
}

void add_line(std::string& out, Address address, u32 bits, u32 size, bool as_halfwords, std::string_view text) {
  std::string line = concat("  ", Hexadecimal{address, 8}, "  ");
  if (size == 4 && as_halfwords) {
    append(line, Hexadecimal{bits >> 16, 4}, ' ', Hexadecimal{bits & 0xffff, 4});
  } else {
    append(line, Hexadecimal{bits, 2 * size});
  }
  pad_to(line, 23);
  append(out, line, text, '\n');
}

class Disassembler {
 public:
  Disassembler(const Image& image, const CodeMap& map) : image_(image), map_(map) {
    for (const Block& block : map.blocks) starts_.push_back(block.address);
    std::sort(starts_.begin(), starts_.end());
  }

  void add(const Function& function) {
    if (function.blocks.empty()) return;
    append(out, out.empty() ? "" : "\n", Hexadecimal{function.address(), 8}, " <", printable(function.name), ">:\n");
    std::vector<const Block*> blocks;
    for (const BlockId id : function.blocks) blocks.push_back(&map_[id]);
    std::sort(blocks.begin(), blocks.end(), [](const Block* a, const Block* b) {
      return a->address != b->address ? a->address < b->address : a < b;
    });
    for (const Block* block : blocks) {
      for_each_instruction(image_, *block, [&](const arm::Decoded& inst) {
        add_line(out, inst.address, inst.word, inst.size, inst.is_thumb, annotated(image_, map_, *block, inst));
      });
      add_data(block->end);
    }
  }

  std::string out;

 private:
  // Up to the next block of any function. Much of it, as among firmware, is only measured.
  void add_data(Address at) {
    constexpr u32 most_shown = 1024;
    const auto next = std::lower_bound(starts_.begin(), starts_.end(), at);
    if (next != starts_.end() && *next == at) return;
    const auto range = std::partition_point(image_.code.begin(), image_.code.end(),
                                            [&](const Range& code) { return code.end() < at; });
    if (range == image_.code.end() || range->address >= at) return;
    const Address end = std::min(range->end(), next == starts_.end() ? ~0U : *next);
    for (const Address start = at; at + 2 <= end;) {
      if (at - start >= most_shown) return append(out, "  ... ", end - at, " more bytes\n");
      const u32 size = at % 4 == 0 && at + 4 <= end ? 4 : 2;
      const u32 bits = image_.read(at, size).value_or(0);
      std::string text = concat(size == 4 ? ".word 0x" : ".short 0x", Hexadecimal{bits});
      const std::string meaning = size == 4 && map_.is_literal(at) ? describe_word(image_, map_, at) : "";
      if (!meaning.empty()) append(text, "  ; ", meaning);
      add_line(out, at, bits, size, false, text);
      at += size;
    }
  }

  const Image& image_;
  const CodeMap& map_;
  std::vector<Address> starts_;
};

}  // namespace

std::string annotated(const Image& image, const CodeMap& map, const Block& block, const arm::Decoded& inst) {
  std::string text;
  arm::print_decoded(inst, text);
  const std::string comment = comment_on(image, map, block, inst);
  return comment.empty() ? text : concat(text, "  ; ", comment);
}

std::string disassemble(const Image& image, const CodeMap& map, Span<const FunctionId> functions) {
  Disassembler disassembler(image, map);
  for (const FunctionId id : functions) disassembler.add(map[id]);
  return std::move(disassembler.out);
}

std::string disassemble_all(const Image& image, bool is_thumb) {
  std::string out;
  for (const Range& range : image.code) {
    const Span<const u8> bytes = image.bytes_at(range.address).first(range.size);
    arm::ItState it;
    for (u32 at = 0; at < range.size;) {
      const arm::Decoded inst = arm::decode(bytes.subspan(at), range.address + at, is_thumb, it);
      if (inst.size > range.size - at) break;
      std::string text;
      arm::print_decoded(inst, text);
      if (!inst) append(text, "  ; ", fault_of(inst));
      add_line(out, inst.address, inst.word, inst.size, is_thumb, text);
      at += inst.size;
      it = inst.next_it;
    }
  }
  return out;
}

std::vector<std::string> list_unknown_instructions(const Image& image, const CodeMap& map,
                                                   Span<const FunctionId> functions) {
  std::vector<std::string> lines;
  for (const FunctionId id : functions) {
    for (const BlockId block : map[id].blocks) {
      if (map[block].exit != Exit::trap) continue;
      for_each_instruction(image, map[block], [&](const arm::Decoded& inst) {
        if (inst) return;
        lines.push_back(concat("in function '", printable(map[id].name), "': ", fault_of(inst), " instruction 0x",
                               Hexadecimal{inst.word, 2U * inst.size}, " at 0x", Hexadecimal{inst.address}));
      });
    }
  }
  return lines;
}

}  // namespace lathe::lift
