// Everything that the caller chooses about a compilation.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emit/symbol.h"
#include "ir/module.h"

namespace lathe::driver {

class Observer;

enum class FileType : u8 {
  assembly,
  object,
  ir,  // LLVM IR, as it stands before legalisation.
};

struct Options {
  u32 level = 2;
  FileType file_type = FileType::assembly;
  std::string triple;            // In place of the module's.
  std::string architecture;      // In place of the triple's.
  std::string cpu;               // For functions that name none.
  std::string default_features;  // For functions that name none.
  std::string features;          // Added to each function's own.
  emit::RelocationModel relocation_model = emit::RelocationModel::static_;
  std::optional<emit::CodeModel> code_model;                // In place of the module's.
  ir::FramePointer frame_pointer = ir::FramePointer::none;  // A function may ask for more.
  bool function_sections = false;
  bool data_sections = false;
  u32 threads = 0;  // The most to use. 0 is one for each core that the process may run on.

  bool verify = false;
  bool time_passes = false;
  bool statistics = false;
  bool print_after_all = false;
  std::vector<std::string> print_after;      // Names of passes.
  std::vector<std::string> print_functions;  // If there are any, only these are printed.
  Observer* observer = nullptr;              // With one, no output is written.

  bool prints() const { return print_after_all || !print_after.empty(); }
};

}  // namespace lathe::driver
