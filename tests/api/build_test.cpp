// Modules that are built by calls.

#include <pthread.h>

#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "api/Inputs/library_fixture.h"

namespace {

using lathe::Block, lathe::Type, lathe::Value;

// A module with one function, `f`, that is ready to be filled.
struct Draft : lathe::Module {
  explicit Draft(lathe::Context& context) : Module(context, "m") {}

  Block start(Type result, lathe::List<Type> parameters = {}) {
    f = add_function("f", function_type(result, parameters));
    const Block entry = add_block(f);
    build_at(entry);
    return entry;
  }
  Value argument(unsigned index) { return parameter(f, index); }
  Value number(int value) { return const_int(i32, value); }

  const Type i8 = int_type(8), i32 = int_type(32), i64 = int_type(64), f64 = float_type(64), ptr = pointer_type();
  Value f = nullptr;
};

class BuildTest : public LibraryFixture {
 protected:
  // Runs `f` at each level, which must all agree.
  template <typename Result = int, typename... Arguments>
  Result run(Draft& draft, Arguments... arguments) {
    std::vector<Result> results;
    for (const char* level : {"0", "2", "3"}) {
      context.set_option("O", level);
      const lathe::Code code = draft.add_to_jit();
      EXPECT_TRUE(code) << context.last_error();
      results.push_back(call<Result>("f", arguments...));
      context.remove(code);
      EXPECT_EQ(results.front(), results.back()) << "-O" << level;
    }
    return results.back();
  }

