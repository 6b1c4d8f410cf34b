#include "translate_link.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "driver/compilation.h"
#include "driver/files.h"
#include "driver/memory_output.h"

namespace lathe::command {
namespace {

struct SourceFile {
  std::string_view name, text;
};

constexpr SourceFile runtime_files[] = {
#include "guest_runtime.inc"
};

void write_file(const std::string& path, std::string_view contents) {
  driver::OutputFile file(path);
  file.write(contents);
  file.commit();
}

void write_executable(const std::string& path, std::string_view contents) {
  struct stat status;
  if (path == "-" || (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))) return write_file(path, contents);
  driver::TemporaryFile file(path, 0777);
  if (!file.is_open()) {
    const char* reason = std::strerror(errno);
    throw driver::FileError(concat("cannot write '", path, "': ", reason));
  }
  file.write(contents);
  file.move_to(path);
}

}  // namespace

std::string runtime_fingerprint() {
  std::string all;
  for (const SourceFile& file : runtime_files) all += file.text;
  return concat(std::hash<std::string>()(all));
}

std::string compile_object(const read::Source& source, const driver::Options& options) {
  driver::Stream log(STDERR_FILENO, "<stderr>");
  driver::MemoryOutput object;
  driver::Compilation(options, log).compile(source, object);
  return std::move(object.bytes);
}

void GuestLinker::add_runtime(const driver::Options& options) {
  const std::string key = concat(compiler_, ' ', options.triple, ' ', runtime_fingerprint());
  for (const SourceFile& file : runtime_files) {
    if (!file.name.ends_with(".ll")) continue;
    const std::string padded = concat(file.text, std::string(read::input_padding, '\0'));
    const driver::Options plain{
        .file_type = options.file_type, .triple = options.triple, .relocation_model = options.relocation_model};
    add_object(file.name, compile_object(read::IrSource({padded.data(), file.text.size()}), plain));
  }
  std::optional<std::string> object = cache_.find(key);
  if (!object) cache_.store(key, object.emplace(compile_runtime()));
  add_object("runtime", *object);
}

// As one unit, since reading the system's headers is much of the work.
std::string GuestLinker::compile_runtime() {
  std::string all;
  for (const SourceFile& file : runtime_files) {
    write_file(concat(workshop_.folder(), '/', file.name), file.text);
    if (file.name.ends_with(".c")) append(all, "#include \"../", file.name, "\"\n");
  }
  const std::string object = workshop_.new_path("runtime.o");
  run_compiler(
      {"-std=gnu11", "-O1", "-fPIE", "-fno-strict-aliasing", "-c", workshop_.new_file("runtime.c", all), "-o", object},
      "compile the runtime");
  return std::string(driver::InputFile(object).contents());
}

void GuestLinker::add_object(std::string_view name, std::string_view object) {
  objects_.push_back(workshop_.new_file(concat(name, ".o"), object));
}

// Position-independent, it stays out of the guest's addresses. Static, it ignores the variables that are meant for the
// guest's dynamic linker.
void GuestLinker::link(const std::string& output) {
  const std::string linked = workshop_.new_path("linked");
  cc::Words arguments = objects_;
  arguments.insert(arguments.end(), {"-static-pie", "-lm", "-o", linked});
  run_compiler(arguments, "link");
  write_executable(output, driver::InputFile(linked).contents());
}

void GuestLinker::run_compiler(const cc::Words& arguments, std::string_view purpose) {
  cc::Words command{compiler_};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::string messages = workshop_.new_path("messages");
  try {
    if (workshop_.run(command, {.errors = messages}) == 0) return;
  } catch (const driver::FileError& error) {
    throw driver::FileError(concat(error.message, "; a C compiler is needed to ", purpose, ", and --cc names one"));
  }
  const driver::InputFile said(messages);
  throw driver::FileError(concat('\'', compiler_, "' could not ", purpose, ":\n",
                                 said.contents().substr(0, said.contents().find_last_not_of('\n') + 1)));
}

}  // namespace lathe::command
