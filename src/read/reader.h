// Reads LLVM IR, as bitcode or text. Everything but the function bodies is read at once; each body is read on demand.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "ir/builder.h"

namespace lathe::read {

class Reader {
 public:
  virtual ~Reader() = default;

  // Builds the body of a defined function into `function`, which is empty. Several threads may call it at once.
  // From level 1 it folds and keeps hints. At level 3 it also keeps alias classes, and questions that inlining may
  // answer.
  virtual void read_body(ir::Function& function, u32 level) const = 0;
  // The bytes of input that a body takes up: a guide to the work that it holds.
  virtual u64 body_size(ir::GlobalId function) const = 0;
  // The entry of llvm.module.flags with this name, if it is a number.
  virtual std::optional<u64> flag(std::string_view name) const = 0;
};

// Gives the data layout for a module that states none, from its triple, which may be empty too.
class LayoutSource {
 public:
  virtual ~LayoutSource() = default;
  virtual std::string_view default_layout(std::string_view triple) const = 0;
};

// Zero bytes that follow the input in memory, so that readers can load whole words without looking for its end.
inline constexpr size_t input_padding = 32;

// Anything that a module can be made from.
class Source {
 public:
  virtual ~Source() = default;
  // Fills `module`, which is empty, with everything but the bodies. Throws an Error.
  virtual std::unique_ptr<Reader> open(const LayoutSource& layouts, ir::Module& module) const = 0;
};

// Bitcode or text. `input_padding` zero bytes follow the input, which must outlive the module and the reader.
class IrSource final : public Source {
 public:
  explicit IrSource(std::string_view input) : input_(input) {}
  std::unique_ptr<Reader> open(const LayoutSource& layouts, ir::Module& module) const override;

 private:
  std::string_view input_;
};

}  // namespace lathe::read
