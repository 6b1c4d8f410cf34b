#include "ir/printer_instruction.h"

#include <algorithm>
#include <unordered_map>

#include "ir/printer_syntax.h"

namespace lathe::ir {
namespace {

using syntax::add_item;
using syntax::hex;
using syntax::scalar_constant;

std::string wide_constant(Type type, Span<const u64> words) {
  if (type == types::f80) return concat("0xK", hex(words[1], 4), hex(words[0], 16));
  if (type.is_float()) return concat(type == types::f128 ? "0xL" : "0xM", hex(words[0], 16), hex(words[1], 16));
  while (words.size() > 1 && words.back() == 0) words = words.first(words.size() - 1);
  if (words.size() == 1) return concat(words[0]);
  std::string text = "u0x";
  for (size_t index = words.size(); index-- > 0;) text += hex(words[index], 16);
  return text;
}

std::string lower_case(std::string digits) {
  for (char& digit : digits) digit |= 32;
  return digits;
}

// How an intrinsic's name spells a type.
std::string mangle(Type type) {
  if (type.is_vector()) return concat('v', type.lanes(), mangle(type.element()));
  if (type.is_pointer()) return concat('p', type.address_space());
  if (type == types::bf16) return "bf16";
  if (type == types::double_double) return "ppcf128";
  return concat(type.is_float() ? 'f' : 'i', type.bits());
}

constexpr u32 wrap_flags = flag::no_unsigned_wrap | flag::no_signed_wrap;
constexpr u32 fast_math_flags = flag::no_nans | flag::no_infinities | flag::no_signed_zeros | flag::allow_reciprocal |
                                flag::allow_contraction | flag::approximate | flag::allow_reassociation;

// The flags that LLVM's syntax allows on the instruction.
u32 printable_flags(const Inst& inst) {
  const PayloadKind payload = info(inst.op()).payload;
  if (payload != PayloadKind::flags && payload != PayloadKind::predicate && payload != PayloadKind::reduction) return 0;
  switch (inst.op()) {
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::shl:
    case Op::trunc: return inst.flags() & wrap_flags;
    case Op::udiv:
    case Op::sdiv:
    case Op::lshr:
    case Op::ashr: return inst.flags() & flag::exact;
    case Op::bit_or: return inst.flags() & flag::disjoint;
    case Op::zext:
    case Op::uitofp: return inst.flags() & flag::non_negative;
    case Op::ptr_add: return inst.flags() & flag::in_bounds;
    case Op::sitofp:
    case Op::bitcast: return 0;
    default: return inst.op() == Op::fcmp || inst.type().element().is_float() ? inst.flags() & fast_math_flags : 0;
  }
}

// Each is preceded by a space.
std::string flag_names(u32 flags) {
  using namespace flag;
  static constexpr std::pair<u32, std::string_view> names[] = {{no_unsigned_wrap, "nuw"},
                                                               {no_signed_wrap, "nsw"},
                                                               {exact, "exact"},
                                                               {disjoint, "disjoint"},
                                                               {non_negative, "nneg"},
                                                               {in_bounds, "inbounds"},
                                                               {no_nans, "nnan"},
                                                               {no_infinities, "ninf"},
                                                               {no_signed_zeros, "nsz"},
                                                               {allow_reciprocal, "arcp"},
                                                               {allow_contraction, "contract"},
                                                               {approximate, "afn"},
                                                               {allow_reassociation, "reassoc"}};
  std::string text;
  for (const auto& [bit, name] : names)
    if (flags & bit) append(text, ' ', name);
  return text;
}

// The name of LLVM's instruction or intrinsic, which mostly differs from ours only in punctuation.
std::string llvm_name(Op op) {
  if (op == Op::ftrunc) return "trunc";
  std::string name(to_string(op));
  if (name.starts_with("bit_")) name.erase(0, 4);
  std::ranges::replace(name, '_', '.');
  return name;
}

// For each argument of an inline assembly statement, whether it is the address of its operand.
std::vector<bool> indirect_arguments(std::string_view constraints) {
  std::vector<bool> indirect;
  while (!constraints.empty()) {
    const std::string_view one = constraints.substr(0, constraints.find(','));
    constraints.remove_prefix(std::min(one.size() + 1, constraints.size()));
    const bool is_indirect = one.starts_with('*') || one.starts_with("=*");
    if (is_indirect || one.find_first_of("=~!") != 0) indirect.push_back(is_indirect);
  }
  return indirect;
}

std::string assembly_callee(const InlineAsm& assembly) {
  return concat("asm ", assembly.has_side_effects ? "sideeffect " : "", assembly.aligns_stack ? "alignstack " : "",
                assembly.is_intel ? "inteldialect " : "", syntax::in_quotes(assembly.text), ", ",
                syntax::in_quotes(assembly.constraints));
}

}  // namespace

InstructionPrinter::InstructionPrinter(const Function& function)
    : out{.id = function.id()}, function_(function), module_(function.module()) {}

void InstructionPrinter::name_by_addresses() {
  numbers_.resize(function_.insts.size());
  labels_.resize(function_.block_count());
  std::unordered_map<std::string, u32> uses;
  u32 count = 0;
  for (const BlockId block : function_.order) {
    std::string address;
    for (const Value value : IdRange<Value>{function_.blocks[block].first, function_.terminator(block).index + 1}) {
      if (function_[value].has(OpInfo::leaf)) continue;
      if (!function_.type(value).is_void()) numbers_[value.index] = count++;
      if (address.empty() && function_.op(value) != Op::phi) address = address_of(value);
    }
    const std::string base = block == function_.entry() ? "entry" : "at_" + address;
    const u32 earlier = uses[base]++;
    labels_[block.index] = earlier ? concat(base, '.', earlier) : base;
  }
}

std::string InstructionPrinter::label(BlockId block) const {
  return is_lifted() ? labels_[block.index] : concat('b', block.index);
}

std::string InstructionPrinter::address_of(Value value) const {
  if (!function_.locations[value]) return "";
  const u32 address = function_.tables().locations[function_.locations[value]].line;
  return lower_case(hex(address, floor_log2(address | 1) / 4 + 1));
}

std::string InstructionPrinter::spell(Type type) const { return syntax::type_name(module_.types, type); }

std::string InstructionPrinter::type_of(Value value) const {
  if (function_.type(value) != types::results) return spell(function_.type(value));
  std::string list;
  for (u32 next = value.index + 1; next < function_.insts.size() && function_.op(Value(next)) == Op::result; ++next)
    add_item(list, type_of(Value(next)));
  return concat("{ ", list, " }");
}

std::string InstructionPrinter::assignment(Value value) const {
  return function_.type(value).is_void() ? "" : concat("%v", number(value), " = ");
}

std::string InstructionPrinter::name(Value value) {
  return function_[value].has(OpInfo::leaf) ? leaf(value) : concat("%v", number(value));
}

std::string InstructionPrinter::address_as(Type type, const std::string& pointer) const {
  if (type == module_.pointer_type) return pointer;
  return concat(type.is_pointer() ? "addrspacecast" : "ptrtoint", " (ptr ", pointer, " to ", type, ')');
}

std::string InstructionPrinter::leaf(Value value) {
  const Inst& inst = function_[value];
  switch (inst.op()) {
    case Op::argument: return concat("%a", inst.payload());
    case Op::constant: return scalar_constant(inst.type(), inst.bits(), is_lifted());
    case Op::wide_constant: return wide_constant(inst.type(), function_.wide_words(inst));
    case Op::zero_aggregate: return "zeroinitializer";
    case Op::undef: return "undef";
    case Op::stack_slot: return concat("%slot", inst.payload());
    case Op::global_address:
      return address_as(inst.type(), syntax::global_address(module_, inst.global(), inst.offset()));
    case Op::vector_constant: {
      std::string lanes;
      for (const Value lane : function_.operands(inst)) add_item(lanes, typed(lane));
      return concat('<', lanes, '>');
    }
    case Op::external_address: {
      const std::string routine = syntax::identifier('@', function_.tables().externals[inst.payload()]);
      declare(concat("declare void ", routine, "()"));
      return address_as(inst.type(), routine);
    }
    case Op::block_address: {
      const BlockId block = function_.labels[inst.payload()].block;
      if (!block) return scalar_constant(inst.type(), 1);
      return address_as(inst.type(),
                        concat("blockaddress(", syntax::global_name(module_, out.id), ", %", label(block), ')'));
    }
    // Taken out at each use, because nothing can follow an invoke in its block.
    case Op::result: return temporary("extractvalue ", typed(producer(value)), ", ", inst.payload());
    default: return concat("%v", number(value));
  }
}

void InstructionPrinter::declare(std::string declaration) {
  if (declared_.insert(declaration).second) out.declarations.push_back(std::move(declaration));
}

InstructionPrinter::Arguments InstructionPrinter::arguments(Value value) {
  Arguments list;
  for (const Value operand : function_.operands(value)) list.push_back({type_of(operand), name(operand)});
  return list;
}

std::string InstructionPrinter::spell_intrinsic(const std::string& result, std::string_view base,
                                                std::initializer_list<Type> overloads, const Arguments& list,
                                                u32 flags) {
  std::string callee = concat("llvm.", base);
  for (const Type type : overloads) append(callee, '.', mangle(type));
  std::string params;
  std::string values;
  for (const Argument& argument : list) {
    add_item(params, argument.type);
    add_item(values, concat(argument.type, argument.attributes, ' ', argument.value));
  }
  const std::string head = concat(result, ' ', syntax::identifier('@', callee));
  declare(concat("declare ", head, '(', params, ')'));
  return concat("call", flag_names(flags), ' ', head, '(', values, ')', function_.is_strict ? " strictfp" : "");
}

std::string InstructionPrinter::call_intrinsic(Value value, std::string_view base,
                                               std::initializer_list<Type> overloads, const Arguments& extra) {
  Arguments list = arguments(value);
  list.insert(list.end(), extra.begin(), extra.end());
  return spell_intrinsic(type_of(value), base, overloads, list, printable_flags(function_[value]));
}

void InstructionPrinter::print(Value value) {
  std::string text = function_.is_strict ? constrained(value) : "";
  if (text.empty()) text = expression(value);
  line(assignment(value), text);
}

std::string InstructionPrinter::expression(Value value) {
  using enum Op;
  const Inst& inst = function_[value];
  const Op op = inst.op();
  const Type type = inst.type();
  const std::string flags = flag_names(printable_flags(inst));
  // Naming an operand may print a line, so the order must not be left to the C++ compiler.
  auto all_operands = [&] {
    std::string list;
    for (const Value operand : function_.operands(inst)) add_item(list, typed(operand));
    return list;
  };
  auto pair = [&] {
    const std::string first = typed(inst[0]);
    return concat(first, ", ", name(inst[1]));
  };
  // clang-format off
  switch (op) {
    case add: case sub: case mul: case udiv: case sdiv: case urem: case srem: case bit_and: case bit_or: case bit_xor:
    case shl: case lshr: case ashr: case fadd: case fsub: case fmul: case fdiv: case frem:
      return concat(llvm_name(op), flags, ' ', pair());
    case icmp: case fcmp:
      return concat(op, flags, ' ', inst.predicate(), ' ', pair());
    case fneg: case select: case freeze:
      return concat(op, flags, ' ', all_operands());
    case fshl: case fshr: case smin: case smax: case umin: case umax: case uadd_sat: case sadd_sat: case usub_sat:
    case ssub_sat: case ushl_sat: case sshl_sat: case ctpop: case bswap: case bitreverse: case fabs: case copysign:
    case sqrt: case fma: case fmuladd: case minnum: case maxnum: case minimum: case maximum: case floor: case ceil:
    case ftrunc: case rint: case nearbyint: case round: case roundeven:
      return call_intrinsic(value, llvm_name(op), {type});
    case abs: case ctlz: case cttz:
      return call_intrinsic(value, llvm_name(op), {type}, {{"i1", inst.flags() & flag::zero_is_poison ? "true" : "false"}});
    case uadd_overflow: case sadd_overflow: case usub_overflow: case ssub_overflow: case umul_overflow: case smul_overflow:
      return overflow(value);
    case trunc: case zext: case sext: case fptrunc: case fpext: case fptoui: case fptosi: case uitofp: case sitofp:
      return conversion(concat(op, flags), value);
    case fptoui_sat: case fptosi_sat:
      return call_intrinsic(value, llvm_name(op), {type, function_.type(inst[0])});
    case lane_compare: case lane_select: case lane_signs: case shl_all: case lshr_all: case ashr_all: case convert_low:
    case pack_signed: case pack_unsigned: case umul_halves: case smul_halves: case uaverage:
      return lane_operation(value);
    case build_vector: case build_aggregate:
      return build(value);
    case load: case store: case atomic_rmw: case cmpxchg: case fence:
      return memory(value);
    case memcpy: case memmove: case memset:
      return block_operation(value);
    case call: case inline_asm:
      return spell_call(value);
    case intrinsic: case pure_intrinsic:
      return call_intrinsic(value, module_[inst.global()].name.substr(std::string_view("llvm.").size()), {});
    case rotl: case rotr: {
      const Arguments list = arguments(value);
      return spell_intrinsic(spell(type), op == rotl ? "fshl" : "fshr", {type}, {list[0], list[0], list[1]});
    }
    // clang-format on
    case umul_high: return high_product(value, "zext");
    case smul_high: return high_product(value, "sext");
    case ptr_add: return concat("getelementptr", flags, " i8, ", all_operands());
    case is_fpclass:
      return call_intrinsic(value, llvm_name(op), {function_.type(inst[0])}, {{"i32", concat(inst.payload())}});
    case math: return spell_math(value);
    case bitcast: return spell_bitcast(value);
    case join_words:
    case word_of: return word_cast(value);
    case extract_lane: return "extractelement " + all_operands();
    case insert_lane: return "insertelement " + all_operands();
    case shuffle: return concat("shufflevector ", all_operands(), ", ", spell_mask(value));
    case reduce: return reduction(value);
    case extract_value: return concat("extractvalue ", all_operands(), ", ", inst.payload());
    case insert_value: return concat("insertvalue ", all_operands(), ", ", inst.payload());
    case cmpxchg_pair: return exchange_pair(value);
    case lane_load:
    case masked_load: return masked(value, "masked.load", 0);
    case lane_store:
    case masked_store: return masked(value, "masked.store", 1);
    case gather: return masked(value, "masked.gather", 0);
    case scatter: return masked(value, "masked.scatter", 1);
    case expand_load: return masked(value, "masked.expandload", 0);
    case compress_store: return masked(value, "masked.compressstore", 1);
    case landing_pad: return spell_landing_pad(value);
    default: return machine_operation(value);
  }
}

// The form that a floating-point operation takes in a strict function, or nothing if it has no other.
std::string InstructionPrinter::constrained(Value value) {
  using enum Op;
  const Inst& inst = function_[value];
  const Op op = inst.op();
  auto is_one_of = [&](std::initializer_list<Op> ops) { return std::ranges::find(ops, op) != ops.end(); };
  const bool takes_rounding =
      is_one_of({fadd, fsub, fmul, fdiv, frem, sqrt, fma, fmuladd, rint, nearbyint, fptrunc, uitofp, sitofp});
  if (!takes_rounding && !is_one_of({minnum, maxnum, minimum, maximum, floor, ceil, ftrunc, round, roundeven, fcmp,
                                     fpext, fptoui, fptosi}))
    return "";
  const Predicate predicate = inst.predicate();
  if (op == fcmp && (predicate == Predicate::f_false || predicate == Predicate::f_true)) return "";

  std::string base = "experimental.constrained." + llvm_name(op);
  Arguments extra;
  if (op == fcmp) extra.push_back({"metadata", concat("!\"", predicate, '"')});
  if (op == fcmp && inst.flags() & flag::signaling) base += 's';
  if (takes_rounding) extra.push_back({"metadata", "!\"round.dynamic\""});
  extra.push_back({"metadata", "!\"fpexcept.strict\""});
  const Type source = function_.type(inst[0]);
  if (op == fcmp || source == inst.type()) return call_intrinsic(value, base, {source}, extra);
  Arguments list = arguments(value);
  list.insert(list.end(), extra.begin(), extra.end());
  return spell_intrinsic(type_of(value), base, {inst.type(), source}, list);
}

std::string InstructionPrinter::conversion(std::string_view opcode, Value value) {
  return concat(opcode, ' ', typed(function_[value][0]), " to ", type_of(value));
}

// LLVM's bitcast cannot make or unmake a pointer, so those go by way of an integer.
std::string InstructionPrinter::spell_bitcast(Value value) {
  const Type to = function_.type(value);
  const Type from = function_.type(function_[value][0]);
  const bool from_pointer = from.kind() == TypeKind::pointer;
  const bool to_pointer = to.kind() == TypeKind::pointer;
  if (from == to || (!from_pointer && !to_pointer)) return conversion("bitcast", value);
  if (to == from.as_integer()) return conversion("ptrtoint", value);
  if (from == to.as_integer()) return conversion("inttoptr", value);
  std::string bits = typed(function_[value][0]);
  if (from_pointer) bits = concat(from.as_integer(), ' ', temporary("ptrtoint ", bits, " to ", from.as_integer()));
  if (!to_pointer) return concat("bitcast ", bits, " to ", to);
  return concat("inttoptr ", to.as_integer(), ' ', temporary("bitcast ", bits, " to ", to.as_integer()), " to ", to);
}

std::string InstructionPrinter::high_product(Value value, std::string_view extension) {
  const Inst& inst = function_[value];
  const u32 bits = inst.type().element_bits();
  const Type lane = Type::integer(bits * 2);
  const Type wide = inst.type().with_element(lane);
  const std::string left = temporary(extension, ' ', typed(inst[0]), " to ", wide);
  const std::string right = temporary(extension, ' ', typed(inst[1]), " to ", wide);
  const std::string product = temporary("mul ", wide, ' ', left, ", ", right);
  const std::string amount = wide.is_vector() ? concat("splat (", lane, ' ', bits, ')') : concat(bits);
  return concat("trunc ", wide, ' ', temporary("lshr ", wide, ' ', product, ", ", amount), " to ", inst.type());
}

std::string InstructionPrinter::word_cast(Value value) {
  const Inst& inst = function_[value];
  if (inst.op() == Op::word_of) {
    const Type whole = function_.type(inst[0]).as_integer();
    const std::string bits = temporary("bitcast ", typed(inst[0]), " to ", whole);
    const std::string word = temporary("lshr ", whole, ' ', bits, ", ", inst.payload() * inst.type().bits());
    return concat("trunc ", whole, ' ', word, " to ", inst.type());
  }
  const Type whole = inst.type().as_integer();
  const std::string low = temporary("zext ", typed(inst[0]), " to ", whole);
  const std::string high = temporary("zext ", typed(inst[1]), " to ", whole);
  const std::string shifted = temporary("shl ", whole, ' ', high, ", ", whole.bits() / 2);
  return concat("bitcast ", whole, ' ', temporary("or ", whole, ' ', low, ", ", shifted), " to ", inst.type());
}

std::string InstructionPrinter::overflow(Value value) {
  const Inst& inst = function_[value];
  const Type type = function_.type(inst[0]);
  const std::string both = concat("{ ", type, ", ", inst.type(), " }");
  const std::string base = concat(to_string(inst.op()).substr(0, 4), ".with.overflow");
  return concat("extractvalue ", both, ' ', temporary(spell_intrinsic(both, base, {type}, arguments(value))), ", 1");
}

std::string InstructionPrinter::spell_math(Value value) {
  using enum MathFunction;
  const Inst& inst = function_[value];
  const auto routine = static_cast<MathFunction>(inst.payload() & 255);
  const Span<const Value> operands = function_.operands(inst);
  const Type type = function_.type(operands[0]);
  const std::string_view base = to_string(routine);
  switch (routine) {
    case powi:
    case ldexp: return call_intrinsic(value, base, {type, function_.type(operands[1])});
    case frexp: return call_intrinsic(value, base, {type, module_.types[inst.type()].member(1)});
    case lround:
    case llround:
    case lrint:
    case llrint: return call_intrinsic(value, base, {inst.type(), type});
    default: return call_intrinsic(value, base, {type});
  }
}

std::string InstructionPrinter::reduction(Value value) {
  const Inst& inst = function_[value];
  std::string kind = llvm_name(inst.reduction());
  if (inst.reduction() == Op::minnum || inst.reduction() == Op::maxnum) kind = 'f' + kind.substr(0, 3);
  if (inst.reduction() == Op::minimum || inst.reduction() == Op::maximum) kind = 'f' + kind;
  return call_intrinsic(value, "vector.reduce." + kind, {function_.type(function_.operands(inst).back())});
}

std::string InstructionPrinter::spell_mask(Value value) {
  const Inst& inst = function_[value];
  std::string lanes;
  for (const i32 lane : function_.mask(inst)) add_item(lanes, lane < 0 ? "i32 poison" : concat("i32 ", lane));
  return concat('<', inst.type().lanes(), " x i32> <", lanes, '>');
}

std::string InstructionPrinter::pack(const std::string& type, Span<const Value> members) {
  std::string whole = "undef";
  for (u32 index = 0; index < members.size(); ++index)
    whole = temporary("insertvalue ", type, ' ', whole, ", ", typed(members[index]), ", ", index);
  return concat(type, ' ', whole);
}

std::string InstructionPrinter::build(Value value) {
  const Span<const Value> parts = function_.operands(value);
  const std::string type = type_of(value);
  if (parts.empty()) return concat("freeze ", type, " zeroinitializer");
  const u32 last = parts.size() - 1;
  if (function_.op(value) == Op::build_aggregate) {
    const std::string rest = pack(type, parts.first(last));
    return concat("insertvalue ", rest, ", ", typed(parts[last]), ", ", last);
  }
  std::string whole = "undef";
  for (u32 index = 0;; ++index) {
    const std::string step = concat("insertelement ", type, ' ', whole, ", ", typed(parts[index]), ", i32 ", index);
    if (index == last) return step;
    whole = temporary(step);
  }
}

std::string InstructionPrinter::machine_operation(Value value) {
  const Inst& inst = function_[value];
  const u32 payload = inst.payload();
  const Type pointer = module_.pointer_type;
  auto number = [](u32 content) { return Argument{"i32", concat(content)}; };
  auto global = [&] { return Argument{"ptr", syntax::global_address(module_, inst.global(), 0)}; };
  switch (inst.op()) {
    case Op::prefetch:
      return call_intrinsic(
          value, "prefetch", {function_.type(inst[0])},
          {number(inst.prefetch().is_write), number(inst.prefetch().locality), number(!inst.prefetch().is_code)});
    case Op::tls_address: return call_intrinsic(value, "threadlocal.address", {pointer}, {global()});
    case Op::dynamic_alloca: return concat("alloca i8, ", typed(inst[0]), ", align ", u64{1} << payload);
    case Op::stack_save: return call_intrinsic(value, "stacksave", {pointer});
    case Op::stack_restore: return call_intrinsic(value, "stackrestore", {pointer});
    case Op::lifetime_start:
    case Op::lifetime_end:
      return call_intrinsic(value, llvm_name(inst.op()), {pointer}, {{"ptr", concat("%slot", payload)}});
    case Op::va_start:
    case Op::va_copy: return call_intrinsic(value, to_string(inst.op()), {pointer});
    case Op::va_arg: return concat("va_arg ", typed(inst[0]), ", ", type_of(value));
    case Op::frame_address: return call_intrinsic(value, "frameaddress", {pointer}, {number(payload)});
    case Op::return_address: return call_intrinsic(value, "returnaddress", {}, {number(payload)});
    case Op::return_address_slot: return call_intrinsic(value, "addressofreturnaddress", {pointer});
    case Op::thread_pointer: return call_intrinsic(value, "thread.pointer", {pointer});
    case Op::stack_guard: return call_intrinsic(value, "stackguard", {});
    case Op::cycle_counter: return call_intrinsic(value, "readcyclecounter", {});
    case Op::builtin_setjmp: return call_intrinsic(value, "eh.sjlj.setjmp", {});
    case Op::builtin_longjmp: return call_intrinsic(value, "eh.sjlj.longjmp", {});
    case Op::eh_type_id: return call_intrinsic(value, "eh.typeid.for", {pointer}, {global()});
    case Op::assume: return call_intrinsic(value, "assume", {});
    case Op::is_constant: return call_intrinsic(value, "is.constant", {function_.type(inst[0])});
    case Op::object_size:
      return call_intrinsic(value, "objectsize", {inst.type(), function_.type(inst[0])},
                            {{"i1", payload ? "true" : "false"}, {"i1", "true"}, {"i1", "false"}});
    case Op::trap:
      if (const TrapKind kind = inst.trap().kind; kind != TrapKind::sanitizer)
        return call_intrinsic(value, kind == TrapKind::debug ? "debugtrap" : "trap", {});
      return call_intrinsic(value, "ubsantrap", {}, {{"i8", concat(u32{inst.trap().code})}});
    default: return unknown(value);
  }
}

// An operation with no spelling yet still shows in a dump, as a call that will not link.
std::string InstructionPrinter::unknown(Value value) {
  std::string list;
  for (const Value operand : function_.operands(value)) add_item(list, typed(operand));
  const Inst& inst = function_[value];
  if (info(inst.op()).payload != PayloadKind::none) add_item(list, concat("i32 ", inst.payload()));
  declare(concat("declare void @lathe.", inst.op(), "()"));
  return concat("call ", type_of(value), " @lathe.", inst.op(), '(', list, ')');
}

std::string InstructionPrinter::spell_landing_pad(Value value) {
  const LandingPad& pad = function_.tables().landing_pads[function_[value].payload()];
  std::string text = concat("landingpad ", type_of(value), pad.is_cleanup ? " cleanup" : "");
  for (const LandingPad::Clause& clause : pad.clauses) {
    std::string list;
    for (const GlobalId type : clause.types) add_item(list, "ptr " + syntax::global_address(module_, type, 0));
    if (!clause.is_filter) {
      append(text, " catch ", list);
    } else {
      append(text, " filter [", clause.types.size(), " x ptr] ", list.empty() ? "zeroinitializer" : '[' + list + ']');
    }
  }
  return text;
}

std::string InstructionPrinter::spell_call(Value value) {
  using namespace attribute;
  static constexpr std::string_view tail_calls[] = {"call", "tail call", "musttail call"};
  constexpr u32 call_attributes = no_unwind | no_return | returns_twice | cold | no_builtin | writes_no_memory |
                                  reads_no_memory | argument_memory_only | will_return;
  const Inst& inst = function_[value];
  const Call& details = function_.call(inst);
  const Signature& signature = details.signature;
  const Span<const Value> operands = function_.operands(inst);
  const std::vector<bool> indirect = indirect_arguments(details.assembly ? details.assembly->constraints : "");

  std::string list;
  std::string fixed_params;
  for (u32 index = 0; index < signature.params.size(); ++index) {
    const Param& param = signature.params[index];
    if (!param.has(Param::variadic)) add_item(fixed_params, spell(param.type));
    add_item(list, syntax::parameter(module_.types, signature, index));
    if (index < indirect.size() && indirect[index]) {
      const bool fits_register = std::has_single_bit(param.size) && param.size <= 8;
      append(list, " elementtype(", fits_register ? concat('i', param.size * 8) : syntax::byte_array(param.size), ')');
    }
    append(list, ' ', name(operands[index]));
  }
  std::string type = syntax::result_type(module_.types, signature);
  if (signature.is_variadic) {
    add_item(fixed_params, "...");
    append(type, " (", fixed_params, ')');
    if (details.tail == TailCall::required) add_item(list, "...");
  }
  const std::string callee = details.assembly ? assembly_callee(*details.assembly) : name(operands.back());
  const std::string_view opcode = inst.op() == Op::invoke   ? "invoke"
                                  : inst.op() == Op::asm_br ? "callbr"
                                                            : tail_calls[static_cast<u8>(details.tail)];
  return concat(
      opcode, ' ', syntax::call_prefix(signature), type, ' ', callee, '(', list, ')',
      syntax::attribute_flags((details.attributes & call_attributes) | (function_.is_strict ? strict_fp : 0)));
}

}  // namespace lathe::ir
