// Lists the members of an `ar` archive, in GNU's form, thin or not, or in BSD's.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lathe::cc {

struct Member {
  std::string_view name;
  std::string_view bytes;
  std::string path;  // Where the bytes are instead, if the archive is thin.
};

bool is_archive(std::string_view start);

// In order, without the indexes. Nothing if the archive is damaged, which the linker is better placed to say.
std::optional<std::vector<Member>> read_archive(std::string_view bytes, std::string_view path);

}  // namespace lathe::cc
