// All that shared code knows about a target, for one set of CPU features.
#pragma once

#include <optional>

#include "legalize/legality.h"
#include "machine/function.h"
#include "opt/traits.h"

namespace lathe::machine {

struct RegClassInfo {
  std::string_view name;
  RegSet regs;    // With all their units, so a class can narrow a value of any width.
  u8 spill_size;  // Also its slot's alignment, up to the stack's.
  u8 width = 1;   // In units: see RegSet. A tie, a copy or a phi joins values of one width.
  // The callee-saved registers in which a value of this class does not survive a call: those of which a callee keeps
  // only a narrower part, or a link register.
  RegSet lost_in_calls = {};
};

struct RegisterInfo {
  Span<const std::string_view> names;
  Span<const RegClassInfo> classes;
  Span<const u16> dwarf_numbers;
  RegSet callee_saved;         // Under the C convention: the first use of each costs a save and a restore.
  RegSet exception_registers;  // Into a landing pad, the lower brings the exception and the higher its number.
  RegSet preferred;            // Tried first where nothing else decides, say for their shorter encodings.
  u32 stack_alignment;
};

// Turns legal IR into machine IR, and sets `frame.reserved`.
class InstructionSelector {
 public:
  virtual ~InstructionSelector() = default;
  virtual void select(Function& function) const = 0;
};

// The branches that end a block.
struct Branch {
  // A target's own description of a test, such as a condition code or a comparison of two registers.
  struct Condition {
    Opcode opcode;
    Operand operands[3];
  };

  std::optional<Condition> condition;
  BlockId taken;      // With a condition: where it leads when true.
  BlockId otherwise;  // Where it leads if not, or always. None if control falls through to the next block.
};

class BranchInfo {
 public:
  virtual ~BranchInfo() = default;

  // Describes the plain branches at the end of `code`. Nothing if it ends in another kind of terminator.
  virtual std::optional<Branch> analyze(const Function& function, Span<const Inst> code) const = 0;
  // Returns `code` without the branches that `analyze` describes.
  virtual Span<const Inst> remove(const Function& function, Span<const Inst> code) const = 0;
  virtual void insert(Function& function, const Branch& branch, ir::LocationId location, Vec<Inst>& code) const = 0;
  virtual Branch::Condition reverse(const Branch::Condition& condition) const = 0;
};

// Runs after allocation and block layout. Lays out the frame, adds the prologue and epilogues, and leaves only
// instructions that have an encoding, and `generic::unwind`.
class FrameLowering {
 public:
  virtual ~FrameLowering() = default;
  virtual void lower(Function& function) const = 0;
};

// Runs on lowered code, for what needs to see all of it: predication, short encodings, literal pools. It need not keep
// the edges.
class Finisher {
 public:
  virtual ~Finisher() = default;
  virtual void finish(Function& function) const = 0;
};

class Encoder;
class EntryCode;
class Traceback;

struct Target {
  const RegisterInfo& registers;
  Span<const InstInfo> instructions;  // Indexed by opcode, the generic ones included.
  const legalize::Legality& legality;
  const InstructionSelector& selector;
  const BranchInfo& branches;
  const FrameLowering& frames;
  const Encoder& encoder;
  u8 function_align_log2;
  u8 loop_align_log2;
  u8 largest_index_shift;  // In an addressing mode.
  const EntryCode* entry_code = nullptr;
  const Finisher* finisher = nullptr;
  u8 mode = 0;  // In emit::Machine::modes.
  const Traceback* traceback = nullptr;
  opt::Traits traits = {};
};

}  // namespace lathe::machine
