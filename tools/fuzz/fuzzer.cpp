// libFuzzer's way into each of Lathe's parsers, and into all that follows them. `--parser=NAME` chooses one.
//
// An Error is the right answer to a bad input. An internal error, an assertion or a sanitizer's report is a bug. The
// input's size chooses the level and the target, so that a crash repeats from the file alone.

#include <cstdio>
#include <cstdlib>

#include "driver/architectures.h"
#include "driver/compilation.h"
#include "driver/memory_output.h"
#include "lift/exact/exact_module.h"
#include "lift/listing/listing.h"
#include "lift/raise/raise.h"
#include "support/error.h"

namespace lathe {
namespace {

void compile(std::string module, driver::Options options) {
  const size_t size = module.size();
  module.append(read::input_padding, '\0');
  options.threads = 1;
  options.verify = true;
  driver::MemoryOutput log, output;
  driver::Compilation(options, log).compile(read::IrSource({module.data(), size}), output);
}

// Half keep the module's own target.
void compile_ir(std::string_view input) {
  const Span<const machine::Architecture* const> architectures = driver::architectures();
  const size_t choice = input.size() / 8 % (2 * architectures.size());
  compile(std::string(input),
          {.level = static_cast<u32>(input.size() % 4),
           .file_type = input.size() / 4 % 2 ? driver::FileType::assembly : driver::FileType::object,
           .architecture = std::string(choice < architectures.size() ? architectures[choice]->name : "")});
}

// As the module's assembly, or as the template of a statement with operands of several kinds.
void assemble(std::string_view input) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string text;
  for (const u8 byte : input) append(text, '\\', digits[byte >> 4], digits[byte & 15]);
  const Span<const machine::Architecture* const> architectures = driver::architectures();
  const size_t choice = input.size() / 2 % (2 * architectures.size());
  compile(input.size() % 2 ? concat("module asm \"", text, '"')
                           : concat("define i32 @f(i32 %a, ptr %p) {\n%r = call i32 asm sideeffect \"", text,
                                    "\", \"=r,r,*m,i\"(i32 %a, ptr elementtype(i32) %p, i32 7)\nret i32 %r\n}"),
          {.level = 0,
           .file_type = driver::FileType::object,
           .architecture = std::string(choice < architectures.size() ? architectures[choice]->name : "")});
}

void lift_image(std::string_view input, const lift::LoadOptions& options) {
  const lift::Image image = lift::Image::load({input.begin(), input.end()}, options);
  const lift::CodeMap map = lift::find_code(image);
  std::vector<lift::FunctionId> functions;
  for (const lift::FunctionId id : map.ids()) functions.push_back(id);
  lift::list_contents(image, map, functions);
  lift::disassemble(image, map, functions);
  input.size() / 4 % 2 ? lift::print_exact(image, map) : lift::print_raised(image, map);
}

void lift_elf(std::string_view input) { lift_image(input, {}); }

void lift_code(std::string_view input) {
  constexpr lift::Address base = 0x8000;
  lift_image(input, {.base = base, .is_raw = true, .is_thumb = input.size() % 4 != 0, .entries = {base}});
}

struct Parser {
  std::string_view flag;
  void (*run)(std::string_view input);
};
// The first two differ in their seeds.
constexpr Parser parsers[] = {{"--parser=text", compile_ir},
                              {"--parser=bitcode", compile_ir},
                              {"--parser=assembly", assemble},
                              {"--parser=elf", lift_elf},
                              {"--parser=arm", lift_code}};
const Parser* chosen = nullptr;

}  // namespace
}  // namespace lathe

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  for (const std::string_view argument : lathe::Span<char*>(*arguments, *count))
    for (const lathe::Parser& parser : lathe::parsers)
      if (argument == parser.flag) lathe::chosen = &parser;
  if (!lathe::chosen) {
    std::fputs("lathe_fuzzer needs --parser=text, bitcode, assembly, elf or arm\n", stderr);
    std::exit(2);
  }
  setenv("PATH", "/dev/null", 1);  // The system's assembler is not under test, and must not see these inputs.
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  try {
    lathe::chosen->run({bytes, size});
  } catch (const lathe::Error& error) {
    if (!error.message.starts_with("internal error: ")) return 0;
    std::fprintf(stderr, "%s\n", error.what());
    std::abort();
  }
  return 0;
}
