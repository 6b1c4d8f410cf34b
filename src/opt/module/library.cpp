// A function's letters are one for each parameter, a colon, and one for its result if it has any:
//
//   n  an integer   r  a pointer that is only read      R  the same, and the result may point there too
//   f  a float      w  one that is only written         W  likewise
//   p  any pointer  m  one that is read and written     a  a new allocation
//
// What may set errno does not count as touching only its arguments.

#include "opt/module/library.h"

#include <algorithm>

#include "opt/memory/constant_memory.h"

namespace lathe::opt {

using namespace ir;

namespace {

using enum LibraryFunction::Fold;

constexpr u32 opaque = attribute::no_unwind;
constexpr u32 writer = attribute::no_unwind | attribute::will_return | attribute::argument_memory_only;
constexpr u32 reader = writer | attribute::writes_no_memory;
constexpr u32 pure = reader | attribute::reads_no_memory;

// clang-format off
constexpr LibraryFunction functions[] = {
    {"memcpy", "Wrn:p", writer, block, Op::memcpy},
    {"memmove", "Wrn:p", writer, block, Op::memmove},
    {"memset", "Wnn:p", writer, block, Op::memset},
    {"__memcpy_chk", "Wrnn:p", opaque, checked_block, Op::memcpy},
    {"__memmove_chk", "Wrnn:p", opaque, checked_block, Op::memmove},
    {"__memset_chk", "Wnnn:p", opaque, checked_block, Op::memset},
    {"memcmp", "rrn:n", reader, block_compare},
    {"bcmp", "rrn:n", reader, block_compare},
    {"strlen", "r:n", reader, length},
    {"strcmp", "rr:n", reader, string_compare},
    {"strcpy", "Wr:p", writer, string_copy},
    {"memchr", "Rnn:p", reader}, {"strchr", "Rn:p", reader}, {"strrchr", "Rn:p", reader}, {"strstr", "Rr:p", reader},
    {"strncmp", "rrn:n", reader}, {"strnlen", "rn:n", reader}, {"strspn", "rr:n", reader}, {"strcspn", "rr:n", reader},
    {"strncpy", "Wrn:p", writer}, {"strcat", "pr:p", writer}, {"strncat", "prn:p", writer},

    {"malloc", "n:a", opaque}, {"calloc", "nn:a", opaque}, {"realloc", "pn:a", opaque}, {"strdup", "r:a", opaque},
    {"free", "m:", writer},

    {"puts", "r:n", opaque}, {"fputs", "rp:n", opaque}, {"putchar", "n:n", opaque}, {"printf", "r:n", opaque},
    {"fprintf", "pr:n", opaque}, {"sprintf", "wr:n", opaque}, {"snprintf", "wnr:n", opaque},
    {"fwrite", "rnnp:n", opaque}, {"fread", "mnnp:n", opaque},

    {"abs", "n:n", pure, operation, Op::abs}, {"labs", "n:n", pure, operation, Op::abs},
    {"llabs", "n:n", pure, operation, Op::abs},
    {"fabs", "f:f", pure, operation, Op::fabs}, {"fabsf", "f:f", pure, operation, Op::fabs},
    {"fabsl", "f:f", pure, operation, Op::fabs},
    {"copysign", "ff:f", pure, operation, Op::copysign}, {"copysignf", "ff:f", pure, operation, Op::copysign},
    {"floor", "f:f", pure, operation, Op::floor}, {"floorf", "f:f", pure, operation, Op::floor},
    {"ceil", "f:f", pure, operation, Op::ceil}, {"ceilf", "f:f", pure, operation, Op::ceil},
    {"trunc", "f:f", pure, operation, Op::ftrunc}, {"truncf", "f:f", pure, operation, Op::ftrunc},
    {"sqrt", "f:f", opaque, operation, Op::sqrt}, {"sqrtf", "f:f", opaque, operation, Op::sqrt},
};
// clang-format on

bool suits_letter(char letter, const Param& param) {
  if (param.has(Param::by_value)) return false;
  if (letter == 'n') return param.type.is_integer() && param.type.bits() <= 64;
  return letter == 'f' ? param.type.is_float() : param.type.is_pointer() && param.type.address_space() == 0;
}

class Folder {
 public:
  Folder(Builder& build, const Inst& call)
      : build_(build), function_(build.function()), call_(call), arguments_(function_.operands(call)) {}

