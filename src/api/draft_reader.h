// Reads a Draft as the other readers do a file.
#pragma once

#include "api/draft.h"
#include "read/module_builder.h"

namespace lathe::api {

class DraftSource final : public read::Source {
 public:
  DraftSource(const Draft& draft, std::string_view name) : draft_(draft), name_(name) {}
  std::unique_ptr<read::Reader> open(const read::LayoutSource& layouts, ir::Module& module) const override;

 private:
  const Draft& draft_;
  std::string_view name_;
};

// Globals and constants keep the numbers that they have in the draft.
class DraftReader final : public read::Reader {
 public:
  DraftReader(const Draft& read, const read::LayoutSource& layouts, ir::Module& module);

  void read_body(ir::Function& function, u32 level) const override;
  u64 body_size(ir::GlobalId function) const override;
  std::optional<u64> flag(std::string_view) const override { return {}; }

  // From the first of a list of Draft::attributes.
  const read::AttributeList& attributes(Draft::Index first, Arena& arena) const;

  const Draft& draft;
  read::ModuleBuilder builder;
  Vec<ir::Type> types{builder.arena};
  Vec<read::FunctionType> function_types{builder.arena};  // Under the same numbers.

 private:
  ir::Type read_type(const Draft::Type& type, read::FunctionType& function);
  read::Constant read_constant(const Draft::Constant& constant);
  void declare(const Draft::Global& global);
  void check_names();
};

}  // namespace lathe::api
