// Keeps the objects that many translations share: the runtime's and the libraries'.
//
// It is only ever a saving. If its folder cannot be written, everything is compiled each time.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lathe::command {

class ObjectCache {
 public:
  // An empty folder turns it off.
  explicit ObjectCache(std::string folder) : folder_(std::move(folder)) {}
  static std::string default_folder();
  // Tells this build of Lathe from any other. Empty if that is not known.
  static std::string own_identity();

  // A key is all that the object was made from.
  std::optional<std::string> find(std::string_view key) const;
  void store(std::string_view key, std::string_view object) const;

 private:
  std::string path_for(std::string_view key) const;
  void remove_unused() const;

  std::string folder_;
};

}  // namespace lathe::command
