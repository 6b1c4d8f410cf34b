// Writes csects as text, in the part of AIX's dialect that IBM's and GNU's assemblers read alike.
//
// They disagree on quotes and backslashes in a string, so no string has either: such a byte is written as a number.

#include <algorithm>

#include "emit/section_printer.h"
#include "emit/xcoff/names.h"
#include "support/error.h"

namespace lathe::emit::xcoff {
namespace {

bool is_safe_in_string(u8 byte) { return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\'; }
bool is_safe_in_name(u8 byte) { return is_safe_in_string(byte) || byte >= 0x80; }

std::string_view suffix_of(u32 type) {
  return type == initial_exec ? "@ie" : type == local_exec ? "@le" : type == module_handle ? "@m" : "";
}

class AssemblyWriter final : SectionPrinter {
 public:
  AssemblyWriter(const Object& object, Output& output) : SectionPrinter(object, output) {}

  void write() {
    const ir::Module& module = object_.module;
    out_ += "\t.file\t\"";
    for (const char c : module.source_name) out_ += is_safe_in_name(c) ? c : '?';
    append(out_, "\"\n", object_.format.machine.preamble);
    if (!module.assembly.empty()) append(out_, "\t.csect\t.text[PR],5\n", module.assembly, '\n');
    for (const SymbolId id : object_.symbol_ids()) {
      const SymbolEntry& symbol = object_[id];
      const bool is_in_text =
          id.index < module.globals.size() && module.globals[id.index].kind == ir::GlobalKind::label;
      if (!symbol.section && symbol.is_referenced) declare(id);
      if (symbol.section && !is_csect(id) && !is_in_text) labels_.push_back(id);
    }
    sort_labels();
    for (const SectionId id : object_.section_ids())
      if (!is_in_toc(object_[id])) write_csect(id);
    for (const StorageClass part : {toc_anchor, toc_cell, far_toc_cell})
      for (const SectionId id : object_.section_ids())
        if (object_[id].type == part) part == toc_anchor ? append(out_, "\n\t.toc\n") : write_cell(id);
    output_.write(out_);
  }

 private:
  static bool is_in_toc(const Section& csect) {
    return csect.type == toc_anchor || csect.type == toc_cell || csect.type == far_toc_cell;
  }
  bool is_csect(SymbolId id) const { return object_[id].section && object_[object_[id].section].named_after == id; }

  // Names.

  void write_bare_name(const SymbolEntry& symbol) {
    symbol.is_private ? append(out_, symbol.name) : append_spelling(out_, symbol.name);
  }

  void write_name(SymbolId id) {
    const SymbolEntry& symbol = object_[id];
    write_bare_name(symbol);
    if (!symbol.section) append_class(out_, static_cast<StorageClass>(symbol.target_flags));
    if (is_csect(id)) append_class(out_, static_cast<StorageClass>(object_[symbol.section].type));
  }

  // Two dots keep a shared csect apart from a variable of the same name.
  void write_name(SectionId id) {
    const Section& csect = object_[id];
    if (csect.named_after) return write_name(csect.named_after);
    csect.name == ".text" ? append(out_, csect.name) : append_spelling(out_, csect.name);
    out_ += "..";
    append_class(out_, static_cast<StorageClass>(csect.type));
  }

  template <typename IdType>
  void start_directive(std::string_view directive, IdType id) {
    append(out_, '\t', directive, '\t');
    write_name(id);
  }

  template <typename IdType>
  void write_renaming(IdType id) {
    const std::string_view name = object_[id].name;
    if (!std::all_of(name.begin(), name.end(), is_safe_in_name))
      unsupported("a name with a quote, a backslash or a control character, in assembly for AIX");
    start_directive(".rename", id);
    append(out_, ",\"", name, "\"\n");
  }

  void write_any_renaming(SymbolId id) {
    if (!object_[id].is_private && needs_renaming(object_[id].name)) write_renaming(id);
  }

  void write_visibility(const SymbolEntry& symbol) {
    constexpr std::string_view operands[] = {"", ",hidden", ",protected"};
    append(out_, operands[static_cast<u8>(symbol.visibility)], '\n');
  }

  void declare(SymbolId id) {
    const SymbolEntry& symbol = object_[id];
    if (symbol.is_private) return;
    const bool is_local = symbol.binding == Binding::local;
    start_directive(is_local                          ? ".lglobl"
                    : symbol.binding == Binding::weak ? ".weak"
                    : symbol.section                  ? ".globl"
                                                      : ".extern",
                    id);
    write_visibility(symbol);
    write_any_renaming(id);
    flush_if_full();
  }

  void write_label(SymbolId id) override {
    declare(id);
    write_name(id);
    out_ += ":\n";
  }

  // Csects.

  void write_csect(SectionId id) {
    const Section& csect = object_[id];
    if (csect.named_after && object_[csect.named_after].is_common) return write_common(csect);
    out_ += '\n';
    start_directive(".csect", id);
    append(out_, ',', csect.align_log2, '\n');
    csect.named_after ? declare(csect.named_after) : write_renaming(id);
    start_section(id);
    for (const Piece* piece = csect.first; piece; piece = piece->next) {
      const bool is_code = csect.holds_functions && piece->offset == object_[object_.code_of(piece->function)].offset;
      is_code ? write_code(*piece) : write_piece(*piece);
    }
    finish_section();
  }

  void write_common(const Section& csect) {
    const SymbolId id = csect.named_after;
    const SymbolEntry& symbol = object_[id];
    if (symbol.binding == Binding::local) {
      out_ += "\t.lcomm\t";
      write_bare_name(symbol);
      append(out_, ',', csect.size, ',');
      write_name(id);
    } else {
      start_directive(".comm", id);
      append(out_, ',', csect.size);
    }
    append(out_, ',', std::max<u8>(csect.align_log2, 1));  // GNU as warns of 0.
    write_visibility(symbol);
    write_any_renaming(id);
    flush_if_full();
  }

  // The offsets in a csect of code count characters, so they only order what it holds.
  void write_code(const Piece& piece) {
    if (piece.offset != 0) append(out_, "\n\t.align\t", object_[object_.code_of(piece.function)].align_log2, '\n');
    cursor_ = piece.offset;
    write_labels_here();
    out_.append(reinterpret_cast<const char*>(piece.bytes.data()), piece.bytes.size());
    cursor_ = piece.next->offset;  // The traceback table's.
    flush_if_full();
  }

  void write_cell(SectionId id) {
    const Section& csect = object_[id];
    start_section(id);
    write_labels_here();
    start_directive(".tc", id);
    out_ += ',';
    write_value(csect.first->fixups[0], *csect.first);
    write_any_renaming(csect.named_after);
    flush_if_full();
  }

  // Data.

  void write_zeros(u64 count) override { append(out_, "\t.space\t", count, '\n'); }

  size_t write_line(Span<const u8> bytes) override {
    constexpr size_t characters_in_line = 80;
    constexpr size_t numbers_in_line = 16;
    constexpr size_t shortest_string = 4;
    const auto string_at = [&](size_t start, size_t limit) {
      const Span<const u8> rest = bytes.subspan(start, std::min(limit, bytes.size() - start));
      return static_cast<size_t>(std::find_if_not(rest.begin(), rest.end(), is_safe_in_string) - rest.begin());
    };
    out_ += "\t.byte\t";
    size_t count = string_at(0, characters_in_line);
    if (count >= shortest_string) {
      append(out_, '"', std::string_view(reinterpret_cast<const char*>(bytes.data()), count), '"');
    } else {
      const size_t limit = std::min(bytes.size(), numbers_in_line);
      for (count = 0; count < limit && string_at(count, shortest_string) < shortest_string; ++count)
        append(out_, count ? "," : "", bytes[count]);
    }
    out_ += '\n';
    return count;
  }

  u32 write_field(const Fixup& fixup, const Piece& piece) override {
    append(out_, "\t.vbyte\t", size_of_fixup(fixup.type), ", ");
    write_value(fixup, piece);
    return size_of_fixup(fixup.type);
  }

  void write_value(const Fixup& fixup, const Piece& piece) {
    const bool is_numbered = fixup.symbol.kind == SymbolKind::numbered;
    is_numbered ? write_name(SymbolId(fixup.symbol.index)) : append_local_label(out_, piece.function, fixup.symbol);
    out_ += suffix_of(fixup.type);
    const Field kind = field_kind(fixup.type);
    if (fixup.type == toc_distance) out_ += "-TOC[TC0]";
    if (kind == relative) out_ += "-$";
    if (kind == distance || piece.minus) out_ += '-';
    if (piece.minus) write_name(piece.minus);
    kind == distance ? append_local_label(out_, piece.function, {SymbolKind::position, static_cast<u32>(fixup.addend)})
                     : write_addend(fixup.addend);
    out_ += '\n';
  }
};

}  // namespace

void write_assembly(const Object& object, Output& output) { AssemblyWriter(object, output).write(); }

}  // namespace lathe::emit::xcoff
