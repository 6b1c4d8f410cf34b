// All that the page shows about one function: its listing at each stage, and how the listings are related.
//
// Each instruction and named value of each stage is a node of one graph, and its parents are what it was made from.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/basics.h"

namespace lathe::explain {

using Node = Id<struct NodeTag>;

struct Line {
  std::string text;
  Node node;
};

// Its lines run up to the next block's first.
struct Block {
  std::string name;
  u32 first_line = 0;
  std::vector<std::string> successors;
};

struct Firing {
  const char* rule;
  Node node;  // What it was applied to.
};

// A stretch of a listing over which a register or a stack slot holds one value.
struct LiveRange {
  u32 place;
  u32 first_line, last_line;
  std::string value;
};

struct Transfer {
  bool is_spill;  // Or else a reload.
  u32 place;
  u32 line;
};

struct LiveRanges {
  std::vector<std::string> places;  // The registers, and then the slots.
  u32 register_count = 0;
  std::vector<LiveRange> ranges;
  std::vector<Transfer> transfers;
};

struct Stage {
  enum class Kind : u8 { input, ir, machine, assembly };

  Kind kind;
  std::string pass;
  std::vector<Line> lines;
  std::map<std::string, Node> names;  // Of the values that the lines mention.
  std::vector<Block> blocks;
  std::vector<Firing> firings;
  std::vector<std::string> idle_passes;  // Those that ran next, and changed nothing.
  LiveRanges live;                       // Only after allocation.
};

struct Story {
  std::string symbol;
  std::string title;    // The symbol, demangled.
  std::string setting;  // The file, the target and the level.
  std::string ending;   // Why it stops short of assembly, if it does.
  std::vector<Stage> stages;
  std::vector<std::vector<Node>> parents;  // By node.
  std::vector<Node> registers;             // The virtual ones. Each has one node for all the stages.
};

}  // namespace lathe::explain
