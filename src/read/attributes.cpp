// An attribute that only informs the optimiser is dropped. One that asks for code that Lathe cannot give is refused.

#include "read/attributes.h"

#include <algorithm>
#include <charconv>

namespace lathe::read {
namespace {

using namespace ir::attribute;
using ir::Param;

constexpr u32 probe_interval = 4096;  // A larger one is met by probing this often.
constexpr u64 realigned_to = 16;      // What `realign_stack` gives.

u32 memory_flags(u64 effects) {
  // What only reads hidden state must not be taken to depend on its arguments alone.
  const bool writes = effects & memory_writes;
  const bool goes_further = effects & (writes ? other_memory : other_memory | inaccessible_memory);
  return (effects & memory_reads ? 0 : reads_no_memory) | (writes ? 0 : writes_no_memory) |
         (goes_further ? 0 : argument_memory_only);
}

u32 function_flags(AttributeKind kind, u64 value) {
  using enum AttributeKind;
  switch (kind) {
    case alignstack: return realign_stack;
    case alwaysinline: return always_inline;
    case cold: return ir::attribute::cold;
    case argmemonly: return argument_memory_only;
    case inlinehint: return inline_hint;
    case memory: return memory_flags(value);
    case mustprogress: return must_progress;
    case willreturn: return will_return;
    case minsize:
    case optsize: return optimize_size;
    case naked: return ir::attribute::naked;
    case nobuiltin: return no_builtin;
    case noinline: return no_inline;
    case nonlazybind: return non_lazy_bind;
    case noredzone: return no_red_zone;
    case noreturn: return no_return;
    case nounwind: return no_unwind;
    case optnone: return optimize_none;
    case readnone: return reads_no_memory | writes_no_memory;
    case readonly: return writes_no_memory;
    case returns_twice: return ir::attribute::returns_twice;
    case strictfp: return strict_fp;
    case uwtable: return unwind_table;
    case writeonly: return reads_no_memory;
    default: return 0;
  }
}

u16 param_flags(AttributeKind kind, u64 value) {
  using enum AttributeKind;
  switch (kind) {
    case byval: return Param::by_value;
    case captures: return value == 0 ? Param::no_capture : 0;
    case nocapture: return Param::no_capture;
    case nonnull: return Param::non_null;
    case readnone: return Param::read_only | Param::write_only;
    case readonly: return Param::read_only;
    case writeonly: return Param::write_only;
    case inreg: return Param::in_register;
    case nest: return Param::nest;
    case noalias: return Param::no_alias;
    case returned: return Param::returned;
    case signext: return Param::sign_extend;
    case sret: return Param::struct_return;
    case zeroext: return Param::zero_extend;
    default: return 0;
  }
}

// Each with the words by which a user knows it.
constexpr std::pair<std::string_view, std::string_view> refused_keys[] = {
    {"bss-section", "#pragma clang section"},
    {"data-section", "#pragma clang section"},
    {"relro-section", "#pragma clang section"},
    {"rodata-section", "#pragma clang section"},
    {"implicit-section-name", "#pragma clang section"},
    {"branch-target-enforcement", "-mbranch-protection"},
    {"sign-return-address", "-mbranch-protection"},
    {"fentry-call", "-mfentry"},
    {"function-instrument", "XRay"},
    {"xray-instruction-threshold", "XRay"},
    {"indirect-tls-seg-refs", "-mno-tls-direct-seg-refs"},
    {"instrument-function-entry-inlined", "-pg or -finstrument-functions-after-inlining"},
    {"instrument-function-exit-inlined", "-finstrument-functions-after-inlining"},
    {"interrupt", "an interrupt handler"},
    {"no_callee_saved_registers", "a calling convention"},
    {"no_caller_saved_registers", "a calling convention"},
    {"patchable-function", "-fms-hotpatch"},
    {"patchable-function-entry", "-fpatchable-function-entry"},
    {"patchable-function-prefix", "-fpatchable-function-entry"},
    {"split-stack", "-fsplit-stack"},
    {"toc-data", "-mtocdata"},
    {"use-soft-float", "-msoft-float"},
    {"zero-call-used-regs", "-fzero-call-used-regs"},
};

void check_not_refused(std::string_view key, std::string_view value) {
  if (value == "0" || value == "false" || value == "none" || value == "skip" || value == "xray-never") return;
  for (const auto& [refused, origin] : refused_keys)
    if (key == refused) unsupported("the attribute \"", key, "\" (", origin, ')');
}

u32 number_or(std::string_view text, u32 otherwise) {
  std::from_chars(text.data(), text.data() + text.size(), otherwise);
  return otherwise;
}

}  // namespace

std::string_view to_string(AttributeKind kind) {
  static constexpr std::string_view keywords[] = {
      "",
#define ATTRIBUTE(name) #name,
#include "read/attributes.def"
#undef ATTRIBUTE
  };
  return keywords[static_cast<u8>(kind)];
}

u64 checked_alignment(u64 alignment) {
  if (!std::has_single_bit(alignment) || alignment > u64{1} << 32)
    fail("alignment ", alignment, " is not a power of two up to 2^32");
  return alignment;
}

void AttributeSet::add(AttributeKind kind, u64 value, Type type) {
  using enum AttributeKind;
  function.flags |= function_flags(kind, value);
  param.flags |= param_flags(kind, value);
  switch (kind) {
    case align: param.alignment = checked_alignment(value); break;
    case alignstack:
      if (value > realigned_to) unsupported("alignstack(", value, ')');
      param.stack_align_log2 = floor_log2(value | 1);
      break;
    case dereferenceable: param.dereferenceable = std::min<u64>(value, 255); break;
    case noundef: param.is_defined = true; break;
    case byval:
    case sret: param.pointee = value_type(type); break;
    case elementtype: param.pointee = is_value_type(type) ? type : Type(); break;
    case ssp: function.stack_protector = std::max(function.stack_protector, ir::StackProtector::basic); break;
    case sspstrong: function.stack_protector = std::max(function.stack_protector, ir::StackProtector::strong); break;
    case sspreq: function.stack_protector = ir::StackProtector::required; break;
    case fn_ret_thunk_extern:
    case inalloca:
    case noimplicitfloat:
    case preallocated:
    case safestack:
    case shadowcallstack:
    case speculative_load_hardening:
    case swiftasync:
    case swifterror:
    case swiftself: unsupported("the attribute ", kind);
    default: break;
  }
}

void AttributeSet::add(std::string_view key, std::string_view value) {
  if (key == "target-cpu") {
    function.cpu = value;
  } else if (key == "target-features") {
    function.features = value;
  } else if (key == "frame-pointer") {
    using enum ir::FramePointer;
    function.frame_pointer = value == "none" ? none : value.starts_with("non-leaf") ? non_leaf : all;
  } else if (key == "stack-protector-buffer-size") {
    function.protector_buffer_size = number_or(value, function.protector_buffer_size);
  } else if (key == "stack-probe-size") {
    if (number_or(value, probe_interval) < probe_interval) unsupported("a \"stack-probe-size\" under ", probe_interval);
  } else if (key == "probe-stack") {
    function.flags |= probe_stack;
  } else if (key == "stackrealign") {
    function.flags |= realign_stack;
  } else if (key == "no-builtins") {
    function.flags |= no_builtin;
  } else if (key == "no-jump-tables" && value == "true") {
    function.flags |= no_jump_tables;
  } else if (key == "disable-tail-calls" && value == "true") {
    function.flags |= no_tail_calls;
  } else if (key != "use-soft-float" || function.features.find("+soft-float") == std::string_view::npos) {
    // The feature, which sorts before the attribute, lets each target take soft float or refuse it.
    check_not_refused(key, value);
  }
}

void AttributeSet::merge(const AttributeSet& other) {
  const ir::FunctionAttributes& added = other.function;
  function.flags |= added.flags;
  function.frame_pointer = std::max(function.frame_pointer, added.frame_pointer);
  function.stack_protector = std::max(function.stack_protector, added.stack_protector);
  if (added.protector_buffer_size != no_attributes.function.protector_buffer_size)
    function.protector_buffer_size = added.protector_buffer_size;
  if (!added.cpu.empty()) function.cpu = added.cpu;
  if (!added.features.empty()) function.features = added.features;
  param.alignment = std::max(param.alignment, other.param.alignment);
  param.stack_align_log2 = std::max(param.stack_align_log2, other.param.stack_align_log2);
}

void ParamAttributes::apply_to(Param& param, const ir::TypeTable& table) const {
  param.attributes |= flags;
  if (stack_align_log2) param.align_log2 = stack_align_log2;
  param.dereferenceable = std::max(param.dereferenceable, dereferenceable);
  if (pointee.is_void()) return;
  if (!param.type.is_pointer()) fail("byval, sret and elementtype apply only to pointers");
  param.size = table.size(pointee);
  if (flags & Param::by_value) param.align_log2 = floor_log2(alignment ? alignment : table.alignment(pointee));
}

u64 AttributeList::alignment(u32 index) const {
  const auto found = std::ranges::find(params, index, &ParamAttributes::index);
  return found != params.end() && found->alignment ? found->alignment : 1;
}

}  // namespace lathe::read
