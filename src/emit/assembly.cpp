// Writes an Object as text for the GNU assembler, one whole section after another.
//
// Functions arrive as text. Data is laid out already, so it is written byte for byte, with its labels at their
// offsets and its fixups as expressions.

#include <algorithm>

#include "emit/names.h"
#include "emit/section_printer.h"
#include "support/error.h"

namespace lathe::emit {
namespace {

constexpr std::string_view directives[] = {".byte", ".short", ".long", ".quad"};  // By the logarithm of the size.

std::string_view type_name(SymbolType type) {
  switch (type) {
    case SymbolType::function: return "function";
    case SymbolType::tls: return "tls_object";
    case SymbolType::ifunc: return "gnu_indirect_function";
    default: return "object";
  }
}

std::string_view section_type_name(u32 type) {
  switch (type) {
    case note: return "note";
    case nobits: return "nobits";
    case init_array: return "init_array";
    case fini_array: return "fini_array";
    case preinit_array: return "preinit_array";
    default: return "progbits";
  }
}

bool is_text(Span<const u8> bytes) {
  if (bytes.back() == 0) bytes = bytes.first(bytes.size() - 1);
  const auto is_printable = [](u8 byte) { return (byte >= ' ' && byte <= '~') || byte == '\n'; };
  return static_cast<size_t>(std::ranges::count_if(bytes, is_printable)) * 4 > bytes.size() * 3;
}

class AssemblyWriter final : SectionPrinter {
 public:
  AssemblyWriter(const Object& object, Output& output) : SectionPrinter(object, output), module_(object.module) {}

  void write() {
    out_ += "\t.file\t";
    append_string(out_, module_.source_name);
    append(out_, '\n', object_.format.machine.preamble, object_.preamble, "\t.text\n");
    if (!module_.assembly.empty()) append(out_, module_.assembly, '\n');
    for (const ir::GlobalId id : module_.global_ids()) write_second_name(id);
    list_labels();
    for (const SectionId id : object_.section_ids()) write_section(id);
    for (const SymbolId id : object_.symbol_ids()) write_sectionless_symbol(id);
    output_.write(out_);
  }

 private:
  bool is_global(SymbolId id) const { return id.index < module_.globals.size(); }

  // As an operand.
  void write_reference(SymbolId id) {
    is_global(id) ? append_global(out_, module_, ir::GlobalId(id.index)) : append_name(out_, object_[id].name);
  }
  // As what a directive defines or describes.
  void write_name(SymbolId id) { object_[id].is_private ? write_reference(id) : append_name(out_, object_[id].name); }
  void start_directive(std::string_view directive, SymbolId id) {
    append(out_, '\t', directive, '\t');
    write_name(id);
  }
  void write_directive(std::string_view directive, SymbolId id) {
    start_directive(directive, id);
    out_ += '\n';
  }

  // The assembler replaces a `.weakref` by the symbol itself, which stays strong because it is also declared. It
  // replaces a `.set` by the symbol's place.
  void write_second_name(ir::GlobalId id) {
    const ir::Global& global = module_[id];
    const bool is_local_alias = has_local_alias(module_, object_.format, global);
    if (!is_local_alias && (is_private(global) || global.name.empty() || is_plain_name(global.name))) return;
    out_ += is_local_alias ? "\t.set\t" : "\t.weakref\t";
    append_second_name(out_, id);
    out_ += ", ";
    write_name(Object::symbol_of(id));
    out_ += '\n';
    if (!global.is_emitted() && global.linkage != ir::Linkage::extern_weak)
      write_directive(".globl", Object::symbol_of(id));
    flush_if_full();
  }

