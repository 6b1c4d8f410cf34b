// Decodes instruction records and hands them to a BodyBuilder.
//
// Values are numbered in order: the module's, then the arguments, the function's constants, and each instruction that
// has a result. Most operands are written as a distance back from the next number. One that points ahead is followed
// by its type, unless the instruction implies it.

#include "read/bitcode/function_reader.h"

#include <algorithm>
#include <utility>

#include "read/alias_tags.h"
#include "read/bitcode/debug_metadata.h"
#include "read/bitcode/leaf_cache.h"
#include "read/body_builder.h"

namespace lathe::read::bitcode {
namespace {

using Code = FunctionCode;
using Entry = Bitstream::Entry;

// Bitcode has an instruction's flags in the order of Lathe's, from bit 0; or from bit 1, for fast math.
u32 decode_flags(u64 written, u32 allowed) {
  if (allowed == fast_math_flags) written >>= 1;
  return written * (allowed & -allowed) & allowed;
}

class FunctionReader final : private OperandSource, private BlockAddressSource, private TagSource {
 public:
  FunctionReader(const ModuleTables& tables, ir::Function& function, u32 level)
      : tables_(tables),
        function_(function),
        arena_(function.arena()),
        stream_(tables.input, tables.bodies[function.id().index], arena_),
        record_(stream_.record()),
        first_local_(tables.builder.constants.end()),
        body_(tables.builder, function, level, *this, first_local_ + function.signature.params.size()),
        values_(arena_),
        ahead_(arena_),
        operands_(arena_),
        targets_(arena_),
        terminators_(arena_),
        debug_(tables, function, values_, first_local_) {}

  void read() {
    reserve();
    for (u32 i = 0; i < function_.signature.params.size(); ++i) values_.push_back(body_.build.argument(i));
    try {
      for (Entry entry = stream_.next(); entry != Entry::end; entry = stream_.next()) {
        if (entry == Entry::record) {
          read_record();
        } else {
          read_block(stream_.block());
        }
      }
    } catch (Error& error) {
      append(error.message, " (instruction ", instruction_count_ + 1, ')');
      throw;
    }
    if (function_.order.empty() || body_.build.current_block()) fail("a block has no terminator");
    if (ahead_.size() > values_.size()) fail("a value is used but never defined");
    for (const ModuleTables::Label& label : tables_.labels_of(function_.id()))
      function_.labels.push_back({block(label.block), label.global});
    try {
      body_.finish();
    } catch (Error& error) {
      if (blamed_) append(error.message, " (block ", blamed_.index, ')');
      throw;
    }
  }

 private:
  // Instructions take about 40 bits each, so the arrays seldom have to move.
  void reserve() {
    const u32 expected = std::min<u64>(stream_.bits_left() / 32, 1 << 20) + 16;
    body_.build.reserve(expected);
    values_.reserve(expected);
  }

  // Operands.

  u32 next_number() const { return first_local_ + values_.size(); }
  Type take_type() { return tables_.types[record_.take()]; }
  u32 take_flags(u32 allowed) { return decode_flags(record_.take_or(0), allowed); }
  u32 take_number() { return next_number() - static_cast<u32>(record_.take()); }
  const Constant& constant(u32 number) const { return body_.constants[ConstantId(number)]; }
  const Constant& take_constant() { return constant(take_number()); }

  BlockId block(u64 number) const {
    if (number >= block_count_) fail("there is no block number ", number);
    return BlockId(number);
  }
  BlockId take_block() { return block(record_.take()); }

