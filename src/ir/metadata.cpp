#include "ir/metadata.h"

#include "support/error.h"

namespace lathe::ir {

const Entity Metadata::no_entity;

MetadataId Metadata::true_scope(MetadataId scope) const {
  for (u32 depth = 0; kind(scope) == MetadataKind::block_file; ++depth) {
    if (depth == max_depth) return {};
    scope = (*this)[scope].scope;
  }
  return scope;
}

Span<const MetadataId> Metadata::children(MetadataId scope) const {
  if (u64{scope.index} + 1 >= first_child_.size()) return {};
  return {children_.data() + first_child_[scope.index], children_.data() + first_child_[scope.index + 1]};
}

// A namespace can be reopened for each thing in it, so it owns nothing.
MetadataId Metadata::owner(const Entity& entity) const {
  using enum MetadataKind;
  if (!entity.scope || entity.kind == block || entity.kind == block_file) return {};
  if (entity.kind == subprogram && entity.has(Entity::definition)) return {};
  const MetadataId scope = true_scope(entity.scope);
  const bool is_in_class = kind(scope) == composite_type && entity.kind != global_variable;
  return is_in_class || kind(scope) == subprogram || kind(scope) == block ? scope : MetadataId();
}

void Metadata::finish() {
  std::erase_if(units, [&](MetadataId id) { return kind(id) != MetadataKind::unit || (*this)[id].size == 0; });
  for (const MetadataId unit : units)
    if (!string((*this)[unit].linkage_name).empty()) unsupported("split DWARF");

  // A counting sort. Filling each run from its end leaves `first_child_` at its start.
  std::vector<std::pair<MetadataId, MetadataId>> owned;
  first_child_.assign(size() + 1, 0);
  for (const MetadataId id : IdRange<MetadataId>{0, size()}) {
    if (const MetadataId scope = owner((*this)[id])) {
      owned.emplace_back(scope, id);
      ++first_child_[scope.index];
    }
  }
  for (u32 index = 1; index <= size(); ++index) first_child_[index] += first_child_[index - 1];
  children_.resize(owned.size());
  for (auto entry = owned.rbegin(); entry != owned.rend(); ++entry)
    children_[--first_child_[entry->first.index]] = entry->second;
}

}  // namespace lathe::ir