  void write_attributes(SymbolId id) {
    const SymbolEntry& symbol = object_[id];
    if (symbol.binding == Binding::weak) write_directive(".weak", id);
    if (symbol.binding == Binding::global && symbol.section) write_directive(".globl", id);
    if (symbol.visibility != ir::Visibility::normal)
      write_directive(symbol.visibility == ir::Visibility::hidden ? ".hidden" : ".protected", id);
    if (symbol.type == SymbolType::none || !symbol.is_defined()) return;
    // The linker switches modes only for a call to what it knows is a function.
    if (symbol.is_private && (symbol.type != SymbolType::function || object_.format.machine.modes.size() < 2)) return;
    start_directive(".type", id);
    append(out_, ", %", type_name(symbol.type), '\n');
  }

  void write_size(SymbolId id) {
    const SymbolEntry& symbol = object_[id];
    if (symbol.is_private || (symbol.type != SymbolType::object && symbol.type != SymbolType::tls)) return;
    start_directive(".size", id);
    append(out_, ", ", symbol.size, '\n');
  }

  void write_label(SymbolId id) override {
    write_attributes(id);
    write_size(id);
    write_name(id);
    out_ += ":\n";
  }

  void write_sectionless_symbol(SymbolId id) {
    const SymbolEntry& symbol = object_[id];
    if (symbol.section && !symbol.same_as) return;
    if (is_global(id) && module_[ir::GlobalId(id.index)].is_intrinsic()) return;
    write_attributes(id);
    if (symbol.is_common) {
      start_directive(".comm", id);
      append(out_, ", ", symbol.size, ", ", u64{1} << symbol.align_log2, '\n');
    } else if (symbol.same_as) {
      start_directive(".set", id);
      out_ += ", ";
      write_reference(symbol.same_as);
      write_addend(static_cast<i64>(symbol.offset));
      out_ += '\n';
      write_size(id);
    }
    flush_if_full();
  }

  // Those of data.
  void list_labels() {
    for (const SymbolId id : object_.symbol_ids()) {
      const SymbolEntry& symbol = object_[id];
      if (symbol.section && !symbol.same_as && !object_[symbol.section].holds_functions) labels_.push_back(id);
    }
    sort_labels();
  }

  void write_section_name(std::string_view name) {
    if (is_plain_name(name)) return append_name(out_, name);
    if (object_.format.machine.has_string_escapes_in_sections) return append_string(out_, name);
    if (std::ranges::any_of(name, [](u8 c) { return c < ' ' || c == '"' || c == '\\'; }))
      unsupported("a section or a comdat with a quote, a backslash or a control character in its name, in assembly");
    append(out_, '"', name, '"');
  }

  void write_section_directive(SectionId id) {
    using namespace section_flag;
    const Section& section = object_[id];
    std::string name(section.name);
    if (const SymbolId owner = section.named_after)
      append(name, object_[owner].is_private ? "..L" : ".", object_[owner].name);
    out_ += "\n\t.section\t";
    write_section_name(name);
    out_ += ",\"";
    const std::pair<u64, char> letters[] = {
        {allocate, 'a'}, {exclude, 'e'}, {section_flag::write, 'w'},
        {execute, 'x'},  {merge, 'M'},   {strings, 'S'},
        {tls, 'T'},      {retain, 'R'},  {object_.format.machine.large_section_flag, 'l'}};
    for (const auto& [flag, letter] : letters)
      if (section.flags & flag) out_ += letter;
    append(out_, section.group ? "G" : "", "\",%", section_type_name(section.type));
    if (section.flags & merge) append(out_, ',', section.entry_size);
    if (section.group) {
      const Group& group = object_.groups[section.group.index];
      out_ += ',';
      write_section_name(group.name);
      if (group.deduplicates) out_ += ",comdat";
    }
    if (section.shares_name) append(out_, ",unique,", id.index);
    out_ += '\n';
  }

  void write_alignment(u8 align_log2) {
    if (align_log2) append(out_, "\t.p2align\t", align_log2, '\n');
  }

  void write_section(SectionId id) {
    const Section& section = object_[id];
    write_section_directive(id);
    if (!section.holds_functions) write_alignment(section.align_log2);
    if (section.is_referenced) {
      append_label(out_, {}, start_of(id));
      out_ += ":\n";
    }
    start_section(id);
    for (const Piece* piece = section.first; piece; piece = piece->next)
      section.holds_functions ? write_function(*piece) : write_piece(*piece);
    if (!section.holds_functions) finish_section();
  }