  Value defined_value(u32 number) {
    const u32 local = number - first_local_;
    if (local < values_.size() && values_[local]) [[likely]] {
      return body_.use(values_[local]);
    }
    return materialize(number);
  }
  Value materialize(u32 number) {
    if (number < first_local_)
      if (const Value known = module_leaves_.find(number)) return known;
    const Value value = body_.materialize(constant(number));
    if (!function_[value].has(ir::OpInfo::leaf)) return value;
    if (number >= first_local_) return values_[number - first_local_] = value;
    module_leaves_.add(number, value);
    return value;
  }
  Value later_value(u32 number, Type type) {
    const u32 local = number - first_local_;
    if (local - values_.size() > stream_.bits_left()) fail("a value is used but never defined");
    if (local >= ahead_.size()) ahead_.resize(local + 1);
    if (!ahead_[local]) ahead_[local] = body_.build.placeholder(value_type(type));
    body_.expect_type(ahead_[local], type);
    return body_.use(ahead_[local]);
  }
  Value take_value(Type implied) {
    const u32 number = take_number();
    return number < next_number() ? defined_value(number) : later_value(number, implied);
  }
  Value take_value() {
    const u32 number = take_number();
    return number < next_number() ? defined_value(number) : later_value(number, take_type());
  }
  // Switch cases and the sizes of allocas are written as plain numbers.
  Value absolute_value(u64 number, Type type) {
    return number < next_number() ? defined_value(number) : later_value(number, type);
  }

  void define(Value value) {
    const u32 local = values_.size();
    if (local < ahead_.size() && ahead_[local]) [[unlikely]] {
      body_.resolve(ahead_[local], value);
    }
    values_.push_back(value);
  }

  Value phi_operand(u32 number, Type) override {
    if (number >= next_number()) fail("a phi uses a value that is never defined");
    const bool is_built = number >= first_local_ && values_[number - first_local_];
    return is_built ? values_[number - first_local_] : materialize(number);
  }

  std::string_view metadata_string(u32 number) override { return nodes().string(number); }

  void blame(Value instruction) override {
    for (u32 number = 0; number < block_count_; ++number)
      if (function_.blocks[BlockId(number)].first <= instruction.index) blamed_ = BlockId(number);
  }

  Constant block_address(Type type, GlobalId function, u64 number) override {
    if (function != function_.id()) unsupported("the address of a block in another function");
    return Constant::of(Constant::Kind::block_address, type, block(number).index);
  }

  // Blocks of the bitstream.

  void read_block(const Block& inner) {
    if (inner.kind == BlockKind::constants) {
      read_constants(inner);
    } else if (inner.kind == BlockKind::metadata) {
      metadata_block_ = inner;
    } else if (inner.kind == BlockKind::metadata_attachments && (body_.build.is_optimizing() || debug_.is_wanted())) {
      read_attachments(inner);
    }
  }

  // Each is built when it is first used.
  void read_constants(const Block& inner) {
    if (body_.constants.end() != next_number()) fail("constants come after instructions");
    read_constant_block(Bitstream(tables_.input, inner, arena_), tables_.types, body_.constants, *this, arena_);
    values_.resize(body_.constants.end() - first_local_);
  }

  const NodeIndex& nodes() {
    if (!nodes_) nodes_.emplace(tables_.input, metadata_block_, &*tables_.nodes, arena_);
    return *nodes_;
  }
  NodeReader& node_reader() { return node_reader_ ? *node_reader_ : node_reader_.emplace(nodes(), arena_); }

  // A record is an instruction's position, then pairs of a kind and a node. The function's own has only the pairs.
  void read_attachments(const Block& inner) {
    constexpr u64 alias_kind = 1;
    constexpr u64 profile_kind = 2;
    for (Bitstream stream(tables_.input, inner, arena_); stream.next_record();) {
      const Span<const u64> fields = stream.record().peek();
      if (fields.size() % 2 == 0) debug_.read_attachments(fields);
      if (!body_.build.is_optimizing()) return;
      for (size_t i = 1; i < fields.size() && fields.size() % 2 == 1; i += 2) {
        if (fields[i] == profile_kind) read_weights(fields[0], fields[i + 1]);
        if (fields[i] == alias_kind && fields[0] < last_built_.size())
          if (const Value access = last_built_[fields[0]]) body_.set_alias_class(access, alias_class(fields[i + 1]));
      }
    }
  }