  std::optional<Inst> fold(const LibraryFunction& callee) {
    switch (callee.fold) {
      case operation: return as_operation(callee.op);
      case checked_block:
        if (!fits_destination()) return std::nullopt;
        [[fallthrough]];
      case block: return as_block_operation(callee.op, arguments_[2]);
      case length: return string(0) ? number(string(0)->size()) : std::nullopt;
      case string_copy:
        if (!string(1)) return std::nullopt;
        return as_block_operation(Op::memcpy, build_.constant(function_.size_type(), string(1)->size() + 1));
      case string_compare: return string(0) && string(1) ? order(string(0)->compare(*string(1))) : std::nullopt;
      case block_compare: return compare_blocks();
      default: return std::nullopt;
    }
  }

 private:
  std::optional<u64> constant(u32 index) const {
    const Inst& argument = function_[arguments_[index]];
    return argument.op() == Op::constant ? std::optional(argument.bits()) : std::nullopt;
  }
  std::optional<std::string_view> string(u32 index) const {
    const Inst& argument = function_[arguments_[index]];
    if (argument.op() != Op::global_address) return std::nullopt;
    return constant_string(function_.module(), argument.global(), argument.offset());
  }
  std::optional<Inst> number(u64 bits) const {
    return Inst::with_bits(Op::constant, call_.type(), bits & low_mask(call_.type().bits()));
  }
  std::optional<Inst> order(int difference) const { return number(difference < 0 ? -1 : difference > 0); }

  std::optional<Inst> as_operation(Op op) const {
    const bool may_set_errno = !(function_.call(call_).attributes & attribute::writes_no_memory);
    const Value second = info(op).operands == 2 ? arguments_[1] : Value();
    if (may_set_errno || function_.type(arguments_[0]) != call_.type()) return std::nullopt;
    if (second && function_.type(second) != call_.type()) return std::nullopt;
    return Inst(op, call_.type(), arguments_[0], second);
  }

  // The last argument is the destination's size, or -1.
  bool fits_destination() const {
    return constant(3) &&
           (function_[arguments_[3]].signed_bits() == -1 || (constant(2) && *constant(2) <= *constant(3)));
  }

  std::optional<Inst> as_block_operation(Op op, Value size) {
    if (function_.type(size) != function_.size_type() || (op == Op::memset && !constant(1))) return std::nullopt;
    const Value source = op == Op::memset ? build_.constant(types::i8, *constant(1)) : arguments_[1];
    return Inst::with_list(op, {}, function_.lists.append({arguments_[0], source, size}), Access().payload());
  }

  std::optional<Inst> compare_blocks() const {
    const std::optional<u64> size = constant(2);
    if (size == 0U || arguments_[0] == arguments_[1]) return number(0);
    if (!size || !string(0) || !string(1) || *size > std::min(string(0)->size(), string(1)->size()) + 1)
      return std::nullopt;
    return order(string(0)->substr(0, *size).compare(string(1)->substr(0, *size)));
  }

  Builder& build_;
  Function& function_;
  const Inst& call_;
  Span<const Value> arguments_;
};

}  // namespace

u16 LibraryFunction::attributes_of(u32 index) const {
  switch (index < letters.find(':') ? letters[index] : 'p') {
    case 'r': return Param::no_capture | Param::read_only;
    case 'w': return Param::no_capture | Param::write_only;
    case 'm': return Param::no_capture;
    case 'R': return Param::read_only;
    case 'W': return Param::write_only;
    default: return 0;
  }
}

bool LibraryFunction::suits(const Signature& signature) const {
  const size_t count = letters.find(':');
  const std::string_view result = letters.substr(count + 1);
  if (signature.params.size() < count || (signature.params.size() > count && fold != Fold::none)) return false;
  return std::equal(letters.begin(), letters.begin() + count, signature.params.begin(), suits_letter) &&
         std::equal(result.begin(), result.end(), signature.results.begin(), signature.results.end(), suits_letter);
}

const LibraryFunction* find_library_function(const Global& global) {
  if (global.kind != GlobalKind::function || global.is_emitted()) return nullptr;
  for (const LibraryFunction& function : functions)
    if (function.name == global.name) return &function;
  return nullptr;
}

std::optional<Inst> fold_library_call(Builder& build, const LibraryFunction& callee, Inst call) {
  return Folder(build, call).fold(callee);
}

}  // namespace lathe::opt
