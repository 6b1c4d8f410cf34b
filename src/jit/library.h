// The modules that one JIT has loaded, and the names that they define.
//
// A module may use those that came before it, and keeps them loaded. Resolvers, constructors and destructors may call
// back into the library, so its tables are in order whenever one of them runs.
#pragma once

#include <map>
#include <unordered_map>

#include "jit/link.h"

namespace lathe::jit {

struct Settings {
  void* (*resolver)(void* data, const char* name) = nullptr;
  void* resolver_data = nullptr;
  bool uses_process = true;
  bool writes_perf_map = false;
};

class Library : private Surroundings {
 public:
  // The settings may change between calls.
  Library(const machine::Loader& loader, const Settings& settings) : loader_(loader), settings_(settings) {}
  Library(const Library&) = delete;
  Library& operator=(const Library&) = delete;
  virtual ~Library() { clear(); }

  // Links a relocatable ELF file. Its constructors are for the caller to run.
  Image& load(std::string object);
  void* address(std::string_view name) const;
  bool is_function(std::string_view name) const { return names_.at(name).is_function; }
  // Takes an Image::id.
  void remove(u64 id);
  void clear();

 private:
  Definition find_import(std::string_view name, Image& image) override;
  Definition find_rival(std::string_view name, bool is_weak, Image& image) override;

  Definition use(std::string_view name, Image& user);
  void withdraw_names(const Image& image, bool weak_too);
  void release(Span<Image* const> used);

  const machine::Loader& loader_;
  const Settings& settings_;
  Process process_;
  const SharedUnwinder unwinder_{process_};
  PagePool pages_;
  std::map<u64, std::unique_ptr<Image>> images_;
  u64 last_id_ = 0;
  std::unordered_map<std::string_view, Definition> names_;
};

}  // namespace lathe::jit