  void write_function(const Piece& piece) {
    const SymbolId id = Object::symbol_of(piece.function);
    if (piece.offset != 0) out_ += '\n';
    const SymbolId code = object_.code_of(piece.function);
    write_alignment(object_[code].align_log2);
    if (const auto modes = object_.format.machine.modes; !modes.empty()) out_ += modes[object_[id].mode].directives;
    if (code == id) write_label(id);
    // A second name is a `.weakref`, which has no value in an expression.
    const bool needs_start = code != id || (!object_[id].is_private && !is_plain_name(object_[id].name));
    constexpr Symbol start{SymbolKind::code, 0};
    if (needs_start) {
      append_label(out_, piece.function, start);
      out_ += ":\n";
    }
    out_.append(reinterpret_cast<const char*>(piece.bytes.data()), piece.bytes.size());
    start_directive(".size", id);
    out_ += ", .-";
    needs_start ? append_label(out_, piece.function, start) : write_reference(id);
    out_ += '\n';
    flush_if_full();
  }

  void write_zeros(u64 count) override { append(out_, "\t.zero\t", count, '\n'); }

  size_t write_line(Span<const u8> bytes) override {
    constexpr size_t characters_in_line = 80;
    constexpr size_t numbers_in_line = 16;
    bytes = bytes.first(std::min(bytes.size(), characters_in_line));
    if (is_text(bytes)) {
      const bool is_terminated = bytes.back() == 0;
      out_ += is_terminated ? "\t.asciz\t" : "\t.ascii\t";
      append_string(out_, {reinterpret_cast<const char*>(bytes.data()), bytes.size() - is_terminated});
    } else {
      bytes = bytes.first(std::min(bytes.size(), numbers_in_line));
      out_ += "\t.byte\t";
      for (const u8& byte : bytes) append(out_, &byte == bytes.data() ? "" : ", ", byte);
    }
    out_ += '\n';
    return bytes.size();
  }

  void write_target(Symbol symbol, ir::GlobalId function) {
    if (symbol.kind == SymbolKind::numbered) return write_reference(SymbolId(symbol.index));
    // An offset from a label would stay with the label's string when the linker merges them.
    if (symbol.kind == SymbolKind::section && (object_.sections[symbol.index].flags & section_flag::merge))
      return append_name(out_, object_.sections[symbol.index].name);
    append_label(out_, function, symbol);
  }

  u32 write_data_base() {
    const Machine& machine = object_.format.machine;
    append(out_, '\t', directives[floor_log2(machine.pointer_size)], '\t', machine.data_base, machine.data_base_suffix,
           '\n');
    return machine.pointer_size;
  }

  u32 write_field(const Fixup& fixup, const Piece& piece) override {
    if (fixup.symbol.kind == SymbolKind::data_base) return write_data_base();
    const Field kind = field_kind(fixup.type);
    append(out_, '\t', directives[fixup.type - kind], '\t');
    const bool is_distance = kind == distance || kind == instruction_distance;
    if (kind == instruction_distance) out_ += '(';
    write_target(fixup.symbol, piece.function);
    if (kind == thread_offset) out_ += object_.format.machine.thread_offset_suffix;
    if (kind == relative) out_ += "-.";
    if (is_distance || piece.minus) out_ += '-';
    if (piece.minus) write_reference(piece.minus);
    is_distance ? write_target({SymbolKind::position, static_cast<u32>(fixup.addend)}, piece.function)
                : write_addend(fixup.addend);
    if (kind == instruction_distance) append(out_, ")/", object_.format.machine.code_alignment);
    out_ += '\n';
    return field_size(fixup.type);
  }

  const ir::Module& module_;
};

}  // namespace

void write_assembly(const Object& object, Output& output) { AssemblyWriter(object, output).write(); }

}  // namespace lathe::emit
