// The checker must refuse wrong allocations, or its silence in the other tests would mean nothing.

#include "regalloc/checker.h"

#include <gtest/gtest.h>

#include "driver/architectures.h"
#include "support/error.h"

namespace lathe::regalloc {
namespace {

namespace generic = machine::generic;

constexpr machine::Opcode work = generic::first_target;
constexpr machine::Opcode call = work + 1;

// One block, on the first target's registers, with instructions that take any operands.
class CheckerTest : public testing::Test {
 protected:
  CheckerTest() {
    for (InstInfo& row : rows_) row.properties = InstInfo::variadic;
    rows_[call].properties |= InstInfo::call;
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
  VReg new_value(machine::RegClass reg_class) { return function_->new_vreg(reg_class); }
  void check() { Checker(*function_, true).run(); }

  VReg a;
  VReg b;
  std::unique_ptr<machine::TargetCache> targets = driver::architectures()[0]->make_targets();
  const machine::Target& model = targets->get("", "");
  machine::RegisterInfo registers = model.registers;

 private:
  Arena arena_;
  ir::Module module_;
  ir::FunctionAttributes attributes_;
  std::optional<ir::Function> source_;
  std::optional<Function> function_;
  InstInfo rows_[call + 1];
  machine::Target target_{
      registers, rows_, model.legality, model.selector, model.branches, model.frames, model.encoder, 0, 0, 0};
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

// Registers 0 to 7 are units, and calls keep only a narrow value in 4 to 7.
class OverlapTest : public CheckerTest {
 protected:
  static constexpr RegSet all = RegSet::range(0, 7);
  static constexpr machine::RegClassInfo classes[] = {
      {"any", all, 0}, {"narrow", all, 4}, {"wide", all, 8, 2, RegSet::range(4, 7)}};

  OverlapTest() {
    registers.classes = classes;
    wide = new_value(2);
  }

  VReg wide;
};

TEST_F(OverlapTest, FollowsEveryUnitThroughAMove) {
  add(work, {in(Operand::define(wide), 0)});
  add(generic::move, {in(Operand::define(wide), 2), in(Operand::use(wide), 0)});
  add(work, {in(Operand::define(a), 1)});
  add(work, {in(Operand::use(wide), 2), in(Operand::use(a), 1)});
  EXPECT_NO_THROW(check());
}

TEST_F(OverlapTest, RefusesAValueThatWasPartlyOverwritten) {
  add(work, {in(Operand::define(wide), 0)});
  add(work, {in(Operand::define(a), 1)});
  add(work, {in(Operand::use(wide), 0)});
  EXPECT_THROW(check(), Error);
}

TEST_F(OverlapTest, RefusesAMisalignedRegister) {
  add(work, {in(Operand::define(wide), 1)});
  EXPECT_THROW(check(), Error);
}

TEST_F(OverlapTest, RefusesOnlyTheValueThatACallLoses) {
  add(work, {in(Operand::define(wide), 4), in(Operand::define(a), 6)});
  add(call, {});
  add(work, {in(Operand::use(a), 6)});
  EXPECT_NO_THROW(check());
  add(work, {in(Operand::use(wide), 4)});
  EXPECT_THROW(check(), Error);
}

}  // namespace
}  // namespace lathe::regalloc
