// How the JIT binds names, and what adding and removing code does to memory.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <stdexcept>
#include <string>

#include "api/Inputs/library_fixture.h"

extern "C" [[gnu::visibility("default")]] int exported_by_the_test() { return 11; }

namespace {

using SymbolsTest = LibraryFixture;

std::string returning(const std::string& name, int number, const std::string& linkage = "") {
  return "define " + linkage + " i32 @" + name + "() {\n ret i32 " + std::to_string(number) + "\n}\n";
}

std::string calling(const std::string& name, const std::string& callee) {
  return "declare i32 @" + callee + "()\ndefine i32 @" + name + "() {\n %x = call i32 @" + callee +
         "()\n ret i32 %x\n}\n";
}

int five() { return 5; }

// As /proc/self/maps has them, or empty.
std::string permissions(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  std::ifstream maps("/proc/self/maps");
  uintptr_t start, end;
  for (std::string access, rest; (maps >> std::hex >> start).ignore() >> end >> access; std::getline(maps, rest))
    if (address >= start && address < end) return access;
  return "";
}

TEST_F(SymbolsTest, EarlierCodeComesFirstThenTheResolverThenTheProcess) {
  add(calling("from_process", "exported_by_the_test"));
  context.set_resolver([](const char*) { return reinterpret_cast<void*>(five); });
  add(calling("from_resolver", "exported_by_the_test"));
  add(returning("exported_by_the_test", 3));
  add(calling("from_code", "exported_by_the_test"));
  EXPECT_EQ(call("from_process"), 11);
  EXPECT_EQ(call("from_resolver"), 5);
  EXPECT_EQ(call("from_code"), 3);
}

TEST_F(SymbolsTest, MissingSymbolsAreNamedAndLeaveNothingBehind) {
  context.set_option("process-symbols", "false");
  EXPECT_FALSE(try_to_add(calling("f", "getpid") + calling("g", "nowhere")));
  EXPECT_TRUE(said("m: error: undefined symbols 'getpid', 'nowhere'"));
  EXPECT_FALSE(context.lookup("f"));
  EXPECT_TRUE(said("no symbol 'f'"));
  context.set_option("process-symbols", "true");
  add(calling("f", "getpid") + "declare extern_weak void @nowhere()\n@p = global ptr @nowhere");
  EXPECT_EQ(call("f"), getpid());
  EXPECT_EQ(*context.lookup<void*>("p"), nullptr);
}

TEST_F(SymbolsTest, OnlyWhatIsNotLocalCanBeFound) {
  add(returning("hidden", 1, "internal") +
      "@p = global ptr @hidden\n@\"a b\\0A\" = global i32 4\n@c = common global i32 0");
  add(returning("hidden", 2, "internal") + "@q = global ptr @hidden\n@alias = alias ptr, ptr @q");
  EXPECT_FALSE(context.lookup("hidden"));
  EXPECT_EQ((*context.lookup<int (*)()>("p"))(), 1);
  EXPECT_EQ((*context.lookup<int (*)()>("alias"))(), 2);
  EXPECT_EQ(*context.lookup<int>("a b\n"), 4);
  EXPECT_EQ(++*context.lookup<int>("c"), 1);
}

TEST_F(SymbolsTest, TheFirstWeakDefinitionServesAllAndStrongOnesClash) {
  const lathe::Code first = add(returning("shared", 1, "weak"));
  add(returning("shared", 2, "linkonce") + "define i32 @f() {\n %x = call i32 @shared()\n ret i32 %x\n}");
  context.remove(first);
  EXPECT_EQ(call("f"), 1);
  EXPECT_FALSE(try_to_add(returning("f", 3)));
  EXPECT_TRUE(said("already has a definition of 'f'"));
  EXPECT_EQ(call("f"), 1);
}

TEST_F(SymbolsTest, TheResolverMayAddWhatIsAskedFor) {
  context.set_resolver([&](const char* name) {
    const int number = std::atoi(name + 1);
    add(number == 0 ? returning(name, 9) : calling(name, "f" + std::to_string(number - 1)));
    return context.lookup(name);
  });
  add(calling("f", "f3"));
  EXPECT_EQ(call("f"), 9);
}

TEST_F(SymbolsTest, AResolversExceptionBecomesAnError) {
  context.set_resolver([](const char*) -> void* { throw std::runtime_error("not today"); });
  EXPECT_FALSE(try_to_add(calling("f", "g")));
  EXPECT_TRUE(said("not today"));
}

TEST_F(SymbolsTest, CodeIsFreedOnceNothingUsesIt) {
  const lathe::Code callee = add(returning("g", 1)), caller = add(calling("f", "g"));
  const void *g = context.lookup("g"), *f = context.lookup("f");
  EXPECT_EQ(context.remove(callee), LATHE_OK);
  EXPECT_FALSE(context.lookup("g"));
  add(returning("g", 2));
  EXPECT_EQ(call("f"), 1);
  EXPECT_EQ(call("g"), 2);
  EXPECT_EQ(permissions(g), "r-xp");
  EXPECT_EQ(context.remove(caller), LATHE_OK);
  EXPECT_EQ(permissions(g), "");
  EXPECT_EQ(permissions(f), "");
}

TEST_F(SymbolsTest, StaleAndForeignCodeIsRefused) {
  const lathe::Code code = add(returning("f", 1));
  lathe::Context other;
  ASSERT_TRUE(lathe::Module(other, "m", returning("f", 2)).add_to_jit());
  EXPECT_EQ(other.remove(code), LATHE_INVALID);
  EXPECT_EQ(context.remove(code), LATHE_OK);
  EXPECT_EQ(context.remove(code), LATHE_INVALID);
  EXPECT_TRUE(said("not in the JIT"));
}

TEST_F(SymbolsTest, AddingAndRemovingDoesNotGrow) {
  const auto cycle = [&] { context.remove(add(returning("f", 1) + "@v = global i32 1")); };
  cycle();
  const std::int64_t allocations = watch::live_allocations, mapped = watch::mapped_bytes;
  for (int i = 0; i < 300; ++i) cycle();
  EXPECT_EQ(watch::live_allocations, allocations);
  EXPECT_LE(watch::mapped_bytes, mapped + 64 * getpagesize());
}

// The fixture checks every request for both at once.
TEST_F(SymbolsTest, NoMemoryIsWritableAndExecutable) {
  const std::int64_t requests = watch::executable_requests;
  add(calling("f", "getpid") + R"(
    @variable = global i32 1
    @table = constant { ptr, [70000 x i8] } { ptr @f, [70000 x i8] zeroinitializer }
    @aligned = global i8 0, align 1048576)");
  EXPECT_GT(watch::executable_requests, requests);
  EXPECT_EQ(permissions(context.lookup("f")), "r-xp");
  EXPECT_EQ(permissions(context.lookup("table")), "r--p");
  EXPECT_EQ(permissions(context.lookup("variable")), "rw-p");
  EXPECT_EQ(reinterpret_cast<uintptr_t>(context.lookup("aligned")) % 1048576, 0U);
}

TEST_F(SymbolsTest, ASystemThatForbidsJitsGivesAnError) {
  watch::refuses_executable_memory = true;
  EXPECT_FALSE(try_to_add(returning("f", 1)));
  watch::refuses_executable_memory = false;
  EXPECT_TRUE(said("refuses to make memory executable"));
}

// Even `dso_local` promises nothing here.
TEST_F(SymbolsTest, CallsAndDataReachBeyondTwoGigabytes) {
  add(returning("model", 77));
  const size_t page = getpagesize();
  char* wanted = context.lookup<char>("model") - (uintptr_t{1} << 36);
  char* far = static_cast<char*>(mmap(wanted, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_NE(far, MAP_FAILED);
  std::memcpy(far, context.lookup("model"), 32);
  __builtin___clear_cache(far, far + 32);
  ASSERT_EQ(mprotect(far, page, PROT_READ | PROT_EXEC), 0);
  context.set_resolver([&](const char* name) { return far + (name[0] == 'v' ? page : 0); });
  for (const char* level : {"0", "2"}) {
    context.set_option("O", level);
    const lathe::Code code = add(R"(
      @v = external dso_local global i32
      declare dso_local i32 @g()
      define i32 @f(i32 %x) {
        %y = call i32 @g()
        %z = add i32 %x, %y
        store i32 %z, ptr @v
        %r = tail call i32 @g()
        ret i32 %r
      })");
    ASSERT_GT(std::abs(context.lookup<char>("f") - far), 1LL << 32);
    EXPECT_EQ(call("f", int{level[0]}), 77);
    EXPECT_EQ(*reinterpret_cast<int*>(far + page), 77 + level[0]);
    context.remove(code);
  }
  munmap(far, 2 * page);
}

TEST_F(SymbolsTest, AnotherMachinesModuleIsRefused) {
  EXPECT_FALSE(try_to_add("target triple = \"armv7-linux-gnueabihf\"\n" + returning("f", 1)));
  EXPECT_TRUE(said("cannot run on"));
}

TEST_F(SymbolsTest, PerfIsToldOfFunctionsOnlyIfAsked) {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  unlink(path.c_str());
  add(returning("quiet", 1));
  EXPECT_NE(access(path.c_str(), F_OK), 0);
  context.set_option("perf-map", "true");
  add(returning("first", 1));
  add(returning(R"("two\0Alines")", 2));
  std::ifstream map(path);
  for (const auto& [symbol, shown] : {std::pair("first", " first"), std::pair("two\nlines", " two lines")}) {
    uintptr_t address = 0, size = 0;
    std::string name;
    std::getline(map >> std::hex >> address >> size, name);
    EXPECT_EQ(address, reinterpret_cast<uintptr_t>(context.lookup(symbol)));
    EXPECT_TRUE(size > 0 && size < 32);
    EXPECT_EQ(name, shown);
  }
  unlink(path.c_str());
}

}  // namespace
