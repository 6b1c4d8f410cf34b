#include "ir/builder.h"

#include <gtest/gtest.h>

namespace lathe::ir {
namespace {

class BuilderTest : public testing::Test {
 protected:
  BuilderTest() {
    module_.pointer_type = Type::pointer(64);
    module_.globals.push_back({.signature = {.params = params_}, .attributes = &attributes_});
    function_.emplace(module_, GlobalId(0), arena_);
  }

  Builder start(Builder::Mode mode) {
    Builder build(*function_, mode);
    build.start_block(build.new_block());
    return build;
  }

 private:
  Arena arena_;
  Module module_;
  FunctionAttributes attributes_;
  Param params_[2] = {{types::i8}, {types::i8}};
  std::optional<Function> function_;
};

TEST_F(BuilderTest, FoldsConstantsAtTheirWidth) {
  Builder build = start(Builder::Mode::optimize);
  const Value sum = build.binary(Op::add, build.constant(types::i8, 200), 100);
  EXPECT_EQ(sum, build.constant(types::i8, 44));
  EXPECT_EQ(build.binary(Op::ashr, build.constant(types::i8, 0x80), 7), build.constant(types::i8, 0xff));
  EXPECT_EQ(build.compare(Predicate::sle, build.constant(types::i8, 0x80), sum), build.constant(types::i1, 1));
}

TEST_F(BuilderTest, LeavesDivisionByZeroAlone) {
  Builder build = start(Builder::Mode::optimize);
  EXPECT_EQ(build[build.binary(Op::udiv, build.constant(types::i8, 1), 0)].op(), Op::udiv);
}

TEST_F(BuilderTest, NumbersValuesWithinABlockOnly) {
  Builder build = start(Builder::Mode::optimize);
  const Value a = build.argument(0);
  const Value b = build.argument(1);
  const Value product = build.binary(Op::mul, a, b);
  EXPECT_EQ(build.binary(Op::mul, a, b), product);
  EXPECT_NE(build.binary(Op::mul, a, b, flag::no_signed_wrap), product);
  const BlockId next = build.new_block();
  build.br(build.edge(next));
  build.start_block(next);
  EXPECT_NE(build.binary(Op::mul, a, b), product);
}

TEST_F(BuilderTest, MovesAConstantToTheRightOfAComparison) {
  Builder build = start(Builder::Mode::optimize);
  const Value a = build.argument(0);
  const Inst test = build[build.compare(Predicate::ult, build.constant(types::i8, 3), a)];
  EXPECT_EQ(test[0], a);
  EXPECT_EQ(test.predicate(), Predicate::ugt);
}

TEST_F(BuilderTest, KeepsEverythingWhenVerbatim) {
  Builder build = start(Builder::Mode::verbatim);
  EXPECT_EQ(build[build.binary(Op::add, build.argument(0), 0)].op(), Op::add);
}

}  // namespace
}  // namespace lathe::ir
