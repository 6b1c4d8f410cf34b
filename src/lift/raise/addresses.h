// Turns the ways in which ARM code forms an address back into the address: literal pools, sums with the pc, the GOT and
// the offsets of thread-local variables.
//
// Each step is an identity, so a sequence that is only partly folded still gives the right address.
#pragma once

#include "lift/raise/globals.h"

namespace lathe::lift::raise {

// It filters all that the builder makes for as long as it lives.
class AddressFolder final : public ir::Builder::Filter {
 public:
  using Value = ir::Value;

  AddressFolder(ir::Builder& builder, Globals& globals) : build_(builder), globals_(globals) { build_.filter = this; }
  AddressFolder(const AddressFolder&) = delete;
  ~AddressFolder() { build_.filter = nullptr; }

  // These give an i32.
  Value value_of(Reference reference);
  Value guess(u32 word);

  bool has_folded = false;

 private:
  bool accepts(const ir::Inst& inst) const override;
  Value replace(const ir::Inst& inst) override;

  std::optional<Reference> reference(Value value) const;
  Value fold(const ir::Inst& inst);
  Value fold_sum(Value a, Value b);
  Value fold_load(ir::Type type, Address address);
  Value fold_call(const ir::Inst& inst);
  Value relocated(const Relocation& relocation);
  Value thread_address(SymbolId symbol, u32 offset);
  Value thread_pointer();
  bool is_thread_pointer(Value value) const;

  ir::Builder& build_;
  Globals& globals_;
};

// For what has come together since the function was built. Gives whether it found anything.
bool fold_addresses(ir::Function& function, Globals& globals);

}  // namespace lathe::lift::raise