  // A tag that only this function uses is among its own nodes.
  ir::AliasClass alias_class(u64 tag) {
    if (tag >= nodes().end()) return {};
    auto classify = [&] { return static_cast<u16>(std::bit_cast<u16>(classify_tag(*this, tag + 1)) + 1); };
    const u32 shared = tables_.nodes->end();
    u16 known = 0;
    if (tag < shared) {
      std::atomic<u16>& entry = tables_.alias_classes[tag];
      if (!(known = entry.load(std::memory_order_relaxed))) entry.store(known = classify(), std::memory_order_relaxed);
    } else {
      own_alias_classes_.resize(nodes().end() - shared);
      if (!(known = own_alias_classes_[tag - shared])) own_alias_classes_[tag - shared] = known = classify();
    }
    return std::bit_cast<ir::AliasClass>(static_cast<u16>(known - 1));
  }

  // These three take a node's number plus one, as a tuple's operands are written.
  Span<const u64> operands(u64 node) override { return node_reader().tuple(node - 1); }
  std::string_view string(u64 node) override { return nodes().string(node - 1); }
  std::optional<u64> number(u64 node) override {
    const std::optional<u32> value = node_reader().value(node - 1);
    return value ? std::optional(constant(*value).word(0)) : std::nullopt;
  }

  void read_weights(u64 instruction, u64 node) {
    const u32* terminator = std::lower_bound(terminators_.begin(), terminators_.end(), instruction);
    if (terminator == terminators_.end() || *terminator != instruction) return;
    const Span<const u64> fields = operands(node + 1);
    if (fields.empty() || string(fields[0]) != "branch_weights") return;
    Vec<u32> weights(arena_);
    for (const u64 field : fields)
      if (const std::optional<u64> weight = number(field)) weights.push_back(std::min(*weight, low_mask(32)));
    body_.set_weights(BlockId(terminator - terminators_.begin()), weights);
  }

  // Records.

  void read_record() {
    const auto code = record_.code<Code>();
    switch (code) {
      case Code::declare_blocks: return declare_blocks();
      case Code::operand_bundle: return note_bundle();
      case Code::block_address_users: return;
      case Code::debug_location:
      case Code::debug_location_again:
      case Code::debug_value:
      case Code::debug_declare:
      case Code::debug_assign:
      case Code::debug_simple_value:
      case Code::debug_label:
      case Code::debug_declare_value: return debug_.read(record_);
      default: break;
    }
    if (!body_.build.current_block()) fail("an instruction is outside every block");
    debug_.start_instruction();
    if (const Value result = read_instruction(code)) define(result);
    if (body_.is_unoptimized())
      last_built_.push_back(code == Code::load || code == Code::store ? Value(function_.insts.size() - 1) : Value());
    if (!body_.build.current_block()) end_block();
    ++instruction_count_;
  }

  void declare_blocks() {
    const u64 count = record_.take();
    if (block_count_ != 0 || count == 0 || count > stream_.bits_left() / 2) fail("bad number of blocks");
    block_count_ = count;
    function_.blocks.resize(count);
    function_.order.reserve(count);
    terminators_.reserve(count);
    body_.start_block(BlockId(0));
    body_.assume_parameter_ranges(Span(values_).first(function_.signature.params.size()));
  }

  void end_block() {
    terminators_.push_back(instruction_count_);
    if (terminators_.size() < block_count_) body_.start_block(BlockId(terminators_.size()));
  }

  void note_bundle() {
    const u64 tag = record_.take();
    if (tag >= tables_.bundle_tags.size()) fail("there is no operand bundle tag number ", tag);
    bundle_ = tables_.bundle_tags[tag];
  }

