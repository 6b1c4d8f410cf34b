// `lathe lift`: an ARM binary in; LLVM IR or a listing out.

#include <unistd.h>

#include <charconv>
#include <optional>

#include "commands.h"
#include "driver/files.h"
#include "lift/exact/exact_module.h"
#include "lift/image/hexadecimal.h"
#include "lift/listing/listing.h"
#include "lift/raise/raise.h"

namespace lathe::command {
namespace {

using lift::CodeMap;
using lift::FunctionId;
using lift::Image;

struct CommandLine {
  enum class Action : u8 { lift, list, disassemble, disassemble_all, dump, cfg };

  void choose(const Use& use, Action chosen) {
    if (action != Action::lift && action != chosen)
      fail("--", action_flag, " and --", use.flag.name, " exclude each other");
    action = chosen;
    action_flag = use.flag.name;
  }

  Action action = Action::lift;
  std::string_view action_flag;
  bool wants_help = false;
  bool is_exact = false;
  bool keeps_all_registers = false;
  lift::LoadOptions load;
  Names functions;
  std::string_view dumped;
  std::string output = "-";
};
using Action = CommandLine::Action;

// Decimal, unless it starts with `0x`, or with a zero as the addresses in listings do.
std::optional<u32> parse_number(std::string_view text) {
  const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  const bool has_leading_zero = text.size() > 1 && text[0] == '0';
  if (is_hexadecimal) text.remove_prefix(2);
  u32 value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, has_leading_zero ? 16 : 10);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

u32 address_in(const Use& use) {
  const std::optional<u32> address = parse_number(use.value);
  if (!address) use.refuse("a 32-bit address, such as 0x8000");
  return *address;
}

constexpr Flag<CommandLine> flags[] = {
    {"o", "FILE", "The output, in place of standard output",
     [](const Use& u, CommandLine& line) { line.output = u.value; }},
    {"function", "NAME|ADDR", "Only this function; may be repeated",
     [](const Use& u, CommandLine& line) { line.functions.push_back(u.value); }},
    {"exact", "", "Keep the machine's state, and do not make the IR readable",
     [](const Use& u, CommandLine& line) { line.is_exact = u.boolean(); }},
    {"all-registers", "",
     "Where a caller or callee is unseen, keep every register that could be an argument or a result",
     [](const Use& u, CommandLine& line) { line.keeps_all_registers = u.boolean(); }},
    {"list", "", "List the sections and functions",
     [](const Use& u, CommandLine& line) { line.choose(u, Action::list); }},
    {"disassemble", "", "List the instructions",
     [](const Use& u, CommandLine& line) { line.choose(u, Action::disassemble); }},
    {"disassemble-all", "", "Read every byte of the code as A32, or with --thumb as Thumb",
     [](const Use& u, CommandLine& line) { line.choose(u, Action::disassemble_all); }},
    {"cfg", "", "Draw the blocks, for Graphviz", [](const Use& u, CommandLine& line) { line.choose(u, Action::cfg); }},
    {"dump", "ADDR[,SIZE]", "Show the bytes at an address or a symbol",
     [](const Use& u, CommandLine& line) {
       line.choose(u, Action::dump);
       line.dumped = u.value;
     }},
    {"base", "ADDR", "Where a raw image or a shared library lies in memory",
     [](const Use& u, CommandLine& line) { line.load.base = address_in(u); }},
    {"entry", "ADDR", "Where code starts; may be repeated",
     [](const Use& u, CommandLine& line) { line.load.entries.push_back(address_in(u)); }},
    {"thumb", "", "The entries are Thumb code, even if their addresses are even",
     [](const Use& u, CommandLine& line) { line.load.is_thumb = u.boolean(); }},
    {"help", "", "Show this text", [](const Use&, CommandLine& line) { line.wants_help = true; }},
};

// By any of its names, or any address within it.
FunctionId find_function(const Image& image, const CodeMap& map, std::string_view wanted) {
  for (const FunctionId id : map.ids())
    if (map[id].name == wanted) return id;
  const lift::SymbolId symbol = image.find_symbol(wanted);
  const std::optional<u32> code =
      symbol && image[symbol].is_defined ? image[symbol].code_address() : parse_number(wanted);
  if (!code) fail("there is no function '", lift::printable(wanted), "'; --list shows them");
  for (const lift::CodeAddress entry : {*code, *code | 1})
    if (const FunctionId id = map.function_at(entry)) return id;
  for (const FunctionId id : map.ids())
    for (const lift::BlockId block : map[id].blocks)
      if (*code >= map[block].address && *code < map[block].end) return id;
  fail("no function was found at 0x", lift::Hexadecimal{*code}, "; --entry makes one start there");
}

std::vector<FunctionId> chosen_functions(const Image& image, const CodeMap& map, const Names& names) {
  std::vector<bool> is_chosen(map.functions.size(), names.empty());
  for (const std::string_view name : names) {
    const FunctionId id = find_function(image, map, name);
    if (map[id].blocks.empty()) fail("'", lift::printable(name), "' is not defined in this file");
    is_chosen[id.index] = true;
  }
  std::vector<FunctionId> chosen;
  for (const FunctionId id : map.ids())
    if (is_chosen[id.index]) chosen.push_back(id);
  return chosen;
}

lift::Range dumped_range(const Image& image, std::string_view text) {
  constexpr u32 usual_size = 256;
  const size_t comma = std::min(text.rfind(','), text.size());
  const std::string_view start = text.substr(0, comma);
  const lift::SymbolId symbol = start.empty() ? lift::SymbolId() : image.find_symbol(start);
  const std::optional<u32> address = symbol && image[symbol].is_defined ? image[symbol].address : parse_number(start);
  if (!address) fail("'", lift::printable(start), "' is neither an address nor a symbol that this file defines");
  if (comma == text.size()) return {*address, symbol && image[symbol].size != 0 ? image[symbol].size : usual_size};
  const std::optional<u32> size = parse_number(text.substr(comma + 1));
  if (!size) fail("--dump takes a size after its comma, not '", text.substr(comma + 1), "'");
  return {*address, *size};
}

void warn(const Invocation& invocation, const std::vector<std::string>& warnings) {
  std::string text;
  for (const std::string& warning : warnings) append(text, invocation.where, ": warning: ", warning, '\n');
  driver::Stream(STDERR_FILENO, "<stderr>").write(text);
}

std::string produce(const Invocation& invocation, const CommandLine& line, const Image& image) {
  if (line.action == Action::dump) return lift::dump_bytes(image, dumped_range(image, line.dumped));
  if (line.action == Action::disassemble_all)
    return lift::disassemble_all(image, line.load.is_thumb || image.is_microcontroller);
  const CodeMap map = lift::find_code(image);
  const std::vector<FunctionId> functions = chosen_functions(image, map, line.functions);
  if (line.action == Action::list) return lift::list_contents(image, map, functions);
  warn(invocation, lift::list_unknown_instructions(image, map, functions));
  if (line.action == Action::disassemble) return lift::disassemble(image, map, functions);
  if (line.action == Action::cfg) return lift::draw_blocks(image, map, functions);
  if (line.is_exact)
    return lift::print_exact(image, map, line.functions.empty() ? Span<const FunctionId>() : functions);
  return lift::print_raised(image, map, {functions, line.keeps_all_registers});
}

}  // namespace

int lift_binary(Invocation& invocation) {
  CommandLine line;
  FlagReader reader;
  const Names arguments = reader.add(flags, line).read(invocation.arguments);
  if (line.wants_help)
    return print(concat("Usage: lathe lift [FLAG...] FILE\n\n",
                        "Lifts a 32-bit ARM object, executable, shared library or firmware image to LLVM IR.\n",
                        "A file that is not ELF needs a Cortex-M vector table, --base, --entry or --thumb.\n\n",
                        reader.help()));
  if (arguments.empty()) fail("'lathe lift' needs a file, or - for standard input");
  const std::string input = only_input(arguments);
  invocation.blame(input);
  line.load.is_raw = line.load.base || line.load.is_thumb || !line.load.entries.empty();

  driver::OutputFile output(line.output);
  output.write(produce(invocation, line, Image::load_file(input, line.load)));
  output.commit();
  return 0;
}

}  // namespace lathe::command
