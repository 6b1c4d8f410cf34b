// The verifier must refuse broken functions, or its silence in the other tests would mean nothing.

#include "ir/verifier.h"

#include <gtest/gtest.h>

#include "ir/builder.h"
#include "ir/printer.h"
#include "support/error.h"

namespace lathe::ir {
namespace {

const Module& module_with_one_function() {
  static const FunctionAttributes attributes;
  static const Param params[] = {{types::i32}, {types::i1}};
  static Module module;
  module.globals = {{.name = "f", .signature = {params, {params, 1}}, .attributes = &attributes}};
  return module;
}

// Builds `i32 f(i32 number, i1 condition)`, from within its entry block.
class VerifierTest : public testing::Test {
 protected:
  VerifierTest() { build.start_block(build.new_block()); }

  void ret(Value value) { build.add_list(Op::ret, {}, {value}); }
  // What the verifier says, up to where it says it.
  std::string complaint() {
    try {
      verify(function);
      return "";
    } catch (const Error& error) {
      return error.message.substr(0, error.message.find(", in b"));
    }
  }

  Arena arena;
  Function function{module_with_one_function(), GlobalId(0), arena};
  Builder build{function, Builder::Mode::verbatim};
  const Value number = build.argument(0);
  const Value condition = build.argument(1);
};

TEST_F(VerifierTest, AcceptsTwoEdgesWithDifferentArgumentsWhichPrintWithABlockBetween) {
  const BlockId join = build.new_block();
  const Value one = build.constant(types::i32, 1);
  build.cond_br(condition, build.edge(join, {&number, 1}), build.edge(join, {&one, 1}));
  build.start_block(join);
  ret(build.phi(types::i32));
  EXPECT_EQ(complaint(), "");
  EXPECT_NE(print_function(function).text.find("phi i32 [ %a0, %b0 ], [ 1, %b0.edge1 ]"), std::string::npos);
}

TEST_F(VerifierTest, RefusesOperandsOfTwoTypes) {
  ret(build.binary(Op::add, number, condition));
  EXPECT_EQ(complaint(), "invalid IR: the types do not suit the operation");
}

TEST_F(VerifierTest, RefusesAnEdgeToABlockThatWasNeverBuilt) {
  build.br(build.edge(build.new_block()));
  EXPECT_EQ(complaint(), "invalid IR: an edge leads to no block");
}

TEST_F(VerifierTest, RefusesAnArgumentOfTheWrongType) {
  const BlockId next = build.new_block();
  build.br(build.edge(next, {&condition, 1}));
  build.start_block(next);
  ret(build.phi(types::i32));
  EXPECT_EQ(complaint(), "invalid IR: an edge's argument and its phi differ in type");
}

TEST_F(VerifierTest, RefusesAUseThatAPathReachesWithoutItsDefinition) {
  const BlockId side = build.new_block();
  const BlockId join = build.new_block();
  build.cond_br(condition, build.edge(side), build.edge(join));
  build.start_block(side);
  const Value sum = build.binary(Op::add, number, number);
  build.br(build.edge(join));
  build.start_block(join);
  ret(sum);
  EXPECT_EQ(complaint(), "invalid IR: a definition does not dominate its use");
}

}  // namespace
}  // namespace lathe::ir
