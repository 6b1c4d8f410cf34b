// One of a program's files as a module for the host: its exact functions, and a record by which the runtime finds them.
#pragma once

#include <optional>
#include <string>

#include "lift/image/code_map.h"
#include "lift/translate/guest_files.h"
#include "read/reader.h"

namespace lathe::lift {

class TranslationListener {
 public:
  // In code that is not merely a guess. The address is the file's own.
  virtual void meet_unknown(const arm::Decoded& instruction, Address address, const Function& function) = 0;
  // Any thread may call it. It may throw.
  virtual void advance(u64 done, u64 total) = 0;

 protected:
  ~TranslationListener() = default;
};

class ImageSource final : public read::Source {
 public:
  struct Options {
    std::string triple;
    bool corrects_nans = true;
    u32 memory_base = 0;
    u32 threads = 0;
    std::string translator;            // For the runtime: see its `Image`.
    std::optional<CodeAddress> patch;  // Only this function and those that it calls are wanted, and not the file.
  };

  ImageSource(const GuestFile& file, const Options& options, TranslationListener& listener)
      : file_(file), options_(options), listener_(listener) {}

  std::unique_ptr<read::Reader> open(const read::LayoutSource& layouts, ir::Module& module) const override;

 private:
  const GuestFile& file_;
  const Options& options_;
  TranslationListener& listener_;
};

}  // namespace lathe::lift
