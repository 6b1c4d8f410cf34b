// How the driver learns which of the combiner's rules fire.
#pragma once

namespace lathe::opt {

// Hears the name of each rule that fires: a string that lasts for ever.
class RuleLog {
 public:
  virtual void note(const char* rule) = 0;

 protected:
  ~RuleLog() = default;
};

}  // namespace lathe::opt
