#include "lift/translate/guest_files.h"

#include <algorithm>
#include <filesystem>

#include "lift/exact/guest_state.h"
#include "lift/image/hexadecimal.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

namespace fs = std::filesystem;

constexpr Address host_lowest = 0x10000;  // Linux maps nothing below it, by default.
constexpr Address movable_program = 0x400000;
constexpr Range library_area{0xa0000000, 0x16000000};  // Between the runtime's mappings and its stack.
constexpr u32 library_step = 1 << 20;

constexpr std::string_view systems[] = {"arm-linux-gnueabihf", "arm-linux-gnueabi"};

std::string last_part(std::string_view path) { return fs::path(path).filename(); }

// As after `chroot`, a link to an absolute path leads into the root.
fs::path resolve(const fs::path& root, const fs::path& inside) {
  constexpr u32 most_links = 40;
  fs::path path = root / inside.relative_path();
  std::error_code error;
  for (u32 links = 0; links < most_links && fs::is_symlink(path, error); ++links) {
    const fs::path target = fs::read_symlink(path, error);
    path = target.is_absolute() ? root / target.relative_path() : path.parent_path() / target;
  }
  return path;
}

u32 hash_of(std::string_view name) {
  u32 hash = 2166136261;
  for (const char letter : name) hash = (hash ^ static_cast<u8>(letter)) * 16777619;
  return hash;
}

class Finder {
 public:
  explicit Finder(const GuestOptions& options) : options_(options) {}

  std::vector<GuestFile> find(const std::string& path) {
    add_program(path);
    const std::string interpreter(files_[0].image.interpreter);
    if (interpreter.empty() && !options_.libraries.empty()) fail("a static program cannot be given a library");
    if (!interpreter.empty()) {
      choose_folders();
      add(search(interpreter, files_[0].name, GuestFile::interpreter));
      for (const std::string& library : options_.libraries) add(load_library(library, GuestFile::library));
      add_needed();
    }
    for (const GuestOptions::Entry& entry : options_.entries)
      if (!entry.name.empty() && !has(entry.name))
        fail("--entry names '", entry.name, "', which is not being translated");
    return std::move(files_);
  }

 private:
  bool has(std::string_view name) const {
    return std::ranges::any_of(files_,
                               [&](const GuestFile& file) { return file.name == name || file.image.soname == name; });
  }

  void add_program(const std::string& path) {
    GuestFile program{path, last_part(path), GuestFile::program, Image::load_file(path)};
    const Image& image = program.image;
    if (image.kind == Image::object) fail("this is an object, and only a linked program can be translated");
    if (image.kind == Image::raw) fail("this is firmware, and only a program for Linux can be translated");
    if (!image.entry) fail("this has no entry point, so it is not a program");
    const Range extent = program.extent();
    if (image.kind == Image::executable && (extent.address < unmapped_margin || extent.end() > library_area.address))
      unsupported("a program outside the addresses from 0x", Hexadecimal{unmapped_margin}, " to 0x",
                  Hexadecimal{library_area.address});
    add(std::move(program));
  }

  void choose_folders() {
    const std::string_view system = systems[files_[0].image.has_hard_float ? 0 : 1];
    std::error_code error;
    if (!options_.sysroot.empty() && !fs::is_directory(options_.sysroot, error))
      fail("the sysroot '", options_.sysroot, "' is not a folder");
    roots_ = {options_.sysroot};
    if (options_.sysroot.empty()) roots_ = {concat("/usr/", system), "/"};
    for (const std::string_view folder : {"lib", "usr/lib", "usr/local/lib"})
      folders_.insert(folders_.end(), {fs::path(folder) / system, folder});
  }

  void add_needed() {
    for (size_t i = 0; i < files_.size(); ++i)
      for (size_t n = 0; n < files_[i].image.needed.size(); ++n)
        if (const std::string_view name = files_[i].image.needed[n]; !has(last_part(name)))
          add(search(name, files_[i].name, GuestFile::library));
  }

  static GuestFile load_library(const std::string& path, GuestFile::Role role) {
    try {
      GuestFile file{path, last_part(path), role, Image::load_file(path)};
      if (file.image.kind != Image::shared) fail("it is not a shared library");
      return file;
    } catch (const Error& error) {
      fail("cannot use '", path, "': ", error.message);
    }
  }

  // A file of that name may well be the host's own, so only if none will do is its fault reported.
  GuestFile search(std::string_view name, std::string_view user, GuestFile::Role role) const {
    std::vector<fs::path> candidates;
    for (const fs::path& root : roots_) {
      if (name.starts_with('/')) candidates.push_back(resolve(root, name));
      for (const fs::path& folder : folders_) candidates.push_back(resolve(root, folder / last_part(name)));
    }
    const fs::path beside = fs::path(files_[0].path).parent_path();
    candidates.insert(candidates.end(), {beside / last_part(name), beside / "../lib" / last_part(name)});
    std::string fault;
    for (const fs::path& candidate : candidates) {
      if (std::error_code error; !fs::is_regular_file(candidate, error)) continue;
      try {
        GuestFile file = load_library(candidate, role);
        file.name = last_part(name);
        return file;
      } catch (const Error& error) {
        if (fault.empty()) fault = concat(" (", error.message, ')');
      }
    }
    fail("cannot find '", name, "', which '", user, "' needs, in '", roots_[0].native(), "'", fault,
         "; --sysroot names the folder that holds the ARM libraries");
  }

  Address find_room(const GuestFile& file) const {
    constexpr u32 places = library_area.size / library_step;
    const u64 size = u64{file.extent().size} + library_step / 16;  // It may start within a page, and end in another.
    for (u32 i = 0; i < places; ++i) {
      const Address start = library_area.address + (hash_of(file.name) % places + i) % places * library_step;
      const auto overlaps = [&](const GuestFile& other) {
        return other.extent().address < start + size && start < other.extent().end();
      };
      if (start + size <= library_area.end() && std::ranges::none_of(files_, overlaps)) return start;
    }
    unsupported("libraries that fill more than ", places, " MiB");
  }

  // Only now is its size known, so it is loaded again.
  void add(GuestFile file) {
    LoadOptions options;
    if (file.image.kind == Image::shared)
      options.base = file.role == GuestFile::program ? movable_program : find_room(file);
    const u32 bias = options.base ? *options.base - (file.extent().address & -4096U) : 0;
    for (const GuestOptions::Entry& entry : options_.entries)
      if (entry.name.empty() ? file.role == GuestFile::program : entry.name == file.name)
        options.entries.push_back(entry.address + bias);
    if (options.base || !options.entries.empty()) file.image = Image::load(std::move(file.image.file), options);
    files_.push_back(std::move(file));
  }

  const GuestOptions& options_;
  std::vector<fs::path> roots_;
  std::vector<fs::path> folders_;
  std::vector<GuestFile> files_;
};

}  // namespace

Range GuestFile::extent() const {
  return {image.segments.front().address, image.segments.back().end() - image.segments.front().address};
}

std::vector<GuestFile> find_guest_files(const std::string& program, const GuestOptions& options) {
  return Finder(options).find(program);
}

u32 memory_base_for(const GuestFile& program) { return program.extent().address < host_lowest ? host_lowest : 0; }

}  // namespace lathe::lift
