// How a target writes one finished instruction, as bytes or as text.
#pragma once

#include <string>

#include "machine/function.h"
#include "support/error.h"

namespace lathe::emit {
class Data;
}

namespace lathe::machine {

using emit::Fixup;

// Thrown for inline or module assembly that the target cannot assemble itself. The driver then starts again, writes
// the whole module as text and runs the system's assembler. So `Encoder::print` must never throw it.
class NeedsAssembler : public Error {
 public:
  using Error::Error;
};

// Spells symbols for an assembler, quoted where they need it.
class SymbolNames {
 public:
  virtual ~SymbolNames() = default;
  virtual void append_name(std::string& out, emit::Symbol symbol) const = 0;
  // For an operand whose spelling may depend on the type of its fixup.
  virtual void append_reference(std::string& out, emit::Symbol symbol, u32 /*relocation*/) const {
    append_name(out, symbol);
  }
  virtual char own_address() const { return '.'; }
};

// For a target whose assembler does not lengthen a branch that is out of reach.
class BranchPrinter {
 public:
  // No less than what the assembler makes of an instruction that is not a direct branch.
  virtual u32 largest_size(const Function& function, const Inst& inst) const = 0;
  // Appends the form that has this size.
  virtual void print_branch(const Function& function, const Inst& branch, u32 size, const SymbolNames& names,
                            std::string& out) const = 0;

 protected:
  ~BranchPrinter() = default;
};

class Relaxer;

// For a target that keeps its jump tables, and any literals, among its code.
class InlineData {
 public:
  // Fills in what depends on the positions of other blocks than an instruction's own target, and lists in order the
  // stretches that are data.
  virtual void complete(const Function& function, const Relaxer& layout, Span<u8> code, Span<Fixup> fixups,
                        Vec<Slice>& data) const = 0;

 protected:
  ~InlineData() = default;
};

class Encoder {
 public:
  virtual ~Encoder() = default;

  // Appends the bytes of instructions that are neither `generic` nor direct branches to a block.
  virtual void encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes, Vec<Fixup>& fixups) const = 0;
  // Appends one instruction's line.
  virtual void print(const Function& function, const Inst& inst, const SymbolNames& names, std::string& out) const = 0;

  // A direct branch to a block has several forms, and relaxation picks the smallest that reaches.
  // Returns its size, and its bytes, for a target that is `distance` bytes from the branch's first byte.
  // `out.size()` picks the form, which may be larger than the distance needs.
  virtual u32 branch_size(const Function& function, const Inst& branch, i64 distance) const = 0;
  virtual void encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const = 0;
  // Fills a gap in the code with instructions that do nothing.
  virtual void pad(Span<u8> out) const = 0;
  virtual const BranchPrinter* branch_printer() const { return nullptr; }
  virtual const InlineData* inline_data() const { return nullptr; }
};

// What an ABI puts before a function's first block, such as the code that finds the module's data.
class EntryCode {
 public:
  virtual ~EntryCode() = default;

  // Returns the bits that it adds to the st_other of the function's symbol.
  virtual u8 encode(const Function& function, Vec<u8>& bytes, Vec<Fixup>& fixups) const = 0;
  virtual void print(const Function& function, std::string& out) const = 0;
};

// A table that an ABI puts after each function's code. It takes the place of call-frame information.
class Traceback {
 public:
  virtual ~Traceback() = default;

  // `end` is the emit::Position at which the code ends.
  virtual void describe(const Function& function, u32 end, bool has_exception_table, emit::Data& out) const = 0;
};

}  // namespace lathe::machine
