// Makes a FunctionRecord from the locations of a function's code.
//
// A location names a scope and the call that it was inlined at; together they name a node of the scope tree, whose
// ancestors are made on demand. One walk over the rows then opens and closes ranges along the path between each row's
// node and the next one's, so the work is in proportion to the ranges that come out.
#include "emit/dwarf/record.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "emit/dwarf/dwarf.h"
#include "emit/dwarf/expression.h"
#include "support/error.h"

namespace lathe::emit::dwarf {
namespace {

using ir::MetadataKind;
using NodeId = Id<struct ScopeNodeTag>;

class Recorder {
 public:
  Recorder(const ir::Function& function, const Format& format, Arena& output)
      : tables_(function.tables()),
        metadata_(function.module().metadata),
        format_(format),
        arena_(function.arena()),
        output_(output) {
    add_node({tables_.subprogram, {}}, {});
  }

  FunctionRecord record(Span<const Row> rows, Position end, Span<const Home> homes) {
    const Span<const Line> lines = walk(rows, end);
    locate_variables(homes);
    return {lines, flatten()};
  }

 private:
  struct Key {
    MetadataId scope;
    MetadataId inlined_at;

    friend bool operator==(Key, Key) = default;
  };
  struct Node {
    Key key;
    NodeId parent;
    u32 depth = 0;
    u32 size = 1;  // Of its subtree.
    Position opened = 0;
    u32 range_count = 0;
    Span<const Local> locals = {};
  };
  struct Closed {
    NodeId node;
    Range range;
  };
  static constexpr NodeId root{0};

  NodeId& slot_for(Key key) {
    const u32 mask = index_.size() - 1;
    u32 at = (key.scope.index * 0x9e3779b1 + key.inlined_at.index * 0x85ebca6b) >> 8 & mask;
    while (index_[at] && nodes_[index_[at]].key != key) at = (at + 1) & mask;
    return index_[at];
  }

  NodeId add_node(Key key, NodeId parent) {
    if (nodes_.size() * 2 >= index_.size()) {
      index_.assign(std::max(16U, index_.size() * 4), {});
      for (const NodeId id : nodes_.ids()) slot_for(nodes_[id].key) = id;
    }
    return slot_for(key) = nodes_.add({key, parent, parent ? nodes_[parent].depth + 1 : 0});
  }

  // The scope that holds this one in the source, or for an inlined subprogram, the one that called it.
  Key enclosing(Key key) const {
    if (metadata_.kind(key.scope) == MetadataKind::block)
      return {metadata_.true_scope(metadata_[key.scope].scope), key.inlined_at};
    const ir::Location* call = metadata_.location(key.inlined_at);
    return call ? Key{metadata_.true_scope(call->scope), call->inlined_at} : nodes_[root].key;
  }

  NodeId find_or_add(Key key) {
    NodeId node;
    for (path_.clear(); !(node = slot_for(key)); key = enclosing(key)) {
      const MetadataKind kind = metadata_.kind(key.scope);
      if (kind != MetadataKind::block && (kind != MetadataKind::subprogram || !metadata_.location(key.inlined_at)))
        return root;
      // Only a cycle makes a path this long.
      if (path_.size() > 2 * metadata_.size()) fail("a debug scope contains itself");
      path_.push_back(key);
    }
    while (!path_.empty()) node = add_node(path_.pop_back(), node);
    return node;
  }

  void close(NodeId node, Position position) {
    if (nodes_[node].opened == position) return;
    closed_.push_back({node, {nodes_[node].opened, position}});
    ++nodes_[node].range_count;
  }

  void move(NodeId from, NodeId to, Position position) {
    while (from != to) {
      if (nodes_[from].depth >= nodes_[to].depth) {
        close(from, position);
        from = nodes_[from].parent;
      } else {
        nodes_[to].opened = position;
        to = nodes_[to].parent;
      }
    }
  }

