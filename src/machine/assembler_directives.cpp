// The directives for data, alignment, symbols and sections, and the step from their result to an object file.

#include <algorithm>

#include "emit/data.h"
#include "machine/assembler.h"

namespace lathe::machine {
namespace {

namespace flag = emit::section_flag;

constexpr i64 largest_gap = 1 << 20;

template <typename T, size_t count>
std::optional<T> look_up(const std::pair<std::string_view, T> (&table)[count], std::string_view name) {
  for (const auto& [key, value] : table)
    if (key == name) return value;
  return {};
}

constexpr std::pair<std::string_view, u32> integer_sizes[] = {
    {".byte", 1}, {".short", 2}, {".2byte", 2}, {".value", 2}, {".long", 4},
    {".int", 4},  {".4byte", 4}, {".quad", 8},  {".8byte", 8},
};
constexpr std::pair<std::string_view, emit::Binding> bindings[] = {
    {".globl", emit::Binding::global}, {".global", emit::Binding::global}, {".weak", emit::Binding::weak}};
constexpr std::pair<std::string_view, ir::Visibility> visibilities[] = {{".hidden", ir::Visibility::hidden},
                                                                        {".protected", ir::Visibility::protected_}};
constexpr std::pair<std::string_view, emit::SymbolType> symbol_types[] = {{"function", emit::SymbolType::function},
                                                                          {"object", emit::SymbolType::object}};
// A name such as .text.cold has the flags of its first part.
constexpr std::pair<std::string_view, u32> standard_sections[] = {
    {".text", flag::allocate | flag::execute}, {".data", flag::allocate | flag::write}, {".rodata", flag::allocate}};
constexpr std::pair<std::string_view, u32> section_letters[] = {
    {"a", flag::allocate}, {"w", flag::write}, {"x", flag::execute}};

// `NAME[, "FLAGS"[, @progbits]]`. Without a type, only the standard names are certain to hold plain bytes.
emit::Section parse_section(AsmScanner& scanner) {
  emit::Section shape{.name = scanner.name()};
  const std::optional<u32> standard = look_up(standard_sections, shape.name.substr(0, shape.name.find('.', 1)));
  shape.flags = standard.value_or(0);
  if (scanner.take(",")) {
    for (const char& letter : scanner.in_quotes()) {
      const std::optional<u32> bit = look_up(section_letters, {&letter, 1});
      if (!bit) scanner.give_up();
      shape.flags |= *bit;
    }
  }
  const bool has_type = scanner.take(",");
  if (has_type ? !scanner.take("@progbits") && !scanner.take("%progbits") : !standard) scanner.give_up();
  return shape;
}

}  // namespace

bool Assembler::directive(std::string_view name, AsmScanner& scanner) {
  return data_directive(name, scanner) || symbol_directive(name, scanner) || section_directive(name, scanner);
}

bool Assembler::data_directive(std::string_view name, AsmScanner& scanner) {
  Vec<u8>& bytes = section().bytes;
  if (const std::optional<u32> size = look_up(integer_sizes, name)) {
    do add_integer(expression(scanner), *size, scanner);
    while (scanner.take(","));
  } else if (name == ".ascii" || name == ".asciz" || name == ".string") {
    do {
      add_string(scanner);
      if (name != ".ascii") bytes.push_back(0);
    } while (scanner.take(","));
  } else if (name == ".zero" || name == ".skip" || name == ".space") {
    const i64 count = constant(scanner);
    if (count < 0 || count + bytes.size() > largest_gap) scanner.give_up();
    bytes.resize(bytes.size() + count, scanner.take(",") ? constant(scanner) : 0);
  } else if (name == ".balign") {
    align(constant(scanner), scanner);
  } else if (name == ".p2align") {
    align(u64{1} << std::min<u64>(constant(scanner), 63), scanner);
  } else {
    return false;
  }
  return true;
}

void Assembler::add_integer(const AsmValue& value, u32 size, AsmScanner& scanner) {
  Section& to = section();
  if (value.has_symbol()) {
    if (!value.modifier.empty() || size < 4) scanner.give_up();
    to.fixups.push_back({to.bytes.size(), emit::field_type(emit::absolute, size),
                         emit::Symbol{emit::SymbolKind::external, value.symbol}, value.number});
  } else if (!fits_signed(value.number, 8 * size) && !fits_unsigned(value.number, 8 * size)) {
    scanner.give_up();
  }
  emit::store_integer(to.bytes.extend(size), value.has_symbol() ? 0 : value.number, size, is_big_endian_);
}

void Assembler::add_string(AsmScanner& scanner) {
  constexpr std::string_view escapes = "bfnrt\"\\";
  constexpr std::string_view meanings = "\b\f\n\r\t\"\\";
  const std::string_view text = scanner.in_quotes();
  auto is_octal = [&](size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '7'; };
  for (size_t at = 0; at < text.size();) {
    u8 byte = text[at++];
    if (byte == '\\' && is_octal(at)) {
      byte = 0;
      for (const size_t end = at + 3; at < end && is_octal(at);) byte = byte * 8 + (text[at++] - '0');
    } else if (byte == '\\') {
      const size_t escape = at < text.size() ? escapes.find(text[at++]) : escapes.npos;
      if (escape == escapes.npos) scanner.give_up();
      byte = meanings[escape];
    }
    section().bytes.push_back(byte);
  }
}

// An optional filler follows, and then the most bytes that may be skipped.
void Assembler::align(u64 alignment, AsmScanner& scanner) {
  if (!std::has_single_bit(alignment) || alignment > largest_gap) scanner.give_up();
  std::optional<u8> filler;
  if (scanner.take(",") && scanner.peek() != ',') filler = constant(scanner);
  const u64 limit = scanner.take(",") ? constant(scanner) : alignment;

  Section& to = section();
  to.shape.align_log2 = std::max<u8>(to.shape.align_log2, floor_log2(alignment));
  const u32 size = align_to(to.bytes.size(), alignment) - to.bytes.size();
  if (limit != 0 && size > limit) return;
  const Span<u8> gap(to.bytes.extend(size), size);
  if (!filler && (to.shape.flags & flag::execute)) return pad_code(gap);
  std::ranges::fill(gap, filler.value_or(0));
}

bool Assembler::symbol_directive(std::string_view name, AsmScanner& scanner) {
  const std::optional<emit::Binding> binding = look_up(bindings, name);
  const std::optional<ir::Visibility> visibility = look_up(visibilities, name);
  if (!binding && !visibility && name != ".type" && name != ".size") return false;

  do {
    const u32 index = named_symbol(scanner.name());
    if (symbols[index].is_temporary()) scanner.give_up();
    if (binding) {
      symbols[index].binding = std::max(symbols[index].binding, binding);
    } else if (visibility) {
      symbols[index].visibility = visibility;
    } else if (name == ".size") {
      scanner.expect(",");
      const i64 size = constant(scanner);
      symbols[index].size = size;
    } else {
      scanner.expect(",");
      if (!scanner.take("@")) scanner.expect("%");
      symbols[index].type = look_up(symbol_types, scanner.word());
      if (!symbols[index].type) scanner.give_up();
    }
  } while (scanner.take(","));
  return true;
}

bool Assembler::section_directive(std::string_view name, AsmScanner& scanner) {
  if (name == ".text" || name == ".data") {
    switch_section({.name = name, .flags = *look_up(standard_sections, name)});
  } else if (name == ".section") {
    switch_section(parse_section(scanner));
  } else if (name == ".pushsection") {
    section_stack_.emplace_back(section_, previous_section_);
    switch_section(parse_section(scanner));
  } else if (name == ".popsection" && !section_stack_.empty()) {
    std::tie(section_, previous_section_) = section_stack_.back();
    section_stack_.pop_back();
  } else if (name == ".previous") {
    std::swap(section_, previous_section_);
  } else {
    return false;
  }
  names_sections = true;
  return true;
}

void Assembler::switch_section(const emit::Section& shape) {
  previous_section_ = section_;
  section_ = sections_by_name_.emplace(shape.name, sections.size()).first->second;
  if (section_ == sections.size()) sections.push_back({shape, Vec<u8>(arena_), Vec<Fixup>(arena_)});
}

void Assembler::add_to(emit::Object& object) {
  std::vector<std::pair<emit::SectionId, u64>> starts;
  for (const Section& each : sections) {
    const emit::SectionId id = object.section(each.shape);
    starts.emplace_back(id, object.reserve(id, 0, u64{1} << each.shape.align_log2));
  }

  std::vector<emit::SymbolId> ids;
  for (const Symbol& symbol : symbols) {
    ids.push_back(symbol.is_temporary() ? emit::SymbolId() : object.symbol(symbol.name));
    if (!ids.back()) continue;
    emit::SymbolEntry& entry = object[ids.back()];
    const ir::GlobalId global(ids.back().index);
    if (symbol.is_defined()) {
      if (global.index < object.module.globals.size() && object.module[global].is_emitted())
        fail("module assembly defines '", symbol.name, "', which is already defined");
      entry.section = starts[symbol.section].first;
      entry.offset = starts[symbol.section].second + symbol.offset;
      entry.binding = emit::Binding::local;
    }
    entry.binding = symbol.binding.value_or(entry.binding);
    entry.visibility = symbol.visibility.value_or(entry.visibility);
    entry.type = symbol.type.value_or(entry.type);
    entry.size = symbol.size.value_or(entry.size);
    entry.is_referenced |= symbol.binding == emit::Binding::global;
  }

  for (size_t i = 0; i < sections.size(); ++i) {
    for (Fixup& fixup : sections[i].fixups) {
      const Symbol& symbol = symbols[fixup.symbol.index];
      if (symbol.is_temporary()) fixup.addend += starts[symbol.section].second + symbol.offset;
      fixup.symbol =
          symbol.is_temporary() ? emit::start_of(starts[symbol.section].first) : numbered(ids[fixup.symbol.index]);
    }
    if (!sections[i].bytes.empty()) object.append(starts[i].first, {sections[i].bytes, sections[i].fixups});
  }
}

}  // namespace lathe::machine
