// The verifier must refuse broken machine code, and show where it is broken.

#include "machine/verify.h"

#include <gtest/gtest.h>

#include "driver/architectures.h"
#include "support/error.h"

namespace lathe::machine {
namespace {

const ir::Module& module_with_one_function() {
  static const ir::FunctionAttributes attributes;
  static ir::Module module;
  module.globals = {{.name = "f", .attributes = &attributes}};
  return module;
}

// One block of generic instructions, on the first target's registers.
class VerifyTest : public testing::Test {
 protected:
  VerifyTest() { function.order.push_back(function.blocks.add({})); }

  void add(Opcode opcode, std::initializer_list<Operand> operands) {
    function.insts.push_back(function.make(opcode, operands));
    ++function.blocks[function.entry()].insts.count;
  }
  testing::AssertionResult complains(Form form, std::string_view expected) {
    try {
      verify(function, form);
    } catch (const Error& error) {
      return testing::AssertionResult(error.message.find(expected) != std::string::npos) << error.message;
    }
    return testing::AssertionFailure() << "no error";
  }

  Arena arena;
  const std::unique_ptr<TargetCache> targets = driver::architectures()[0]->make_targets();
  const ir::Function source{module_with_one_function(), ir::GlobalId(0), arena};
  Function function{source, targets->get("", ""), {}};
  const VReg a = function.new_vreg(1);
  const VReg b = function.new_vreg(1);
};

TEST_F(VerifyTest, AcceptsInSsaFormWhatItRefusesAfterAllocation) {
  add(generic::undef, {Operand::define(a)});
  add(generic::copy, {Operand::define(b), Operand::use(a)});
  EXPECT_NO_THROW(verify(function, Form::ssa));
  EXPECT_TRUE(complains(Form::allocated, "an operand has no register, in b0: %0:"));
}

TEST_F(VerifyTest, RefusesAUseBeforeItsDefinition) {
  add(generic::copy, {Operand::define(b), Operand::use(a)});
  add(generic::undef, {Operand::define(a)});
  EXPECT_TRUE(complains(Form::ssa, "a definition does not dominate its use"));
}

TEST_F(VerifyTest, RefusesASecondDefinition) {
  add(generic::undef, {Operand::define(a)});
  add(generic::undef, {Operand::define(a)});
  EXPECT_TRUE(complains(Form::ssa, "defined twice"));
}

TEST_F(VerifyTest, RefusesAnEdgeThatNoBranchTakes) {
  const BlockId next = function.blocks.add({});
  function.order.push_back(next);
  function.blocks[function.entry()].edges = function.edge_pool.append({Edge{next}});
  EXPECT_TRUE(complains(Form::ssa, "an edge has no branch, in\nb0:\n  -> b1\n"));
  EXPECT_NO_THROW(verify(function, Form::laid_out));
}

}  // namespace
}  // namespace lathe::machine
