// Constants as the input gives them, before they become an initialiser's bytes or a function's values.
//
// Bitcode lets a constant name later ones, so nothing is checked when one is added. Whatever follows an operand
// checks its type, and limits the depth, which also stops cycles.
#pragma once

#include <optional>

#include "ir/function.h"
#include "read/source_types.h"

namespace lathe::read {

using ConstantId = Id<struct ConstantTag>;

// The numbers are those of LLVM's bitcode.
// clang-format off
enum class CastKind : u8 {
  trunc, zext, sext, fptoui, fptosi, uitofp, sitofp, fptrunc, fpext, ptrtoint, inttoptr, bitcast, addrspacecast,
  ptrtoaddr,
};
// clang-format on

struct Constant {
  enum class Kind : u8 {
    undef,
    zero,
    scalar,         // `bits`. With a vector type, this and `wide` fill every lane.
    wide,           // `count` words, low word first. Missing words are zero.
    data,           // An array or vector of numbers, as `bytes` in the target's order.
    list,           // An aggregate or vector, with an operand for each member.
    global,         // `detail` is the GlobalId.
    block_address,  // `detail` is a BlockId of the function being read. A module's constants use label globals.
    inline_asm,
    // Expressions, whose operands are those of the instruction.
    cast,             // `detail` is the CastKind.
    arithmetic,       // `detail` is the Op: fneg, or one with two operands.
    compare,          // `detail` is the Predicate.
    element_pointer,  // `detail` is the source type.
    select,
    extract_lane,
    insert_lane,
    shuffle,
  };

  static constexpr u32 max_depth = 512;

  static Constant of(Kind kind, Type type, u32 detail = 0) { return {kind, type, detail, 0, {}}; }
  static Constant scalar(Type type, u64 bits) {
    return {Kind::scalar, type, 0, 0, {bits & low_mask(type.element_bits())}};
  }
  // These keep a pointer to their argument.
  static Constant wide(Type type, Span<const u64> words);
  static Constant data(Type type, const u8* bytes);
  static Constant with_operands(Kind kind, Type type, Span<const ConstantId> operands, u32 detail = 0);
  static Constant of(Type type, const ir::InlineAsm* assembly);

  bool is_expression() const { return kind >= Kind::cast; }
  Span<const ConstantId> operands() const { return {first_operand, count}; }
  // Of a zero, scalar or wide constant.
  u64 word(u32 index) const {
    if (kind == Kind::scalar) return index == 0 ? bits : 0;
    if (kind != Kind::wide || index >= count || index * 64 >= type.element_bits()) return 0;
    return words[index] & low_mask(type.element_bits() - index * 64);
  }

  Kind kind;
  Type type;
  u32 detail;
  u32 count;
  union {
    u64 bits;
    const u64* words;
    const u8* bytes;
    const ConstantId* first_operand;
    const ir::InlineAsm* assembly;
  };
};

// What a linker can work out: `symbol - minus + addend`, where either global may be missing.
struct LinkTimeValue {
  ir::GlobalId symbol;
  ir::GlobalId minus;
  u64 addend = 0;

  bool is_number() const { return !symbol && !minus; }
};

// A module's constants, or a function's, whose ids carry on from its module's.
class ConstantPool {
 public:
  ConstantPool(const ir::Module& module, Arena& arena) : module_(module), constants_(arena) {}
  // Ids from the end of `parent` up to `first` name no constant.
  ConstantPool(const ConstantPool& parent, u32 first, Arena& arena)
      : module_(parent.module_), parent_(&parent), first_(first), constants_(arena) {}

  const ir::Module& module() const { return module_; }
  u32 end() const { return first_ + constants_.size(); }
  ConstantId add(const Constant& constant) {
    constants_.push_back(constant);
    return ConstantId(end() - 1);
  }
  bool holds(ConstantId id) const { return id.index - first_ < constants_.size() || (parent_ && parent_->holds(id)); }
  void truncate(u32 end) { constants_.truncate(end - first_); }
  const Constant& operator[](ConstantId id) const {
    if (id.index - first_ < constants_.size()) return constants_[id.index - first_];
    if (!parent_) fail("expected a constant");
    return (*parent_)[id];
  }

  // The members of an aggregate, or the lanes of a vector. `constant` is not an expression.
  u64 member_count(Type type) const { return type.is_vector() ? type.lanes() : module_.types[type].count; }
  Constant member(const Constant& constant, u64 index) const;

  // Nothing if the scalar takes code to compute.
  std::optional<LinkTimeValue> evaluate(const Constant& constant) const;
  // The global whose address this is, or none for a null pointer. Fails on anything else.
  ir::GlobalId global_or_null(const Constant& constant) const;

 private:
  const ir::Module& module_;
  const ConstantPool* parent_ = nullptr;
  u32 first_ = 0;
  Vec<Constant> constants_;
};

// Writes the low `size` bytes of a number in the given byte order.
inline void store_bytes(u8* out, u64 bits, u32 size, bool big_endian) {
  for (u32 i = 0; i < size; ++i) out[big_endian ? size - 1 - i : i] = bits >> 8 * i;
}

}  // namespace lathe::read