  // Code without a location, such as a spill, goes with what came before it.
  Span<const Line> walk(Span<const Row> rows, Position end) {
    const ir::Entity& subprogram = metadata_[tables_.subprogram];
    Vec<Line> lines(arena_);
    lines.reserve(rows.size() + 1);
    lines.push_back({0, subprogram.number ? subprogram.number : subprogram.line, 0, subprogram.file});
    NodeId current = root;
    Key last = nodes_[root].key;
    MetadataId file = subprogram.file;
    for (u32 index = 0; index < rows.size(); ++index) {
      const Row& row = rows[index];
      if (!row.location || row.position == (index + 1 < rows.size() ? rows[index + 1].position : end)) continue;
      const ir::Location& location = tables_.locations[row.location];
      if (const Key key{location.scope, location.inlined_at}; key != last) {
        const NodeId next = find_or_add({metadata_.true_scope(key.scope), key.inlined_at});
        move(current, next, row.position);
        current = next;
        last = key;
        file = metadata_[key.scope].file;
      }
      const Line& previous = lines.back();
      if (lines.size() == 1 || location.line != previous.line || location.column != previous.column ||
          file != previous.file)
        lines.push_back({row.position, location.line, location.column, file});
    }
    move(current, root, end);
    closed_.push_back({root, {0, end}});
    nodes_[root].range_count = 1;
    return output_.copy(Span(lines));
  }

  void locate_variables(Span<const Home> homes) {
    struct Part {
      NodeId node;
      MetadataId variable;
      u64 bit_offset;
      u32 index;
    };
    Vec<Part> parts(arena_);
    for (u32 index = 0; index < homes.size(); ++index) {
      const ir::Variable& variable = tables_.variables[index];
      const NodeId node = slot_for({metadata_.true_scope(metadata_[variable.entity].scope), variable.inlined_at});
      if (node && homes[index].kind != Home::Kind::nowhere && is_expressible(variable.expression))
        parts.push_back({node, variable.entity, portion_of(variable.expression).offset, index});
    }
    std::ranges::sort(parts, {}, [](const Part& part) {
      return std::tuple(part.node.index, part.variable.index, part.bit_offset, part.index);
    });

    Local* next = output_.allocate<Local>(parts.size());
    Data bytes(arena_, format_);
    for (const Part* part = parts.begin(); part != parts.end(); ++next) {
      const Part first = *part;
      bytes.bytes.clear();
      LocationWriter location(bytes);
      for (; part != parts.end() && part->node == first.node && part->variable == first.variable; ++part)
        location.add(homes[part->index], tables_.variables[part->index].expression);
      *next = {first.variable, output_.copy(Span(bytes.bytes))};
      Span<const Local>& locals = nodes_[first.node].locals;
      locals = {next - locals.size(), locals.size() + 1};
    }
  }

  // A node is made after its parent, so two sweeps number the tree in pre-order.
  Span<const Scope> flatten() {
    for (u32 index = nodes_.size(); --index > 0;)
      nodes_[nodes_[NodeId(index)].parent].size += nodes_[NodeId(index)].size;
    const Span<Scope> scopes(output_.allocate<Scope>(nodes_.size()), nodes_.size());
    Range* ranges = output_.allocate<Range>(closed_.size());
    IdVec<NodeId, u32> next_child(arena_, nodes_.size());
    IdVec<NodeId, Range*> next_range(arena_, nodes_.size());
    for (const NodeId id : nodes_.ids()) {
      const Node& node = nodes_[id];
      const u32 place = node.parent ? std::exchange(next_child[node.parent], next_child[node.parent] + node.size) : 0;
      next_child[id] = place + 1;
      scopes[place] = {node.key.scope, node.key.inlined_at, node.depth, {ranges, node.range_count}, node.locals};
      next_range[id] = std::exchange(ranges, ranges + node.range_count);
    }
    for (const Closed& closed : closed_) *next_range[closed.node]++ = closed.range;
    return scopes;
  }

  const ir::Tables& tables_;
  const ir::Metadata& metadata_;
  const Format& format_;
  Arena& arena_;
  Arena& output_;
  IdVec<NodeId, Node> nodes_{arena_};
  Vec<NodeId> index_{arena_};  // An open-addressed hash table of `nodes_`.
  Vec<Key> path_{arena_};
  Vec<Closed> closed_{arena_};
};

}  // namespace

FunctionRecord* describe_function(const ir::Function& function, const Format& format, Span<const Row> rows,
                                  Position end, Span<const Home> homes, Arena& output) {
  return output.make(Recorder(function, format, output).record(rows, end, homes));
}

}  // namespace lathe::emit::dwarf
