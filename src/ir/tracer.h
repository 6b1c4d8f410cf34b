// What the stages tell someone who follows the values of one function, as `lathe explain` does.
//
// Locations do most of that work, since whatever is built for an instruction gets its location. These calls add what
// locations cannot say. They are made only where Tables::tracer is set, and must not change the code.
#pragma once

#include <string_view>

#include "ir/function.h"

namespace lathe::ir {

class Tracer {
 public:
  // A statement of text input became the instructions from `first` on, and its name stands for `result`, if any.
  virtual void parsed(std::string_view statement, Function& function, Value first, Value result) = 0;
  // A pass has rebuilt the function. An old value that has no entry has gone, or has become several.
  virtual void rebuilt(const Function& old, Function& fresh, const IdVec<Value, Value>& new_value) = 0;
  // A combining or selecting rule applied to the instruction that has this location.
  virtual void fired(const char* rule, const Function& function, LocationId location) = 0;
  // The selector keeps the value in the virtual register that has this number.
  virtual void assigned(Value value, u32 vreg) = 0;

 protected:
  ~Tracer() = default;
};

}  // namespace lathe::ir
