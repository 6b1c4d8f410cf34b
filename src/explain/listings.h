// Prints a function as a stage of the story, with each line tied to its node.
#pragma once

#include "emit/format.h"
#include "explain/lineage.h"

namespace lathe::explain {

// The function's own text, around the statements that the reader reported. There must be some.
Stage list_input(std::string_view input, const Lineage& lineage);
Stage list(const ir::Function& function, const Lineage& lineage);
Stage list(const machine::Function& function, const Lineage& lineage);
// As the output has it, but for the directives that describe the frame.
Stage list_assembly(const machine::Function& function, const emit::Format& format);

// Equal for two stages that differ only in how their values and blocks are numbered.
std::string essence(const Stage& stage);

// Each line without its end.
std::vector<std::string_view> lines_of(std::string_view text);

}  // namespace lathe::explain
