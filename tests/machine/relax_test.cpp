#include "machine/relax.h"

#include <gtest/gtest.h>

#include "target/x86_64/target.h"

namespace lathe::machine {
namespace {

// Each block is a jump over the next block, and filler. A jump is 2 bytes if it skips at most 127, and otherwise 5.
// With 62 bytes of filler it skips 126 while the next jump is short, and 129 once that has grown.
// Returns the size of each jump, having checked where it leads.
std::vector<u32> relax_chain(u32 links, u32 last_filler) {
  constexpr u32 filler = 62;
  const std::unique_ptr<TargetCache> targets = x86_64::architecture.make_targets();
  const ir::FunctionAttributes attributes;
  ir::Module module;
  module.globals.push_back({.attributes = &attributes});
  Arena arena;
  ir::Function source(module, ir::GlobalId(0), arena);
  source.blocks.resize(links + 2);
  Function function(source, targets->get("", ""), {});
  for (u32 i = 0; i < links; ++i)
    function.target.branches.insert(function, {.otherwise = BlockId(i + 2)}, {}, function.insts);

  Relaxer relaxer(function);
  for (u32 i = 0; i <= links; ++i) {
    relaxer.start_block(BlockId(i), i * filler);
    if (i < links) relaxer.add_branch(function.insts[i], BlockId(i + 2), i * filler);
  }
  const std::vector<u8> bytes(links * filler + last_filler);
  relaxer.start_block(BlockId(links + 1), bytes.size());
  relaxer.relax();
  std::vector<u8> code(relaxer.position(BlockId(links + 1)));
  relaxer.fill(bytes, {}, code);

  std::vector<u32> sizes;
  for (u32 i = 0; i < links; ++i) {
    const u32 at = relaxer.position(BlockId(i));
    sizes.push_back(code[at] == 0xeb ? 2 : 5);
    i32 skipped = static_cast<i8>(code[at + 1]);
    if (sizes.back() == 5) std::memcpy(&skipped, &code[at + 1], sizeof skipped);
    EXPECT_EQ(at + sizes.back() + skipped, relaxer.position(BlockId(i + 2)));
  }
  return sizes;
}

TEST(Relaxer, KeepsBranchesShortWhileTheyReach) { EXPECT_EQ(relax_chain(5, 65), std::vector<u32>(5, 2)); }
TEST(Relaxer, GrowsWhatAnotherBranchPushesOutOfReach) { EXPECT_EQ(relax_chain(5, 66), std::vector<u32>(5, 5)); }
TEST(Relaxer, SettlesALongChainInFewRounds) { EXPECT_EQ(relax_chain(100000, 66), std::vector<u32>(100000, 5)); }

}  // namespace
}  // namespace lathe::machine