  // Gives the result, if there is one.
  Value read_instruction(Code code) {
    switch (code) {
      case Code::binary: return read_binary();
      case Code::unary: return read_unary();
      case Code::cast: return read_cast();
      case Code::compare: return read_compare();
      case Code::select: return read_select();
      case Code::freeze: return body_.freeze(take_value());
      case Code::gep: return read_element_pointer();
      case Code::extract_lane: return read_extract_lane();
      case Code::insert_lane: return read_insert_lane();
      case Code::shuffle: return read_shuffle();
      case Code::extract_value: return read_extract_value();
      case Code::insert_value: return read_insert_value();
      case Code::allocate: return read_allocate();
      case Code::load:
      case Code::atomic_load: return read_load(code == Code::atomic_load);
      case Code::atomic_rmw: return read_atomic_rmw();
      case Code::cmpxchg: return read_cmpxchg();
      case Code::next_variadic: return read_next_variadic();
      case Code::phi: return read_phi();
      case Code::landing_pad: return read_landing_pad();
      case Code::call: return read_call();
      case Code::invoke: return read_invoke();
      case Code::call_br: return read_call_br();
      case Code::store:
      case Code::atomic_store: read_store(code == Code::atomic_store); break;
      case Code::fence: body_.fence(take_ordering(ir::Access())); break;
      case Code::ret: body_.ret(record_.empty() ? Value() : take_value()); break;
      case Code::br: read_br(); break;
      case Code::switch_br: read_switch(); break;
      case Code::indirect_br: read_indirect_br(); break;
      case Code::resume: body_.resume(take_value()); break;
      case Code::unreachable: body_.unreachable(); break;
      case Code::cleanup_ret:
      case Code::catch_ret:
      case Code::catch_pad:
      case Code::cleanup_pad:
      case Code::catch_switch: unsupported("exception handling with funclets");
      default: fail("unknown instruction code ", static_cast<u32>(code));
    }
    return {};
  }

  // Values.

  Value read_binary() {
    const Value a = take_value();
    const Value b = take_value(body_.type(a));
    const Op op = binary_op(record_.take(), body_.type(a));
    return body_.binary(op, a, b, take_flags(allowed_flags(op)));
  }

  Value read_unary() {
    const Value a = take_value();
    if (const u64 code = record_.take(); code != 0) fail("unknown unary operation ", code);
    return body_.negate(a, take_flags(fast_math_flags));
  }

  Value read_cast() {
    const Value a = take_value();
    const Type to = take_type();
    const CastKind kind = cast_kind(record_.take());
    return body_.cast(kind, a, to, take_flags(allowed_flags(kind)));
  }

  Value read_compare() {
    const Value a = take_value();
    const Value b = take_value(body_.type(a));
    const u64 predicate = record_.take();
    return body_.compare(predicate, a, b, take_flags(has_floats(body_.type(a)) ? fast_math_flags : 0));
  }

  Value read_select() {
    const Value a = take_value();
    const Value b = take_value(body_.type(a));
    return body_.select(take_value(), a, b);
  }

  Value read_element_pointer() {
    const bool in_bounds = record_.take() & 1;
    const Type source = take_type();
    const Value base = take_value();
    operands_.clear();
    while (!record_.empty()) operands_.push_back(take_value());
    return body_.element_pointer(source, base, operands_, in_bounds);
  }

  Value read_extract_lane() {
    const Value vector = take_value();
    return body_.extract_lane(vector, take_value());
  }

  Value read_insert_lane() {
    const Value vector = take_value();
    const Value element = take_value(body_.type(vector).element());
    return body_.insert_lane(vector, element, take_value());
  }

  Value read_shuffle() {
    const Value a = take_value();
    const Value b = take_value(body_.type(a));
    return body_.shuffle(a, b, take_constant());
  }

  Value read_extract_value() {
    const Value aggregate = take_value();
    return body_.extract_value(aggregate, record_.take_rest());
  }

  Value read_insert_value() {
    const Value aggregate = take_value();
    const Value element = take_value();
    return body_.insert_value(aggregate, element, record_.take_rest());
  }

  // Memory.