  std::string printed(Draft& draft) {
    context.set_option("O", "0");
    return std::string(draft.compile(LATHE_IR).value_or(context.last_error()));
  }
};

TEST_F(BuildTest, EachOperationIsLlvmsOfThatName) {
  const struct {
    lathe::Operation first;
    bool takes_floats;
    std::string prefix;
    std::vector<std::string> names;
  } groups[] = {{LATHE_ADD,
                 false,
                 "",
                 {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}},
                {LATHE_FADD, true, "", {"fadd", "fsub", "fmul", "fdiv", "frem"}},
                {LATHE_EQ, false, "icmp ", {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"}},
                {LATHE_FOEQ,
                 true,
                 "fcmp ",
                 {"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une"}}};
  for (const auto& group : groups) {
    for (size_t i = 0; i < group.names.size(); ++i) {
      Draft d(context);
      const Type type = group.takes_floats ? d.f64 : d.i32;
      d.start(group.prefix.empty() ? type : d.int_type(1), {type, type});
      d.ret(d.binary(group.first + i, d.argument(0), d.argument(1)));
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "= " + group.prefix + group.names[i] + " ", printed(d));
    }
  }
}

TEST_F(BuildTest, EachCastIsLlvmsOfThatName) {
  const char* const names[] = {"trunc",  "zext",    "sext",  "fptoui",   "fptosi",   "uitofp",
                               "sitofp", "fptrunc", "fpext", "ptrtoint", "inttoptr", "bitcast"};
  for (int i = 0; i < 12; ++i) {
    Draft d(context);
    const Type f32 = d.float_type(32);
    const Type from[] = {d.i64, d.i8, d.i8, d.f64, d.f64, d.i32, d.i32, d.f64, f32, d.ptr, d.i64, d.i32};
    const Type to[] = {d.i8, d.i32, d.i32, d.i32, d.i32, d.f64, d.f64, f32, d.f64, d.i64, d.ptr, f32};
    d.start(to[i], {from[i]});
    d.ret(d.cast(LATHE_TRUNC + i, d.argument(0), to[i]));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string("= ") + names[i], printed(d));
  }
}

TEST_F(BuildTest, BlocksMayBeFilledInAnyOrder) {
  Draft d(context);
  const Block entry = d.start(d.i32, {d.i32, d.i32});
  const Block done = d.add_block(d.f), step = d.add_block(d.f), test = d.add_block(d.f), lost = d.add_block(d.f);
  d.build_at(test);
  const Value a = d.phi(d.i32), b = d.phi(d.i32);
  d.build_at(done);
  d.ret(a);
  d.build_at(step);
  d.add_incoming(b, d.binary(LATHE_UREM, a, b), step);
  d.add_incoming(a, b, step);
  d.jump(test);
  d.build_at(test);
  d.branch(d.binary(LATHE_EQ, b, d.number(0)), done, step);
  d.build_at(lost);
  d.jump(test);
  d.add_incoming(a, a, lost);
  d.build_at(entry);
  d.jump(test);
  d.add_incoming(a, d.argument(0), entry);
  d.add_incoming(b, d.argument(1), entry);
  EXPECT_EQ(run(d, 1071, 462), 21);

  context.set_option("mtriple", "armv7-linux-gnueabihf");
  EXPECT_NE(d.compile(LATHE_ASSEMBLY).value_or("").find("__aeabi_uidivmod"), std::string::npos);
}

TEST_F(BuildTest, SwitchesAndSelects) {
  Draft d(context);
  d.start(d.i32, {d.i32});
  const Block one = d.add_block(d.f), never = d.add_block(d.f), other = d.add_block(d.f);
  d.switch_on(d.argument(0), other, {d.number(1), d.number(2), d.number(3)}, {one, never, one});
  d.build_at(one);
  d.ret(d.number(10));
  d.build_at(never);
  d.unreachable();
  d.build_at(other);
  const Value frozen = d.unary(LATHE_FREEZE, d.argument(0));
  d.ret(d.select(d.binary(LATHE_SLT, frozen, d.number(0)), d.number(-1), frozen));
  EXPECT_EQ(run(d, 3), 10);
  EXPECT_EQ(run(d, -9), -1);
  EXPECT_EQ(run(d, 9), 9);
}

TEST_F(BuildTest, VariablesAggregatesAndVectors) {
  Draft d(context);
  const Type lanes = d.vector_type(d.i32, 2), pair = d.struct_type({d.i8, lanes}), pairs = d.array_type(pair, 2);
  const Value second =
      d.const_members(pair, {d.const_int(d.i8, 300), d.const_members(lanes, {d.number(5), d.number(6)})});
  const Value table = d.add_variable(nullptr, pairs, LATHE_LOCAL | LATHE_CONSTANT);
  d.set_initializer(table, d.const_members(pairs, {d.const_zero(pair), second}));
  const Value pointer = d.add_variable("pointer", d.ptr, LATHE_THREAD_LOCAL);
  d.set_initializer(pointer, table);
  d.start(d.i32, {d.i32});
  const Value loaded = d.load(pair, d.element(pairs, d.load(d.ptr, pointer), {d.number(0), d.argument(0)}));
  const Value byte = d.cast(LATHE_ZEXT, d.extract(loaded, d.number(0)), d.i32);
  const Value changed = d.insert(loaded, d.number(1), d.insert(d.extract(loaded, d.number(1)), d.number(0), byte));
  const Value slot = d.allocate(pair), more = d.allocate(lanes, d.binary(LATHE_ADD, d.argument(0), d.number(1)));
  d.store(changed, slot);
  d.store(d.load(lanes, d.element(pair, slot, {d.number(0), d.number(1)})), more);
  const Value both = d.load(lanes, more);
  d.ret(d.binary(LATHE_MUL, d.extract(both, d.number(0)), d.extract(both, d.number(1))));
  EXPECT_EQ(run(d, 0), 0);
  EXPECT_EQ(run(d, 1), 44 * 6);
}

TEST_F(BuildTest, NumbersFitTheirTypes) {
  for (const unsigned bits : {16, 32, 64, 80, 128}) {
#ifndef __x86_64__
    if (bits == 80) continue;
#endif
    for (const double number : {-1.5, 0.0, double{INFINITY}, bits < 64 ? 1024.0 : 0.1, bits < 64 ? 0.25 : 5e-324}) {
      Draft d(context);
      const Type type = d.float_type(bits);
      const Value variable = d.add_variable("v", type);
      d.set_initializer(variable, d.const_float(type, number));
      d.start(d.f64);
      const Value negated = d.unary(LATHE_FNEG, d.load(type, variable));
      d.ret(bits == 64 ? negated : d.cast(bits < 64 ? LATHE_FPEXT : LATHE_FPTRUNC, negated, d.f64));
      EXPECT_EQ(run<double>(d), -number) << bits;
    }
  }
  Draft d(context);
  const Type wide = d.int_type(200);
  d.start(d.i64);
  d.ret(d.cast(LATHE_TRUNC, d.binary(LATHE_LSHR, d.const_int(wide, -2), d.const_int(wide, 190)), d.i64));
  EXPECT_EQ(run<long>(d), 1023);
}

TEST_F(BuildTest, CallsIntrinsicsAndVariadicFunctions) {
  Draft d(context);
  const Value format = d.add_variable(nullptr, d.array_type(d.i8, 8), LATHE_LOCAL | LATHE_CONSTANT);
  d.set_initializer(format, d.const_bytes(std::string("%d %.1f") + '\0'));
  const Type unary = d.function_type(d.i32, {d.i32}), print = d.function_type(d.i32, {d.ptr, d.ptr}, true);
  d.start(d.i32, {d.ptr, d.i32});
  const Value count = d.call(unary, d.add_function("llvm.ctpop.i32", unary), {d.argument(1)});
  d.ret(d.call(print, d.add_function("sprintf", print), {d.argument(0), format, count, d.const_float(d.f64, 2.5)}));
  char text[16];
  EXPECT_EQ(run(d, +text, 0xff), 5);
  EXPECT_STREQ(text, "8 2.5");
}

#ifdef __x86_64__
struct Large {
  long first, second, third;
};

TEST_F(BuildTest, AttributesMeetTheCallingConvention) {
  Large (*const rotate)(Large) = [](Large x) { return Large{x.second, x.third, x.first}; };
  Draft d(context);
  const Type large = d.array_type(d.i64, 3), type = d.function_type(d.void_type(), {d.ptr, d.ptr});
  d.start(d.void_type(), {d.ptr, d.ptr, d.ptr});
  const Value call_site = d.call(type, d.argument(2), {d.argument(0), d.argument(1)});
  for (const Value owner : {d.f, call_site}) {
    d.add_attribute(owner, 0, "sret", large);
    d.add_attribute(owner, 1, "byval", large);
    d.add_attribute(owner, LATHE_AT_FUNCTION, "nounwind");
  }
  d.ret();
  ASSERT_TRUE(d.add_to_jit()) << context.last_error();
  const Large result = call<Large>("f", Large{1, 2, 3}, rotate);
  EXPECT_EQ(result.first * 100 + result.second * 10 + result.third, 231);
}
#endif

TEST_F(BuildTest, MistakesAreErrors) {
  Draft other(context);
  const std::pair<const char*, std::function<void(Draft&)>> mistakes[] = {
      {"a value is null (in lathe_build_binary)", [](Draft& d) { d.binary(LATHE_ADD, nullptr, nullptr); }},
      {"not a type of this module", [&](Draft& d) { d.const_zero(other.i32); }},
      {"not a value of this module", [](Draft& d) { d.ret(reinterpret_cast<Value>(d.i32)); }},
      {"of the wrong kind", [](Draft& d) { d.binary(LATHE_ZEXT, d.number(1), d.number(1)); }},
      {"no float has 7 bits", [](Draft& d) { d.float_type(7); }},
      {"there is no parameter 1", [](Draft& d) { d.argument(1); }},
      {"no attribute 'fast'", [](Draft& d) { d.add_attribute(d.f, 0, "fast"); }},
      {"already ended", [](Draft& d) { d.unreachable(), d.unreachable(); }},
      {"belongs to another function",
       [](Draft& d) { d.jump(d.add_block(d.add_function("g", d.function_type(d.i8)))); }},
      {"an array is null", [](Draft& d) { d.switch_on(d.number(1), d.add_block(d.f), {d.number(1)}, {}); }},
      {"does not end (at instruction 0 of block 1)", [](Draft& d) { d.jump(d.add_block(d.f)); }},
      {"in function 'f': ", [](Draft& d) { d.ret(d.binary(LATHE_ADD, d.argument(0), d.const_int(d.i8, 1))); }},
      {"the name 'f' is given twice", [](Draft& d) { d.add_variable("f", d.i8); }},
      {"does not dominate", [](Draft& d) {
         const Block side = d.add_block(d.f), join = d.add_block(d.f);
         d.branch(d.binary(LATHE_EQ, d.argument(0), d.number(0)), side, join);
         d.build_at(side);
         const Value sum = d.binary(LATHE_ADD, d.argument(0), d.number(1));
         d.jump(join);
         d.build_at(join);
         d.ret(sum);
       }}};
  for (const auto& [message, make] : mistakes) {
    Draft d(context);
    d.start(d.i32, {d.i32});
    make(d);
    EXPECT_FALSE(d.compile(LATHE_OBJECT)) << message;
    EXPECT_TRUE(said(message));
  }
  EXPECT_FALSE(lathe::Module(context, "m", "").int_type(8));
  EXPECT_TRUE(said("made from IR"));
}

TEST_F(BuildTest, TheFirstErrorStays) {
  Draft d(context);
  EXPECT_FALSE(d.float_type(7));
  context.set_option("speed", "high");
  EXPECT_FALSE(d.int_type(8));
  EXPECT_FALSE(d.add_to_jit());
  EXPECT_STREQ(context.last_error(), "m: error: no float has 7 bits (in lathe_type_float)");
}

// docs/library.md promises that this much stack is enough.
TEST_F(BuildTest, DeepNestsFitInAMegabyteOfStack) {
  std::function<void()> work = [&] {
    for (const int depth : {250, 100'000}) {
      Draft d(context);
      Type type = d.i32;
      Value constant = d.number(1);
      for (int i = 0; i < depth; ++i) type = d.struct_type({type}), constant = d.const_members(type, {constant});
      d.set_initializer(d.add_variable("v", type), constant);
      d.start(d.void_type(), {d.ptr});
      d.store(constant, d.argument(0));
      d.ret();
      EXPECT_TRUE(d.compile(LATHE_OBJECT) ? depth < 256 : bool(said("nested", LATHE_UNSUPPORTED)));
    }
    std::string ir = "@v = global i64 ";
    for (int i = 0; i < 10'000; ++i) ir += "add (i64 1, i64 ";
    ir += '1' + std::string(10'000, ')');
    EXPECT_FALSE(lathe::Module(context, "m", ir).compile(LATHE_OBJECT));
    EXPECT_TRUE(said("nested", LATHE_UNSUPPORTED));
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 1 << 20);
  pthread_t thread;
  const auto start = [](void* task) -> void* { return (*static_cast<decltype(work)*>(task))(), nullptr; };
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// Calls with handles of the right kind, and no regard for types. Few modules are valid, and none may be Lathe's fault.
void build_at_random(Draft& d, std::mt19937& random) {
  const auto any = [&](const auto& all) { return all[random() % all.size()]; };
  const Type i1 = d.int_type(1), lanes = d.vector_type(d.i32, 4);
  const std::vector<Type> types = {i1,
                                   d.i32,
                                   d.i32,
                                   d.i64,
                                   d.f64,
                                   d.ptr,
                                   d.ptr,
                                   lanes,
                                   d.int_type(100),
                                   d.struct_type({d.i32, d.ptr}),
                                   d.array_type(d.f64, 2),
                                   d.struct_type({})};
  const std::vector<Type> parameters = {any(types), any(types)};
  d.start(d.void_type(), parameters);
  const Type own = d.function_type(d.void_type(), parameters);
  std::vector<Value> values = {d.argument(0), d.argument(1), d.f, d.number(random() % 3), d.const_zero(any(types))};
  const Block next = d.add_block(d.f);
  const Value variable = d.add_variable("v", any(types), random() % 2 * LATHE_THREAD_LOCAL);
  if (random() % 8 == 0)
    d.set_initializer(variable,
                      random() % 2 ? values[4] : d.const_members(lanes, std::vector(4, values[2 + random() % 3])));
  if (random() % 8 == 0) d.add_attribute(d.f, random() % 2, any(std::vector{"signext", "zeroext", "inreg", "noalias"}));
  if (random() % 8 == 0) d.add_attribute(d.f, random() % 2, any(std::vector{"byval", "sret"}), any(types));
  const Value a = any(values), b = any(values), c = any(values);
  const std::function<Value()> makers[] = {
      [&] { return d.unary(LATHE_FNEG + random() % 2, a); },
      [&] { return d.binary(LATHE_ADD + random() % 18, a, b); },
      [&] { return d.binary(random() % 2 ? LATHE_EQ + random() % 10 : LATHE_FOEQ + random() % 14, a, b); },
      [&] { return d.cast(LATHE_TRUNC + random() % 12, a, any(types)); },
      [&] { return d.select(a, b, c); },
      [&] { return d.extract(a, b); },
      [&] { return d.insert(a, b, c); },
      [&] { return d.allocate(any(types), a); },
      [&] { return d.load(any(types), a); },
      [&] { return d.element(any(types), a, {b, c}); },
      [&] { return d.call(own, a, {b, c}), a; },
      [&] { return d.call(d.function_type(any(types), {}, true), a, {b}); },
      [&] {
        const Value phi = d.phi(any(types));
        return d.add_incoming(phi, a, next), phi;
      }};
  if (random() % 2) d.jump(next), d.build_at(next);
  const Value result = makers[random() % std::size(makers)]();
  d.store(result, variable);
  const Block last = d.add_block(d.f);
  const int ending = random() % 8;
  ending == 0 ? d.branch(result, next, last) : ending == 1 ? d.switch_on(a, last, {b, c}, {next, last}) : d.jump(last);
  d.build_at(last);
  d.ret();
}

TEST_F(BuildTest, RandomCallsCompileOrAreRefused) {
  constexpr int count = 3000;
  int compiled = 0;
  for (int seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    Draft d(context);
    build_at_random(d, random);
    context.set_option("O", std::to_string(seed % 4));
    if (d.compile(LATHE_OBJECT)) {
      ++compiled;
    } else {
      ASSERT_NE(context.last_status(), LATHE_INTERNAL_ERROR) << "seed " << seed << ": " << context.last_error();
    }
  }
  EXPECT_GT(compiled, count / 20);
  EXPECT_LT(compiled, count / 2);
}

}  // namespace
