// The checker must refuse wrong allocations, or its silence in the other tests would mean nothing.

#include "regalloc/checker.h"

#include <gtest/gtest.h>

#include "driver/architectures.h"
#include "support/error.h"

namespace lathe::regalloc {
namespace {

namespace generic = machine::generic;

constexpr machine::Opcode work = generic::first_target;

// One block, on the first target's registers, with one instruction that takes any operands.
class CheckerTest : public testing::Test {
 protected:
  CheckerTest() {
    for (InstInfo& row : rows_) row.properties = InstInfo::variadic;
    target_.instructions = rows_;
    module_.globals.push_back({.attributes = &attributes_});
    source_.emplace(module_, ir::GlobalId(0), arena_);
    source_->blocks.add({});
    function_.emplace(*source_, target_, machine::Options());
    function_->order.push_back(BlockId(0));
    a = function_->new_vreg(1);
    b = function_->new_vreg(1);
  }

  static Operand in(Operand operand, Reg reg) {
    operand.reg = reg;
    return operand;
  }
  void add(machine::Opcode opcode, std::initializer_list<Operand> operands) {
    function_->insts.push_back(function_->make(opcode, operands));
    ++function_->blocks[BlockId(0)].insts.count;
  }
  Operand clobbering(Reg reg) { return function_->make_clobbers({reg}); }
  void check() { Checker(*function_, true).run(); }

  VReg a;
  VReg b;

 private:
  Arena arena_;
  ir::Module module_;
  ir::FunctionAttributes attributes_;
  std::optional<ir::Function> source_;
  std::optional<Function> function_;
  InstInfo rows_[work + 1];
  std::unique_ptr<machine::TargetCache> targets_ = driver::architectures()[0]->make_targets();
  machine::Target target_ = targets_->get("", "");
};

TEST_F(CheckerTest, FollowsAValueThroughAMove) {
  add(work, {in(Operand::define(a), 0)});
  add(generic::move, {in(Operand::define(a), 1), in(Operand::use(a), 0)});
  add(work, {in(Operand::define(b), 0)});
  add(work, {in(Operand::use(a), 1), in(Operand::use(b), 0)});
  EXPECT_NO_THROW(check());
}

TEST_F(CheckerTest, RefusesAValueThatWasOverwritten) {
  add(work, {in(Operand::define(a), 0)});
  add(work, {in(Operand::define(b), 0)});
  add(work, {in(Operand::use(a), 0)});
  EXPECT_THROW(check(), Error);
}

TEST_F(CheckerTest, RefusesAValueThatWasClobbered) {
  add(work, {in(Operand::define(a), 0)});
  add(work, {clobbering(0)});
  add(work, {in(Operand::use(a), 0)});
  EXPECT_THROW(check(), Error);
}

TEST_F(CheckerTest, RefusesABrokenTie) {
  Operand result = in(Operand::define(b), 1);
  Operand source = in(Operand::use(a), 0);
  result.role |= Operand::tied;
  source.role |= Operand::tied;
  add(work, {in(Operand::define(a), 0)});
  add(work, {result, source});
  EXPECT_THROW(check(), Error);
}

}  // namespace
}  // namespace lathe::regalloc
