// Places an object's sections in memory, binds its symbols and applies its relocations.
#pragma once

#include "jit/image.h"

namespace lathe::jit {

// The world outside the image that is being linked. A zero byte follows each name.
class Surroundings {
 public:
  // For what the image only declares.
  virtual Definition find_import(std::string_view name, Image& image) = 0;
  // An earlier definition that takes the place of the image's own. Fails if neither may give way.
  virtual Definition find_rival(std::string_view name, bool is_weak, Image& image) = 0;

 protected:
  ~Surroundings() = default;
};

// Fills in the image's memory, thread-local variables and exports. The only code that it runs is ifuncs' resolvers.
void link(Image& image, const machine::Loader& loader, PagePool& pool, Surroundings& surroundings);

}  // namespace lathe::jit
