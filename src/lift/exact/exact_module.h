// An image as a module of exact IR: one function for each of the guest's, with the machine's whole state kept.
//
// Every function has the type `{i32, i32, i32} (i32, i32, i32, i32, i32, i32)`. It takes r0 to r3, sp and lr, and gives
// the address to which it went, r0 and sp. The other registers have homes in `lathe_guest_state`. A guest address is a
// host address, plus a constant. runtime/guest defines all the symbols that start with `lathe_guest_`.
#pragma once

#include <string>
#include <vector>

#include "lift/exact/summaries.h"
#include "read/reader.h"

namespace lathe::lift {

struct ExactOptions {
  std::string_view prefix = "guest.";  // Keeps the functions' names from those of the host's libraries.
  ir::Linkage linkage = ir::Linkage::external;
  u32 memory_base = 0;        // The host address of the guest's address 0.
  bool corrects_nans = true;  // See Processor.
  bool is_user_mode = false;  // What only firmware may do is a trap, and not a call by name.
  u32 threads = 0;
};

// What an exact body refers to.
struct ExactSymbols {
  ir::GlobalId function(FunctionId id) const { return ir::GlobalId(first_function.index + id.index); }

  ir::GlobalId state;
  ir::GlobalId jump_cache;
  ir::GlobalId miss;
  ir::GlobalId stray;
  ir::GlobalId first_function;
  ir::Signature signature;
};

class ExactModule : public read::Reader {
 public:
  // Adds the runtime's symbols to a module that has its pointer type, and a function for each in the map. Those that
  // have code are defined. The image, the map and the module must outlive this.
  ExactModule(const Image& image, const CodeMap& map, ir::Module& module, const ExactOptions& options = {});

  ir::GlobalId global(FunctionId id) const { return symbols_.function(id); }
  enum class Callees : u8 { declared, defined };
  // Drops every function but these and what they call.
  void keep_only(Span<const FunctionId> functions, Callees callees, ir::Module& module) const;
  // Where control reaches an instruction that has no meaning here, in address order.
  std::vector<arm::Decoded> unknown_instructions(FunctionId id) const;

  // The `line` of each location is a guest address.
  void read_body(ir::Function& function, u32 level) const override;
  u64 body_size(ir::GlobalId function) const override;
  std::optional<u64> flag(std::string_view) const override { return {}; }

 private:
  FunctionId function_of(ir::GlobalId global) const { return FunctionId(global.index - symbols_.first_function.index); }

  const Image& image_;
  const CodeMap& map_;
  const ExactOptions options_;
  const Summaries summaries_;
  ExactSymbols symbols_;
};

// As LLVM IR for any 64-bit host. With no `functions` it has them all, and otherwise the rest are only declared.
std::string print_exact(const Image& image, const CodeMap& map, Span<const FunctionId> functions = {});

}  // namespace lathe::lift
