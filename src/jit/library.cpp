#include "jit/library.h"

#include <utility>

#include "support/error.h"

namespace lathe::jit {

using Kind = Definition::Kind;

Image& Library::load(std::string object) {
  auto image = std::make_unique<Image>(std::move(object));
  try {
    link(*image, loader_, pages_, *this);
    image->unwind_entry.add(image->object, unwinder_);
    image->debugger_entry.add(image->object);
    if (settings_.writes_perf_map) add_to_perf_map(image->object);
    names_.insert(image->exports.begin(), image->exports.end());
    image->id = ++last_id_;
    return *images_.emplace_hint(images_.end(), last_id_, std::move(image))->second;
  } catch (...) {
    withdraw_names(*image, true);
    release(image->dependencies);
    throw;
  }
}

void* Library::address(std::string_view name) const {
  const auto found = names_.find(name);
  if (found == names_.end()) fail("the JIT has no symbol '", name, "'");
  void* address = reinterpret_cast<void*>(found->second.address);
  if (found->second.kind != Kind::thread_variable) return address;
  const auto* variable = static_cast<const ThreadVariable*>(address);
  return variable->locate(variable);
}

// Weak names stay for as long as the image does, since its users have taken them for their own.
void Library::remove(u64 id) {
  const auto found = images_.find(id);
  if (found == images_.end() || found->second->is_removed) fail("this code is not in the JIT");
  Image* const image = found->second.get();
  image->is_removed = true;
  withdraw_names(*image, false);
  ++image->users;
  release({&image, 1});
}

void Library::clear() {
  while (!images_.empty()) remove(images_.rbegin()->first);
}

Definition Library::use(std::string_view name, Image& user) {
  const auto found = names_.find(name);
  if (found == names_.end()) return {};
  Image* owner = found->second.image;
  if (user.dependencies.empty() || user.dependencies.back() != owner) {
    user.dependencies.push_back(owner);
    ++owner->users;
  }
  return found->second;
}

Definition Library::find_import(std::string_view name, Image& image) {
  if (names_.contains(name)) return use(name, image);
  if (const Definition service = find_service(name, image); service.kind != Kind::missing) return service;
  void* address = settings_.resolver ? settings_.resolver(settings_.resolver_data, name.data()) : nullptr;
  if (names_.contains(name)) return use(name, image);  // The resolver has added it.
  if (!address && settings_.uses_process) address = process_.find(name.data());
  return {.kind = address ? Kind::address : Kind::missing, .address = machine::address_of(address)};
}

Definition Library::find_rival(std::string_view name, bool is_weak, Image& image) {
  if (is_weak) return use(name, image);
  if (names_.contains(name)) fail("the JIT already has a definition of '", name, "'");
  return {};
}

void Library::withdraw_names(const Image& image, bool weak_too) {
  for (const auto& [name, definition] : image.exports) {
    if (definition.is_weak && !weak_too) continue;
    const auto found = names_.find(name);
    if (found != names_.end() && found->second.image == &image) names_.erase(found);
  }
}

// Takes one user from each image, and unloads those that are removed and have none left. It allocates nothing, so
// freeing cannot fail.
void Library::release(Span<Image* const> used) {
  Image* unused = nullptr;
  const auto take_users = [&](Span<Image* const> images) {
    for (Image* image : images) {
      if (--image->users != 0 || !image->is_removed) continue;
      withdraw_names(*image, true);
      image->next_unused = std::exchange(unused, image);
    }
  };
  take_users(used);
  while (unused) {
    Image& image = *std::exchange(unused, unused->next_unused);
    const auto unloaded = images_.extract(image.id);
    image.run_destructors();
    take_users(image.dependencies);
  }
}

}  // namespace lathe::jit