  Value read_allocate() {
    constexpr u64 in_argument_area = 1 << 5;
    constexpr u64 swift_error = 1 << 7;
    const Type element = take_type();
    const Type count_type = take_type();
    const u64 number = record_.take();
    const bool is_single = body_.constants.holds(ConstantId(number)) && constant(number).word(0) == 1;
    const Value count = is_single ? Value() : absolute_value(number, count_type);
    const u64 packed = record_.take();
    if (packed & (in_argument_area | swift_error)) unsupported("inalloca and swifterror");
    if (record_.take_or(0) != 0) unsupported("an alloca outside address space 0");
    return body_.allocate(element, count, decode_alignment((packed & 31) | (packed >> 8 & 7) << 5));
  }

  ir::Access take_alignment(ir::Access access = ir::Access()) {
    access.align_log2 = floor_log2(decode_alignment(record_.take()) | 1);
    return access;
  }
  ir::Access take_volatility(ir::Access access = ir::Access()) {
    access.is_volatile = record_.take() != 0;
    return access;
  }
  ir::Ordering take_bare_ordering() {
    const u64 code = record_.take();
    if (code > static_cast<u64>(ir::Ordering::seq_cst)) fail("unknown atomic ordering ", code);
    return static_cast<ir::Ordering>(code);
  }
  ir::Access take_ordering(ir::Access access) {
    access.ordering = take_bare_ordering();
    access.single_thread = record_.take() == 0;
    return access;
  }
  ir::Access take_access(bool is_atomic) {
    const ir::Access access = take_volatility(take_alignment());
    return is_atomic ? take_ordering(access) : access;
  }

  Value read_load(bool is_atomic) {
    const Value address = take_value();
    const Type type = take_type();
    return body_.load(type, address, take_access(is_atomic));
  }

  void read_store(bool is_atomic) {
    const Value address = take_value();
    const Value value = take_value();
    body_.store(value, address, take_access(is_atomic));
  }

  Value read_atomic_rmw() {
    const Value address = take_value();
    const Value value = take_value();
    const u64 operation = record_.take();
    if (operation > static_cast<u64>(ir::RmwOp::fminimum)) fail("unknown atomicrmw operation ", operation);
    ir::Access access = take_alignment(take_ordering(take_volatility()));
    access.rmw = static_cast<ir::RmwOp>(operation);
    return body_.atomic_rmw(address, value, access);
  }

  Value read_cmpxchg() {
    const Value address = take_value();
    const Value expected = take_value();
    const Value desired = take_value(body_.type(expected));
    const ir::Access access = take_ordering(take_volatility());
    const ir::Ordering on_failure = take_bare_ordering();
    record_.take();  // A strong exchange serves for a weak one.
    return body_.cmpxchg(address, expected, desired, take_alignment(access), on_failure);
  }

  Value read_next_variadic() {
    const Value list = take_value(take_type());
    return body_.next_variadic(list, take_type());
  }

  // Control.

  Value read_phi() {
    const Value phi = body_.phi(take_type());
    // An odd field at the end holds fast-math flags.
    while (record_.size() >= 2) {
      const u32 number = next_number() - static_cast<u32>(record_.take_signed());
      body_.add_incoming(take_block(), number);
    }
    return phi;
  }

  Value read_landing_pad() {
    const Type type = take_type();
    const bool is_cleanup = record_.take();
    Vec<ir::LandingPad::Clause> clauses(arena_);
    for (u64 count = record_.take(); count > 0; --count) {
      const bool is_filter = record_.take();
      clauses.push_back(body_.clause(is_filter, take_constant()));
    }
    return body_.landing_pad(type, is_cleanup, clauses);
  }

  void read_br() {
    const BlockId first = take_block();
    if (record_.empty()) return body_.br(first);
    const BlockId second = take_block();
    body_.cond_br(take_value(types::i1), first, second);
  }

  void read_switch() {
    const Type type = take_type();
    operands_.assign(1, take_value(type));
    targets_.assign(1, take_block());
    while (!record_.empty()) {
      operands_.push_back(absolute_value(record_.take(), type));
      targets_.push_back(take_block());
    }
    body_.switch_br(operands_, targets_);
  }

