// Shows an image and its code to a reader. Names come from the file, so each is escaped for where it is put.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lift/image/code_map.h"

namespace lathe::lift {

// What the file is, its sections or else segments, and these functions.
std::string list_contents(const Image& image, const CodeMap& map, Span<const FunctionId> functions);
// Each function's instructions in order of address, with the data among and after them.
std::string disassemble(const Image& image, const CodeMap& map, Span<const FunctionId> functions);
// Every byte that may be code as an instruction of one mode, without asking what reaches it.
std::string disassemble_all(const Image& image, bool is_thumb);
// A Graphviz graph of each function's blocks.
std::string draw_blocks(const Image& image, const CodeMap& map, Span<const FunctionId> functions);
// In hexadecimal and as text, as far as the range is in memory. Throws an Error if its start is not.
std::string dump_bytes(const Image& image, Range range);
// A line for each instruction that will trap because it is unknown or unpredictable.
std::vector<std::string> list_unknown_instructions(const Image& image, const CodeMap& map,
                                                   Span<const FunctionId> functions);

// With `\xNN` for each control character, so that it stays on its line and cannot steer a terminal.
std::string printable(std::string_view text);

// An instruction of a block, and after a `;` what it refers to.
std::string annotated(const Image& image, const CodeMap& map, const Block& block, const arm::Decoded& inst);

}  // namespace lathe::lift
