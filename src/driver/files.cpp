#include "driver/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "driver/interrupts.h"
#include "read/reader.h"
#include "support/error.h"

namespace lathe::driver {
namespace {

constexpr mode_t new_file_mode = 0666;

[[noreturn]] void fail_to(std::string_view action, std::string_view path) {
  const char* reason = std::strerror(errno);
  throw FileError(concat("cannot ", action, " '", path, "': ", reason));
}

// The standard stream for "-", and otherwise a file that is closed at the end.
class Descriptor {
 public:
  Descriptor(const std::string& path, int flags, int standard)
      : is_owned_(path != "-"), number_(is_owned_ ? open(path.c_str(), flags | O_CLOEXEC, new_file_mode) : standard) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (is_owned_ && number_ >= 0) close(number_);
  }

  int number() const { return number_; }

 private:
  bool is_owned_;
  int number_;
};

}  // namespace

InputFile::InputFile(const std::string& path) {
  const Descriptor file(path, O_RDONLY, STDIN_FILENO);
  struct stat status;
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail_to("read", path);
  const bool can_map = path != "-" && S_ISREG(status.st_mode) && status.st_size > 0;
  if (!(can_map && map(file.number(), status.st_size)) && !read_to_end(file.number())) fail_to("read", path);
}

InputFile::~InputFile() {
  if (mapped_size_) munmap(const_cast<char*>(contents_.data()), mapped_size_);
}

// The file is laid over a longer run of zero pages.
bool InputFile::map(int descriptor, size_t size) {
  const size_t padded = size + read::input_padding;
  void* start = mmap(nullptr, padded, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) return false;
  if (mmap(start, size, PROT_READ, MAP_PRIVATE | MAP_FIXED | MAP_POPULATE, descriptor, 0) == MAP_FAILED) {
    munmap(start, padded);
    return false;
  }
  contents_ = {static_cast<const char*>(start), size};
  mapped_size_ = padded;
  return true;
}

bool InputFile::read_to_end(int descriptor) {
  char block[64 << 10];
  while (const ssize_t count = ::read(descriptor, block, sizeof block)) {
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) copy_.append(block, count);
  }
  copy_.append(read::input_padding, '\0');
  contents_ = {copy_.data(), copy_.size() - read::input_padding};
  return true;
}

void Stream::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail_to("write", name_);
    if (count > 0) bytes.remove_prefix(count);
  }
}

std::string temporary_prefix() {
  const char* folder = std::getenv("TMPDIR");
  return concat(folder && folder[0] == '/' ? folder : "/tmp", "/lathe");
}

TemporaryFile::TemporaryFile(std::string_view prefix, u32 permissions) : Stream(-1, std::string(prefix)) {
  constexpr u32 most_attempts = 1000;
  for (u32 attempt = 0; attempt < most_attempts; ++attempt) {
    std::string path = concat(prefix, '.', getpid(), '.', attempt, ".tmp");
    const Uninterrupted until_listed;
    descriptor_ = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
    if (is_open()) list_for_removal((path_ = std::move(path)).c_str());
    if (is_open() || errno != EEXIST) return;
  }
}

TemporaryFile::~TemporaryFile() {
  if (is_open()) close(descriptor_);
  if (path_.empty()) return;
  if (!is_gone_) unlink(path_.c_str());
  unlist_for_removal(path_.c_str());
}

// Renaming over a file makes ext4 and btrfs write the new one out at once, which can take longer than compiling it
// did. An exchange is as atomic, and leaves the old file for the destructor.
void TemporaryFile::move_to(const std::string& destination) {
  if (close(std::exchange(descriptor_, -1)) != 0) fail_to("write", destination);
  if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, destination.c_str(), RENAME_EXCHANGE) == 0) return;
  if (rename(path_.c_str(), destination.c_str()) != 0) fail_to("write", destination);
  is_gone_ = true;
}

void OutputFile::start() {
  has_started_ = true;
  struct stat status;
  const bool exists = path_ == "-" || lstat(path_.c_str(), &status) == 0;
  if (path_ == "-" || (exists && !S_ISREG(status.st_mode))) return;
  if (exists && access(path_.c_str(), W_OK) != 0 && errno != ETXTBSY) fail_to("write", path_);
  temporary_ = std::make_unique<TemporaryFile>(path_, new_file_mode);
  if (temporary_->is_open()) return;
  // A file may be writable in a folder that is not.
  if (errno != EACCES && errno != EPERM && errno != EROFS && errno != ENAMETOOLONG) fail_to("write", path_);
  temporary_.reset();
}

void OutputFile::write(std::string_view bytes) {
  if (!has_started_) start();
  if (temporary_) return temporary_->write(bytes);
  if (path_ != "/dev/null") held_.write(bytes);
}

void OutputFile::commit() {
  if (temporary_) {
    temporary_->move_to(path_);
    temporary_.reset();
    return;
  }
  const Descriptor file(path_, O_WRONLY | O_CREAT, STDOUT_FILENO);
  struct stat status;
  if (file.number() < 0 || fstat(file.number(), &status) != 0) fail_to("write", path_);
  Stream stream(file.number(), path_);
  if (path_ == "-" || !S_ISREG(status.st_mode)) return held_.replay(stream);

  // The old contents stay until there is certain to be room for the new.
  const Uninterrupted until_written;
  if (const int error = held_.size() == 0 ? 0 : posix_fallocate(file.number(), 0, held_.size())) {
    [[maybe_unused]] const int ignored = ftruncate(file.number(), status.st_size);
    errno = error;
    fail_to("write", path_);
  }
  held_.replay(stream);
  if (ftruncate(file.number(), held_.size()) != 0) fail_to("write", path_);
}

}  // namespace lathe::driver
