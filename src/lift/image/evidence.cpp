#include "lift/image/evidence.h"

#include <algorithm>

#include "lift/image/byte_reader.h"

namespace lathe::lift {
namespace {

// ---- Hints

void mark_mapped_data(CodeGraph& graph) {
  const std::vector<Mapping>& mappings = graph.image.mappings;
  for (size_t i = 0; i < mappings.size(); ++i) {
    const Address end = i + 1 < mappings.size() ? mappings[i + 1].address : ~0U;
    if (mappings[i].kind == Mapping::data)
      graph.mark({mappings[i].address, end - mappings[i].address}, CodeGraph::literal);
  }
}

// Code at a fixed address has no relocations, so any word may be a pointer.
void scan_words(CodeGraph& graph, Address start, Span<const u8> bytes) {
  const Address lowest = graph.image.code.front().address;
  const u32 extent = graph.image.code.back().end() - lowest;
  for (size_t at = -start % 4; at + 4 <= bytes.size(); at += 4) {
    const u32 word = bytes[at] | bytes[at + 1] << 8 | bytes[at + 2] << 16 | u32{bytes[at + 3]} << 24;
    if (word - lowest < extent) graph.add_hint(word, false);
  }
}

void scan_data(CodeGraph& graph) {
  const Image& image = graph.image;
  for (const Section& section : image.sections) {
    const Span<const u8> bytes = image.bytes_at(section.address);
    // Firmware keeps its constants among its code.
    if (!section.is_zeroed && (!section.is_executable || image.is_microcontroller))
      scan_words(graph, section.address, bytes.first(std::min<size_t>(section.size, bytes.size())));
  }
  if (!image.sections.empty()) return;
  for (const Segment& segment : image.segments) scan_words(graph, segment.address, segment.bytes);
}

// ---- Unwinding: "Exception Handling ABI for the Arm Architecture"

constexpr u32 cannot_unwind = 1;
constexpr u32 is_compact = 1U << 31;

Address prel31(Address place, u32 word) { return place + static_cast<u32>(sign_extend(word, 31)); }

// The language-specific data of GCC's and clang's personality routines follows the unwinding instructions.
// Gives how many bytes it read.
size_t read_call_sites(Address function, ByteReader entry, std::vector<CallSite>& call_sites) {
  enum Encoding : u8 { uleb128 = 1, udata4 = 3, sdata4 = 11, omitted = 0xff };
  if (entry.number() & is_compact) return 0;
  entry.take(4 * (entry.number() >> 24));
  if (entry.number(1) != omitted) return 0;
  if (entry.number(1) != omitted) entry.uleb128();
  const u32 encoding = entry.number(1);
  if (encoding != uleb128 && encoding != udata4 && encoding != sdata4) return 0;
  const Span<const u8> bytes = entry.take(entry.uleb128());
  ByteReader table(bytes);
  const auto field = [&] { return encoding == uleb128 ? table.uleb128() : table.number(); };
  while (table.has_more()) {
    const u32 start = field();
    const u32 size = field();
    const u32 pad = field();
    table.uleb128();
    if (table && pad != 0) call_sites.push_back({{function + start, size}, address_of(function + pad)});
  }
  return bytes.size();
}

// ---- The PLT

// Every linker's entry builds its slot's address in ip, and ends with a load of the pc from there.
std::optional<PltEntry> plt_entry_ending_at(const Image& image, Address last, u32 load) {
  constexpr u32 add_to_pc = 0xe28fc000, add_to_ip = 0xe28cc000, add_pc_to_ip = 0xe08cc00f, load_ip = 0xe59fc004;
  constexpr u32 most_instructions = 4;
  Address slot = load & 0xfff;
  for (Address at = last - 4; last - at < 4 * most_instructions; at -= 4) {
    const u32 word = image.read(at).value_or(0);
    if (word == add_pc_to_ip && image.read(at - 4) == load_ip)
      return PltEntry{at - 4, image.relocation_at(slot + at + 8 + image.read(at + 8).value_or(0))};
    slot += std::rotr(word & 0xff, 2 * (word >> 8 & 15));
    if ((word & ~0xfffU) == add_to_pc) return PltEntry{at, image.relocation_at(slot + at + 8)};
    if ((word & ~0xfffU) != add_to_ip) break;
  }
  return std::nullopt;
}

}  // namespace

void gather_hints(CodeGraph& graph) {
  const Image& image = graph.image;
  mark_mapped_data(graph);
  for (const Symbol& symbol : image.symbols) {
    if (!symbol.is_defined) continue;
    if (symbol.kind == Symbol::label && symbol.binding != Symbol::local) graph.add_hint(symbol.code_address(), true);
    if (symbol.kind == Symbol::object) graph.mark(symbol, CodeGraph::literal);
  }
  for (const Relocation& relocation : image.relocations) {
    using enum RelocationType;
    if (relocation.type != relative && relocation.type != abs32 && relocation.type != glob_dat) continue;
    if (const std::optional<u32> pointer = image.pointer_at(relocation.address)) graph.add_hint(*pointer, true);
  }
  if ((image.kind == Image::executable || image.kind == Image::raw) && !image.code.empty()) scan_data(graph);
}

void read_unwind_tables(CodeGraph& graph) {
  const Image& image = graph.image;
  i64 budget = image.file.size();  // Only in a damaged file do entries share their tables.
  for (const Range& index : image.unwind_index) {
    const Span<const u8> bytes = image.bytes_at(index.address);
    ByteReader words(bytes.first(std::min<size_t>(index.size, bytes.size())));
    for (Address at = index.address; words.has_more(); at += 8) {
      const Address function = address_of(prel31(at, words.number()));
      const u32 how = words.number();
      graph.mark({function, 2}, CodeGraph::unwind_entry);
      if (how != cannot_unwind && !(how & is_compact) && budget > 0)
        budget -= read_call_sites(function, ByteReader(image.bytes_at(prel31(at + 4, how))), graph.call_sites);
    }
  }
  std::sort(graph.call_sites.begin(), graph.call_sites.end(), [](const CallSite& a, const CallSite& b) {
    return a.address != b.address ? a.address < b.address : a.pad < b.pad;
  });
}

std::vector<PltEntry> find_plt_entries(const Image& image) {
  constexpr u32 load_pc_from_ip = 0xe59cf000, write_back = 1 << 21, thumb_bx_pc = 0x4778;
  std::vector<PltEntry> entries;
  if (image.kind == Image::object || image.relocations.empty()) return entries;
  for (const Range& range : image.code) {
    const Span<const u8> bytes = image.bytes_at(range.address);
    for (u32 at = -range.address % 4; at + 4 <= range.size; at += 4) {
      if (bytes[at + 3] != load_pc_from_ip >> 24) continue;
      const u32 word = ByteReader(bytes.subspan(at)).number();
      if ((word & ~0xfffU & ~write_back) != load_pc_from_ip) continue;
      const std::optional<PltEntry> entry = plt_entry_ending_at(image, range.address + at, word);
      if (!entry || !entry->slot) continue;
      entries.push_back(*entry);
      if (image.read(entry->entry - 4, 2) == thumb_bx_pc) entries.push_back({(entry->entry - 4) | 1, entry->slot});
    }
  }
  return entries;
}

bool is_known_not_to_return(std::string_view name) {
  constexpr std::string_view names[] = {"abort",
                                        "exit",
                                        "_exit",
                                        "_Exit",
                                        "quick_exit",
                                        "pthread_exit",
                                        "thrd_exit",
                                        "err",
                                        "errx",
                                        "verr",
                                        "verrx",
                                        "longjmp",
                                        "_longjmp",
                                        "siglongjmp",
                                        "__longjmp_chk",
                                        "__assert",
                                        "__assert_fail",
                                        "__assert_func",
                                        "__assert_perror_fail",
                                        "__stack_chk_fail",
                                        "__stack_chk_fail_local",
                                        "__chk_fail",
                                        "__fortify_fail",
                                        "__libc_fatal",
                                        "__libc_start_main",
                                        "__pthread_unwind_next",
                                        "_dl_fatal_printf",
                                        "_Unwind_Resume",
                                        "__cxa_throw",
                                        "__cxa_rethrow",
                                        "__cxa_end_cleanup",
                                        "__cxa_bad_cast",
                                        "__cxa_bad_typeid",
                                        "__cxa_pure_virtual",
                                        "__cxa_call_unexpected",
                                        "__cxa_call_terminate",
                                        "__cxa_throw_bad_array_new_length",
                                        "_ZSt9terminatev",
                                        "_ZSt10unexpectedv",
                                        "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE",
                                        "_ZSt21__glibcxx_assert_failPKciS0_S0_"};
  const bool is_thrower = name.starts_with("_ZSt") && name.size() > 6 && name.substr(6).starts_with("__throw_");
  return is_thrower || std::find(std::begin(names), std::end(names), name) != std::end(names);
}

}  // namespace lathe::lift
