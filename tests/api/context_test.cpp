// Contexts, options, outputs and errors.

#include <cfenv>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#include "api/Inputs/library_fixture.h"

namespace {

using ContextTest = LibraryFixture;
using lathe::Module;

constexpr std::string_view twice = "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n";

bool has(std::optional<std::string_view> text, std::string_view part) { return text && text->find(part) != part.npos; }

TEST_F(ContextTest, StartsWithNoError) {
  EXPECT_EQ(context.last_status(), LATHE_OK);
  EXPECT_STREQ(context.last_error(), "");
}

TEST_F(ContextTest, OneModuleCompilesForEachTarget) {
  const struct {
    const char* triple;
    std::string_view instruction, magic;
    char machine;
  } targets[] = {{"x86_64-linux-gnu", "(%rdi,%rdi)", "\177ELF", 62},
                 {"aarch64-linux-gnu", "w0, w0", "\177ELF", '\xb7'},
                 {"armv7-linux-gnueabihf", "r0, r0", "\177ELF", 40},
                 {"powerpc64le-linux-gnu", "blr", "\177ELF", 21},
                 {"powerpc64-ibm-aix", ".csect", "\x01\xf7", 0}};
  Module module(context, "m", twice);
  for (const auto& target : targets) {
    context.set_option("mtriple", target.triple);
    EXPECT_TRUE(has(module.compile(LATHE_ASSEMBLY), target.instruction)) << target.triple;
    const auto object = module.compile(LATHE_OBJECT);
    ASSERT_TRUE(has(object, "twice")) << context.last_error();
    EXPECT_TRUE(object->starts_with(target.magic));
    EXPECT_TRUE(!target.machine || (*object)[18] == target.machine);
    EXPECT_EQ(object->data()[object->size()], '\0');
  }
}

TEST_F(ContextTest, OptionsChangeTheOutput) {
  Module module(context, "m", R"(
    @v = external global i32
    @d = dso_local global i32 1
    define i32 @f(i32 %x, ptr %p) nounwind {
      store ptr @d, ptr %p
      %slot = alloca i32
      %a = load i32, ptr @v
      %b = xor i32 %x, -1
      %c = and i32 %a, %b
      store i32 %c, ptr %slot
      %r = load i32, ptr %slot
      ret i32 %r
    })");
  const struct {
    const char *name, *value, *usual;
    std::string_view sign;
  } options[] = {{"relocation-model", "pic", "static", "leaq"},
                 {"code-model", "large", "default", "movabs"},
                 {"frame-pointer", "all", "none", "%rbp"},
                 {"function-sections", "true", "false", ".text.f"},
                 {"data-sections", "true", "false", ".data.d"},
                 {"mattr", "+bmi", "", "andn"},
                 {"mcpu", "haswell", "", "andn"},
                 {"march", "aarch64", "", "adrp"}};
  for (const auto& option : options) {
    EXPECT_FALSE(has(module.compile(LATHE_ASSEMBLY), option.sign)) << option.name;
    EXPECT_EQ(context.set_option(option.name, option.value), LATHE_OK);
    EXPECT_TRUE(has(module.compile(LATHE_ASSEMBLY), option.sign)) << option.name;
    EXPECT_EQ(context.set_option(option.name, option.usual), LATHE_OK);
  }
  context.set_option("O", "0");
  EXPECT_TRUE(has(module.compile(LATHE_IR), "load i32, ptr %"));
  context.set_option("O", "3");
  EXPECT_FALSE(has(module.compile(LATHE_IR), "load i32, ptr %"));

  Module floats(context, "m", "define float @f(float %x) {\n %y = fadd float %x, %x\n ret float %y\n}");
  context.set_option("mtriple", "armv7-linux-gnueabihf");
  EXPECT_FALSE(has(floats.compile(LATHE_ASSEMBLY), "r0"));
  context.set_option("float-abi", "soft");
  EXPECT_TRUE(has(floats.compile(LATHE_ASSEMBLY), "r0"));
}

TEST_F(ContextTest, BadOptionsAreErrors) {
  EXPECT_EQ(context.set_option("speed", "high"), LATHE_INVALID);
  EXPECT_TRUE(said("there is no option 'speed'"));
  EXPECT_EQ(context.set_option("O", "4"), LATHE_INVALID);
  EXPECT_TRUE(said("one of 0, 1, 2, 3, not '4'"));
  for (const char* count : {"0", "", "2x", "-1", "99999999999"})
    EXPECT_EQ(context.set_option("j", count), LATHE_INVALID) << count;
  context.set_option("mtriple", "z80");
  EXPECT_FALSE(Module(context, "m", twice).compile(LATHE_OBJECT));
  EXPECT_TRUE(said("the architecture 'z80'", LATHE_UNSUPPORTED));
}

TEST_F(ContextTest, BadIrIsAnErrorAndTheContextGoesOn) {
  EXPECT_FALSE(Module(context, "bad.ll", "define void @f() {\n  frobnicate\n}").compile(LATHE_OBJECT));
  EXPECT_TRUE(said("bad.ll:2:3: error: "));
  EXPECT_FALSE(Module(context, "bad.bc", "BC\xc0\xde and then nonsense").compile(LATHE_OBJECT));
  EXPECT_TRUE(said("bad.bc: error: "));
  EXPECT_FALSE(Module(context, "m", "@v = global <vscale x 4 x i32> zeroinitializer").compile(LATHE_OBJECT));
  EXPECT_TRUE(said("unsupported: ", LATHE_UNSUPPORTED));
  EXPECT_FALSE(Module(context, "m", R"(module asm "frobnicate")").compile(LATHE_OBJECT));
  EXPECT_TRUE(said("frobnicate"));
  for (size_t size = 1; size < twice.size() - 1; ++size) EXPECT_FALSE(try_to_add(twice.substr(0, size))) << size;
  add(twice);
  EXPECT_EQ(call("twice", 21), 42);
}

TEST_F(ContextTest, NullIsAnErrorEverywhere) {
  const char* bytes = "";
  EXPECT_EQ(lathe_last_status(nullptr), LATHE_INVALID);
  EXPECT_STRNE(lathe_last_error(nullptr), "");
  EXPECT_EQ(lathe_set_option(nullptr, "O", "2"), LATHE_INVALID);
  EXPECT_EQ(context.set_option(nullptr, "2"), LATHE_INVALID);
  EXPECT_EQ(context.set_option("O", nullptr), LATHE_INVALID);
  EXPECT_FALSE(lathe_module_new(nullptr, "m"));
  EXPECT_FALSE(lathe_module_from_ir(context.get(), "m", nullptr, 1));
  EXPECT_FALSE(lathe_module_from_ir(context.get(), "m", "", SIZE_MAX));
  EXPECT_EQ(lathe_compile(nullptr, LATHE_OBJECT, &bytes, nullptr), LATHE_INVALID);
  EXPECT_EQ(bytes, nullptr);
  EXPECT_EQ(lathe_compile(Module(context).get(), LATHE_OBJECT, nullptr, nullptr), LATHE_INVALID);
  EXPECT_EQ(lathe_compile(Module(context).get(), 7, &bytes, nullptr), LATHE_INVALID);
  EXPECT_EQ(lathe_jit_set_resolver(nullptr, nullptr, nullptr), LATHE_INVALID);
  EXPECT_FALSE(lathe_jit_add(nullptr));
  EXPECT_FALSE(lathe_jit_lookup(nullptr, "f"));
  EXPECT_FALSE(context.lookup(nullptr));
  EXPECT_EQ(context.remove(nullptr), LATHE_INVALID);
  EXPECT_FALSE(lathe_type_void(nullptr));
  lathe_module_free(nullptr);
  lathe_context_free(nullptr);
}

TEST_F(ContextTest, AModuleMayOutliveItsContextAndItsInput) {
  std::string text(twice);
  Module module(context, "m", text);
  text.assign(text.size(), '?');
  free_context();
  EXPECT_TRUE(has(module.compile(LATHE_ASSEMBLY), "twice"));
  EXPECT_FALSE(module.add_to_jit());
}

TEST_F(ContextTest, TheCallersRoundingChangesNoConstant) {
  Module module(context, "m", "define double @f() {\n %x = fdiv double 1.0, 3.0\n ret double %x\n}");
  const std::string nearest(module.compile(LATHE_IR).value());
  ASSERT_FALSE(has(nearest, "fdiv"));
  std::fesetround(FE_UPWARD);
  const auto upward = module.compile(LATHE_IR);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(upward, nearest);
}

TEST_F(ContextTest, ContextsOnDifferentThreadsAreIndependent) {
  const char* const triples[] = {"aarch64-linux-gnu", "armv7-linux-gnueabihf", "powerpc64-linux-gnu", ""};
  const auto work = [&](int number) {
    lathe::Context own, other;
    own.set_option("O", std::to_string(number));
    other.set_option("mtriple", triples[number]);
    const std::string ir = "define i32 @f() {\n ret i32 " + std::to_string(number) + "\n}";
    std::string outcome;
    for (int round = 0; round < 25; ++round) {
      const lathe::Code code = Module(own, "m", ir).add_to_jit();
      outcome += code && own.lookup<int()>("f")() == number && own.remove(code) == LATHE_OK ? "ran" : "failed";
      own.lookup("missing" + std::to_string(number));
      outcome += Module(other, "m", twice).compile(LATHE_OBJECT).value_or("failed");
      outcome += own.last_error();
    }
    return outcome;
  };
  std::string outcomes[4];
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back([&, i] { outcomes[i] = work(i); });
  for (std::thread& thread : threads) thread.join();
  for (int i = 0; i < 4; ++i) {
    EXPECT_FALSE(has(outcomes[i], "failed"));
    EXPECT_TRUE(outcomes[i] == work(i));
  }
}

TEST_F(ContextTest, WorkerThreadsChangeNothing) {
  std::string ir;
  for (int i = 0; i < 200; ++i)
    ir +=
        "define i32 @f" + std::to_string(i) + "() {" + std::string(2000, ' ') + "ret i32 " + std::to_string(i) + "}\n";
  Module module(context, "m", ir);
  const std::string alone(module.compile(LATHE_OBJECT).value());
  context.set_option("j", "3");
  EXPECT_TRUE(module.compile(LATHE_OBJECT) == alone);
}

// Gives the first status that is not LATHE_OK, having freed everything.
lathe_status use_every_part() {
  constexpr std::string_view user = R"(
    @own = thread_local global i32 1
    declare i32 @seven()
    declare i32 @abs(i32)
    define i32 @f() {
      %a = call i32 @seven()
      %b = call i32 @abs(i32 %a)
      ret i32 %b
    })";
  lathe::Context context;
  if (!context) return LATHE_OUT_OF_MEMORY;
  Module built(context, "a name that is too long for a short string");
  const lathe::Type i32 = built.int_type(32);
  built.build_at(built.add_block(built.add_function("seven", built.function_type(i32))));
  built.ret(built.const_int(i32, 7));
  const lathe::Code first = built.add_to_jit();
  if (!first || context.set_option("O", "3") != LATHE_OK) return context.last_status();
  Module parsed(context, "m", user);
  if (!parsed.compile(LATHE_ASSEMBLY) || !parsed.add_to_jit()) return context.last_status();
  return context.lookup<int()>("f")() == 7 ? context.remove(first) : LATHE_INTERNAL_ERROR;
}

TEST_F(ContextTest, EachAllocationMayFail) {
  const std::int64_t allocations = watch::live_allocations;
  int allowed = 0;
  for (lathe_status status = LATHE_OUT_OF_MEMORY; status != LATHE_OK; ++allowed) {
    watch::allocations_left = allowed;
    status = use_every_part();
    watch::allocations_left = -1;
    ASSERT_EQ(watch::live_allocations, allocations) << allowed;
    ASSERT_TRUE(status == LATHE_OK || status == LATHE_OUT_OF_MEMORY) << status << " after " << allowed;
  }
  EXPECT_GT(allowed, 50);
}

}  // namespace
