// What loaded code expects of a dynamic linker: constructors, exit handlers, unwinding and thread-local storage.

#include <future>
#include <string>
#include <thread>

#include "api/Inputs/library_fixture.h"

extern "C" {
[[gnu::visibility("default")]] thread_local int thread_variable_of_the_test = 100;
}

namespace {

// Loaded code adds a character to this by calling `note`, and throws an int by calling `raise`.
char notes[32];
int note_count;

class RuntimeTest : public LibraryFixture {
 protected:
  void SetUp() override {
    LibraryFixture::SetUp();
    note_count = 0;
    context.set_resolver([](std::string_view name) {
      void (*const note)(char) = [](char letter) { notes[note_count++] = letter; };
      void (*const raise)(int) = [](int number) { throw number; };
      return name == "note"    ? reinterpret_cast<void*>(note)
             : name == "raise" ? reinterpret_cast<void*>(raise)
                               : nullptr;
    });
  }

  static std::string_view noted() { return {notes, static_cast<size_t>(note_count)}; }

  // A function of each of these names, which notes it.
  static std::string noting(std::string_view letters) {
    std::string ir = "declare void @note(i8 signext)\ndeclare void @raise(i32)\n";
    for (const char letter : letters)
      ir += std::string("define internal void @") + letter + "() {\n call void @note(i8 signext " +
            std::to_string(letter) + ")\n ret void\n}\n";
    return ir;
  }
};

TEST_F(RuntimeTest, ConstructorsAndDestructorsRunInOrder) {
  const lathe::Code code = add(noting("abwxyz") + R"(
    %entry = type { i32, ptr, ptr }
    @llvm.global_ctors = appending global [3 x %entry] [
      %entry { i32 65535, ptr @register, ptr null }, %entry { i32 1000, ptr @b, ptr null },
      %entry { i32 200, ptr @a, ptr null }]
    @llvm.global_dtors = appending global [2 x %entry] [
      %entry { i32 200, ptr @z, ptr null }, %entry { i32 65535, ptr @y, ptr null }]
    @__dso_handle = external hidden global i8
    declare i32 @atexit(ptr)
    declare i32 @__cxa_atexit(ptr, ptr, ptr)
    define internal void @register() {
      call i32 @atexit(ptr @x)
      call i32 @__cxa_atexit(ptr @w, ptr null, ptr @__dso_handle)
      ret void
    })");
  EXPECT_EQ(noted(), "ab");
  context.remove(code);
  EXPECT_EQ(noted(), "abwxyz");
}

TEST_F(RuntimeTest, UsersEndBeforeWhatTheyUse) {
  const std::string ends =
      "@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @";
  const lathe::Code used = add(noting("a") + ends + "a, ptr null }]\n@v = global i8 0");
  add(noting("b") + ends + "b, ptr null }]\n@v = external global i8\n@p = global ptr @v");
  add(noting("c") + ends + "c, ptr null }]");
  context.remove(used);
  EXPECT_EQ(noted(), "");
  free_context();
  EXPECT_EQ(noted(), "cba");
}

TEST_F(RuntimeTest, AConstructorsExceptionBecomesAnError) {
  EXPECT_FALSE(try_to_add(noting("") + R"(
    @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @f, ptr null }]
    define void @f() {
      call void @raise(i32 1)
      ret void
    })"));
  EXPECT_TRUE(said("an exception was thrown"));
  EXPECT_FALSE(context.lookup("f"));
}

TEST_F(RuntimeTest, ExceptionsPassThroughAndAreCaught) {
  for (const char* level : {"0", "2"}) {
    context.set_option("O", level);
    const lathe::Code passing = add(noting("c") + R"(
      declare i32 @__gxx_personality_v0(...)
      define void @passes(i32 %x) personality ptr @__gxx_personality_v0 {
        invoke void @raise(i32 %x) to label %done unwind label %clean
      done:
        ret void
      clean:
        %e = landingpad { ptr, i32 } cleanup
        call void @c()
        resume { ptr, i32 } %e
      })");
    const lathe::Code catching = add(R"(
      @_ZTIi = external constant ptr
      declare i32 @__gxx_personality_v0(...)
      declare ptr @__cxa_begin_catch(ptr)
      declare void @__cxa_end_catch()
      declare void @passes(i32)
      define i32 @catches(i32 %x) personality ptr @__gxx_personality_v0 {
        invoke void @passes(i32 %x) to label %done unwind label %catch
      done:
        ret i32 0
      catch:
        %e = landingpad { ptr, i32 } catch ptr @_ZTIi
        %exception = extractvalue { ptr, i32 } %e, 0
        %object = call ptr @__cxa_begin_catch(ptr %exception)
        %number = load i32, ptr %object
        call void @__cxa_end_catch()
        ret i32 %number
      })");
    EXPECT_THROW(call<void>("passes", 1), int);
    EXPECT_EQ(call("catches", 42), 42);
    context.remove(catching);
    context.remove(passing);
  }
  EXPECT_EQ(noted(), "cccc");
}