  void read_indirect_br() {
    const Value address = take_value(take_type());
    targets_.clear();
    while (!record_.empty()) targets_.push_back(take_block());
    body_.indirect_br(address, targets_);
  }

  // Calls.

  CallSite& begin_call() {
    CallSite& site = body_.begin_call();
    site.attributes = &tables_.attributes(record_.take());
    site.bundle = std::exchange(bundle_, {});
    return site;
  }

  static ir::CallingConvention convention(u64 field) { return static_cast<ir::CallingConvention>(field & 1023); }

  void read_callee_and_arguments(CallSite& site) {
    const FunctionType& type = tables_.types.function(record_.take());
    site.type = &type;
    if (const u32 callee = take_number(); callee >= next_number()) {
      body_.set_callee(later_value(callee, take_type()));
    } else if (callee >= first_local_ && values_[callee - first_local_]) {
      body_.set_callee(defined_value(callee));
    } else {
      body_.set_callee(constant(callee));
    }
    for (const Type param : type.params) {
      if (param == metadata_type) {
        site.metadata.push_back(take_number());
      } else {
        site.arguments.push_back(take_value(param));
      }
    }
    while (!record_.empty()) site.arguments.push_back(take_value());
  }

  Value read_call() {
    constexpr u64 tail = 1 << 0;
    constexpr u64 must_tail = 1 << 14;
    constexpr u64 no_tail = 1 << 16;
    constexpr u64 has_flags = 1 << 17;
    CallSite& site = begin_call();
    const u64 packed = record_.take();
    site.convention = convention(packed >> 1);
    site.tail = packed & must_tail ? ir::TailCall::required : packed & tail ? ir::TailCall::allowed : ir::TailCall::no;
    site.forbids_tail_call = packed & no_tail;
    if (packed & has_flags) site.flags = take_flags(fast_math_flags);
    read_callee_and_arguments(site);
    if (site.intrinsic.form == Intrinsic::Form::debug && site.direct)
      debug_.read_call(function_.module()[site.direct].name, site.metadata);
    return body_.call();
  }

  Value read_invoke() {
    CallSite& site = begin_call();
    site.convention = convention(record_.take());
    const BlockId normal = take_block();
    const BlockId unwind = take_block();
    read_callee_and_arguments(site);
    return body_.invoke(normal, unwind);
  }

  Value read_call_br() {
    CallSite& site = begin_call();
    site.convention = convention(record_.take() >> 1);
    targets_.assign(1, take_block());
    for (u64 count = record_.take(); count > 0; --count) targets_.push_back(take_block());
    read_callee_and_arguments(site);
    return body_.asm_branch(targets_);
  }

  const ModuleTables& tables_;
  ir::Function& function_;
  Arena& arena_;
  Bitstream stream_;
  Record& record_;
  const u32 first_local_;
  BodyBuilder body_;

  Vec<Value> values_;  // By number, from `first_local_`. None for a constant that is not at hand as a leaf.
  Vec<Value> ahead_;   // Likewise, the placeholders of values that were used before they were defined.
  LeafCache module_leaves_{arena_};
  Vec<Value> operands_;
  Vec<BlockId> targets_;
  std::string_view bundle_;  // Of the call that comes next.
  u32 block_count_ = 0;
  u32 instruction_count_ = 0;
  Vec<u32> terminators_;                // For each block, how many instructions come before its last.
  Vec<Value> last_built_{arena_};       // For each instruction that may have an alias class, its load or store.
  Vec<u16> own_alias_classes_{arena_};  // As ModuleTables::alias_classes.
  BlockId blamed_;

  DebugRecordReader debug_;
  Block metadata_block_;
  std::optional<NodeIndex> nodes_;
  std::optional<NodeReader> node_reader_;
};

}  // namespace

void read_function_body(const ModuleTables& tables, ir::Function& function, u32 level) {
  FunctionReader(tables, function, level).read();
}

}  // namespace lathe::read::bitcode
