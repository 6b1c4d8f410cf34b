// What the driver knows about a target before it has seen any function's CPU features.
#pragma once

#include <memory>
#include <string>

#include "emit/format.h"
#include "machine/target.h"

namespace lathe::emit {
class Object;
}

namespace lathe::machine {

struct Loader;

// Owns one Target for each distinct set of features. It is asked before the workers start.
class TargetCache {
 public:
  virtual ~TargetCache() = default;
  virtual const Target& get(std::string_view cpu, std::string_view features) = 0;
  // Comes before any `get`. The processor and features are the command line's.
  virtual void start_module(std::string_view /*triple*/, std::string_view /*cpu*/, std::string_view /*features*/) {}
  // Adds what the output says about all of its code, such as the processor that it needs.
  virtual void describe_module(emit::Object&) const {}
};

struct Architecture {
  std::string_view name;                      // As -march takes it.
  Span<const std::string_view> triple_names;  // What a triple may start with.
  std::string_view data_layout;               // For a module that states none.
  const emit::Machine& machine;
  std::unique_ptr<TargetCache> (*make_targets)();
  // Adds the module's own assembly to an object, or throws NeedsAssembler. Null if it always would.
  void (*assemble_module)(emit::Object& object) = nullptr;
  // The module's own assembly, as the system's assembler must be given it.
  std::string (*module_assembly_text)(std::string_view assembly) = nullptr;
  Span<const char* const> assembler;  // The command that runs the system's assembler.
  // Refuses a module that is meant for an ABI which the target lacks.
  void (*check_abi)(std::string_view triple, const ir::Module& module) = nullptr;
  std::string_view system = {};    // If not empty, it serves only triples of which a later part starts so.
  const Loader* loader = nullptr;  // For the JIT. Null unless Lathe itself runs on this architecture.
};

}  // namespace lathe::machine
