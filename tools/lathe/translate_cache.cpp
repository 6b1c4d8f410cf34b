#include "translate_cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "driver/files.h"

namespace lathe::command {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view extension = ".guest-object";

}  // namespace

std::string ObjectCache::default_folder() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache && *cache) return concat(cache, "/lathe/translate");
  const char* home = std::getenv("HOME");
  return home && *home ? concat(home, "/.cache/lathe/translate") : "";
}

std::string ObjectCache::own_identity() {
  struct stat status;
  if (stat("/proc/self/exe", &status) != 0) return "";
  return concat(status.st_size, ' ', status.st_mtim.tv_sec, ' ', status.st_mtim.tv_nsec);
}

std::string ObjectCache::path_for(std::string_view key) const {
  return concat(folder_, '/', std::hash<std::string_view>()(key), '-', key.size(), extension);
}

std::optional<std::string> ObjectCache::find(std::string_view key) const {
  if (folder_.empty()) return {};
  const std::string path = path_for(key);
  try {
    std::string object(driver::InputFile(path).contents());
    utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
    // An object that was cut short has lost the key's size from its end.
    const std::string seal = concat(' ', key.size());
    if (!object.ends_with(seal)) return {};
    object.resize(object.size() - seal.size());
    return object;
  } catch (const driver::FileError&) {
    return {};
  }
}

void ObjectCache::store(std::string_view key, std::string_view object) const {
  std::error_code error;
  if (folder_.empty() || (fs::create_directories(folder_, error), error)) return;
  remove_unused();
  try {
    driver::OutputFile file(path_for(key));
    file.write(object);
    file.write(concat(' ', key.size()));
    file.commit();
  } catch (const driver::FileError&) {
    return;
  }
}

void ObjectCache::remove_unused() const {
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code error;
  for (fs::directory_iterator each(folder_, error); each != fs::directory_iterator(); each.increment(error))
    if (each->path().extension() == extension && each->last_write_time(error) < oldest) fs::remove(each->path(), error);
}

}  // namespace lathe::command
