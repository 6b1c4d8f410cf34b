// The module's functions and data, and the way from an address to one of them.
//
// Code may reach one variable from the address of another, so a section of data stays one *region*, and the things in
// it are aliases. Only strings that the linker may merge are known to stand alone. While a body is being built it
// refers to regions, so that an offset that is out of range stays with its own; `name` then picks the nearest alias.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "lift/raise/names.h"
#include "lift/raise/routines.h"

namespace lathe::lift::raise {

// Without a global it is just a number.
struct Reference {
  Reference operator+(u32 more) const { return {global, static_cast<i32>(offset + more)}; }

  ir::GlobalId global;
  i32 offset = 0;
};

class Globals {
 public:
  // If it `is_partial`, variables are only declared.
  Globals(const Routines& routines, ir::Module& module, bool is_partial);

  ir::GlobalId function(FunctionId id) const { return functions_[id.index]; }
  // The same, but for a resolver the ifunc that it resolves.
  ir::GlobalId callee(FunctionId id);
  // A function that is not the image's, such as `arm.wfi`.
  ir::GlobalId declare(std::string_view name);

  Reference locate(Address address);
  // For a word that no relocation marks, in a file that needs none.
  std::optional<Reference> guess(u32 word);
  // What a relocated word comes to, less its own address if it is relative. None if it is not an address.
  std::optional<Reference> target_of(const Relocation& relocation);
  // `offset` bytes into a thread-local symbol, or into the image's own block.
  Reference thread_local_at(SymbolId symbol, u32 offset);
  Reference got();
  // Of a reference into the code or a region.
  std::optional<Address> address_of(Reference reference) const;
  bool is_region(ir::GlobalId global) const { return by_global_.contains(global.index); }

  // The form in which it is printed.
  Reference name(Reference reference);
  void use(ir::GlobalId global);
  // Adds the functions' other names, and the contents of all the data that is used or exported.
  void finish();

  const Routines& routines;
  const Image& image;
  ir::Module& module;
  // Stand-ins, whose offset is an address: one for a place in the code, and one for the pc before an offset is added.
  const ir::GlobalId code;
  const ir::GlobalId counter;

 private:
  struct Region : Range {
    ir::GlobalId global;
    std::vector<SymbolId> symbols;        // By address, the best name first.
    std::map<u32, ir::GlobalId> unnamed;  // Aliases for other offsets.
    bool is_thread_local = false;
    bool is_pool = false;
  };

  // globals.cpp
  ir::GlobalId add(const ir::Global& global);
  void link_as(ir::Global& global, const Symbol& symbol) const;
  bool is_exported(const Symbol& symbol) const;
  void add_functions();
  void add_other_names(FunctionId id);
  ir::GlobalId import(SymbolId id);
  Reference refer(SymbolId id, i32 addend);
  Reference name_code(Address address);

  // regions.cpp
  void index_data();
  Region& add_region(Range range, std::string_view name, const Section* section, std::vector<SymbolId> symbols);
  Region& region_of(Range range, std::string_view name, const Section* section);
  Region& region_of(const Section& section) { return region_of(section, section.name, &section); }
  Region& thread_block();
  Region* pool_at(Address address);
  Reference string_around(const Section& section, Address address);
  ir::GlobalId add_part(const Region& region, u32 offset, u32 size, std::string_view name);
  ir::GlobalId part_for(const Region& region, SymbolId id);
  Reference name_data(Region& region, u32 offset);
  std::vector<ir::Initializer::Address> pointers_in(const Region& region);
  void fill_regions();

  const bool is_partial_;
  Names names_;
  std::vector<ir::GlobalId> functions_;
  std::unordered_map<u32, ir::GlobalId> ifuncs_;  // By resolver.
  std::unordered_map<std::string_view, ir::GlobalId> declared_;
  std::deque<Region> regions_;
  std::map<std::pair<Address, bool>, Region*> by_address_;  // And whether it is thread-local.
  std::unordered_map<u32, Region*> by_global_;
  std::unordered_map<u32, ir::GlobalId> parts_;  // By symbol.
  std::map<Address, ir::GlobalId> strings_;
  std::vector<SymbolId> data_symbols_;  // By address.
  std::vector<Range> blocks_;           // Sorted and disjoint.
  std::vector<Region*> unfilled_;
};

}  // namespace lathe::lift::raise
