// Records what each instruction was made from, as passes rewrite a function.
//
// Every pass hands an instruction's location on to whatever it builds for it. So each instruction is given a location
// of its own, whose line is its node. After a pass, the locations name the parents, and are then replaced again.
#pragma once

#include <map>
#include <utility>

#include "explain/story.h"
#include "ir/tracer.h"
#include "machine/function.h"

namespace lathe::explain {

struct Statement {
  std::string_view text;
  Node node;
};

class Lineage final : public ir::Tracer {
 public:
  explicit Lineage(Story& story) : story_(story) {}

  // A function that waits for others is stored as a copy, with no tracer and with its slots renumbered.
  void attach(ir::Function& function);
  void prepare_for_storing(const ir::Function& function);

  // Each of these gives every instruction a new node.
  void renew(ir::Function& function);
  void renew_selected(machine::Function& function);
  void renew(machine::Function& function, bool was_just_allocated);

  Node of(const ir::Function& function, ir::Value value) const;
  static Node of(const ir::Function& function, ir::LocationId location);
  const std::vector<Node>& arguments() const { return arguments_; }
  const std::vector<Node>& slots() const { return slots_; }
  const std::vector<Node>& registers() const { return story_.registers; }
  const std::vector<Statement>& statements() const { return statements_; }
  std::vector<Firing> take_firings() { return std::exchange(firings_, {}); }

 private:
  void parsed(std::string_view statement, ir::Function& function, ir::Value first, ir::Value result) override;
  void rebuilt(const ir::Function& old, ir::Function& fresh, const IdVec<ir::Value, ir::Value>& new_value) override;
  void fired(const char* rule, const ir::Function& function, ir::LocationId location) override;
  void assigned(ir::Value value, u32 vreg) override { assignments_.emplace_back(value, vreg); }

  Node add(Node parent = {});
  void link(Node child, Node parent);
  static ir::LocationId location_for(const ir::Function& function, Node node);
  void follow_split_arguments(const ir::Function& old, const ir::Function& fresh);
  void link_folded(const ir::Function& source, std::map<Node, std::vector<Node>> made_for);

  Story& story_;
  std::vector<Node> arguments_, slots_;
  std::vector<Statement> statements_;
  std::vector<Firing> firings_;
  std::vector<std::pair<ir::Value, Node>> results_;     // Of the statements.
  std::vector<std::pair<ir::Value, u32>> assignments_;  // Of virtual registers.
  std::map<std::pair<Node, u32>, Node> slot_operands_;  // By the user and the operand's position.
};

}  // namespace lathe::explain
