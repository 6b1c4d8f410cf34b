// The files that a compilation reads and writes. The path "-" is standard input or output.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "driver/held_output.h"
#include "emit/output.h"
#include "support/error.h"

namespace lathe::driver {

// The system refused. The message names the file, which need not be the input.
class FileError : public Error {
 public:
  using Error::Error;
};

// A whole file in memory, followed by the zero bytes that readers need.
class InputFile {
 public:
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  std::string_view contents() const { return contents_; }

 private:
  bool map(int descriptor, size_t size);
  bool read_to_end(int descriptor);

  std::string_view contents_;
  size_t mapped_size_ = 0;
  std::string copy_;  // Of what cannot be mapped, such as a pipe.
};

// Writes straight to a descriptor that it does not own.
class Stream : public emit::Output {
 public:
  Stream(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}

  void write(std::string_view bytes) override;

 protected:
  int descriptor_;
  std::string name_;
};

// How the names of files that belong in $TMPDIR start.
std::string temporary_prefix();

// A new file whose name starts with `prefix`. It is removed at the end, unless it has been moved.
class TemporaryFile : public Stream {
 public:
  // The umask has the last word on `permissions`.
  explicit TemporaryFile(std::string_view prefix, u32 permissions = 0600);
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() override;

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }
  void move_to(const std::string& destination);

 private:
  std::string path_;
  bool is_gone_ = false;
};

// Leaves the path as it was until `commit`, so a failure costs the user no file.
class OutputFile : public emit::Output {
 public:
  explicit OutputFile(std::string path) : path_(std::move(path)) {}

  void write(std::string_view bytes) override;
  void commit();

 private:
  void start();

  std::string path_;
  bool has_started_ = false;
  // A plain file is written beside its place and then moved there. Anything else is held here, and written through.
  std::unique_ptr<TemporaryFile> temporary_;
  HeldOutput held_;
};

}  // namespace lathe::driver