TEST_F(RuntimeTest, ExceptionsPassThroughBuiltFunctions) {
  lathe::Module module(context);
  const lathe::Type type = module.function_type(module.void_type(), {module.int_type(32)});
  const lathe::Value function = module.add_function("f", type);
  module.build_at(module.add_block(function));
  module.call(type, module.add_function("raise", type), {module.parameter(function, 0)});
  module.unreachable();
  ASSERT_TRUE(module.add_to_jit());
  EXPECT_THROW(call<void>("f", 1), int);
}

TEST_F(RuntimeTest, EachThreadHasItsOwnVariables) {
  for (const char* level : {"0", "2"}) {
    context.set_option("O", level);
    const lathe::Code first = add("@earlier = thread_local(initialexec) global i32 10, align 256");
    const lathe::Code second = add(R"(
      @thread_variable_of_the_test = external thread_local global i32
      @earlier = external dso_local thread_local(localexec) global i32
      @own = internal thread_local global i32 0
      define i32 @count() {
        %a = atomicrmw add ptr @own, i32 1 monotonic
        %b = atomicrmw add ptr @earlier, i32 10 monotonic
        %c = atomicrmw add ptr @thread_variable_of_the_test, i32 100 monotonic
        %d = add i32 %a, %b
        %e = add i32 %c, %d
        ret i32 %e
      })");
    const auto count = context.lookup<int()>("count");
    ASSERT_TRUE(count);
    thread_variable_of_the_test = 500;
    EXPECT_EQ(count(), 510);
    std::thread([&] {
      EXPECT_EQ(count(), 110);
      EXPECT_EQ(count(), 221);
    }).join();
    EXPECT_EQ(count(), 621);
    EXPECT_EQ(thread_variable_of_the_test, 700);
    EXPECT_EQ(*context.lookup<int>("earlier"), 30);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(context.lookup("earlier")) % 256, 0U);
    context.remove(second);
    context.remove(first);
  }
}

TEST_F(RuntimeTest, ThreadsRunDestructorsOnlyWhileTheCodeIsThere) {
  const lathe::Code code = add(noting("d") + R"(
    @__dso_handle = external hidden global i8
    @object = thread_local global i32 0
    declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
    define i32 @touch() {
      %status = call i32 @__cxa_thread_atexit(ptr @d, ptr @object, ptr @__dso_handle)
      ret i32 %status
    })");
  const auto touch = context.lookup<int()>("touch");
  ASSERT_TRUE(touch);
  std::thread(touch).join();
  EXPECT_EQ(noted(), "d");

  std::promise<void> touched, removed;
  std::thread lingering([&] {
    touch();
    touched.set_value();
    removed.get_future().wait();
  });
  touched.get_future().wait();
  touch();
  context.remove(code);
  EXPECT_EQ(noted(), "dd");
  removed.set_value();
  lingering.join();
  EXPECT_EQ(noted(), "dd");
}

TEST_F(RuntimeTest, ThreadLocalsMustBeDeclaredAsTheyAreDefined) {
  add("@plain = global i32 0\n@local = thread_local global i32 0");
  EXPECT_FALSE(try_to_add("@local = external global i32\ndefine ptr @f() {\n ret ptr @local\n}"));
  EXPECT_TRUE(said("'local' is defined as thread-local"));
  EXPECT_FALSE(try_to_add("@plain = external thread_local global i32\ndefine ptr @f() {\n ret ptr @plain\n}"));
  EXPECT_TRUE(said("'plain' is declared as thread-local"));
}

TEST_F(RuntimeTest, IfuncsAndLibraryRoutinesAreBound) {
  add(R"(
    @chosen = ifunc i64 (i64), ptr @choose
    define internal ptr @choose() {
      ret ptr @divide
    }
    define internal i64 @divide(i64 %x) "target-features"="+outline-atomics" {
      %slot = alloca i64
      store i64 %x, ptr %slot
      %old = atomicrmw add ptr %slot, i64 1 seq_cst
      %wide = zext i64 %old to i128
      %quotient = udiv i128 1180591620717411303424, %wide
      %narrow = trunc i128 %quotient to i64
      ret i64 %narrow
    })");
  EXPECT_EQ(call<long>("chosen", 1L << 60), 1024);
}

}  // namespace
