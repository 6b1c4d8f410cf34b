// A small assembler for inline and module assembly, in the GNU assembler's syntax. This half knows statements,
// labels, expressions, sections and directives; a target adds its instructions.
//
// It need not know everything, but it must know what it does not: anything beyond it throws NeedsAssembler, and the
// system's assembler then accepts the text or explains what is wrong with it.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "emit/object.h"
#include "machine/encoder.h"

namespace lathe::machine {

// The size of the string that opens the text, quotes included.
size_t quoted_size(std::string_view text);

// A cursor in one statement. Blanks between tokens are skipped.
class AsmScanner {
 public:
  explicit AsmScanner(std::string_view statement) : statement_(statement), rest_(statement) {}

  char peek();  // 0 at the end.
  bool at_end() { return peek() == 0; }
  bool take(std::string_view token);
  void expect(std::string_view token);
  std::string_view word();       // A name, a number or a directive; empty if none is next.
  std::string_view in_quotes();  // What lies between double quotes, with its escapes as they are.
  std::string_view name() { return peek() == '"' ? in_quotes() : word(); }
  [[noreturn]] void give_up() const;

 private:
  std::string_view statement_;
  std::string_view rest_;
};

// A number, or a symbol's address plus a number.
struct AsmValue {
  static constexpr u32 no_symbol = ~0U;

  i64 number = 0;
  u32 symbol = no_symbol;     // Indexes Assembler::symbols.
  std::string_view modifier;  // What follows `@`.

  bool has_symbol() const { return symbol != no_symbol; }
};

class Assembler {
 public:
  static constexpr u32 undefined = ~0U;

  struct Section {
    emit::Section shape;
    Vec<u8> bytes;
    Vec<Fixup> fixups;  // Their symbols are `external`, and index `symbols`.
  };
  struct Symbol {
    std::string_view name;  // Empty for a numbered label.
    u32 section = undefined;
    u64 offset = 0;
    // What directives have said of it.
    std::optional<emit::Binding> binding;
    std::optional<ir::Visibility> visibility;
    std::optional<emit::SymbolType> type;
    std::optional<u64> size;

    bool is_defined() const { return section != undefined; }
    bool is_temporary() const { return name.empty() || name.starts_with(".L"); }  // Not for the symbol table.
    bool has_attributes() const { return binding || visibility || type || size; }
  };

  // Assembles a text, once. Names in the result point into the arena.
  void assemble(std::string_view text);
  // Adds the result to an object, as module assembly. The arena must be the object's.
  void add_to(emit::Object& object);

  std::vector<Section> sections;  // The first is .text, where the assembly starts.
  std::vector<Symbol> symbols;
  bool names_sections = false;  // Even if only .text.

 protected:
  // `comment` starts one that runs to the end of the line, as `//` does.
  Assembler(Arena& arena, char comment, bool is_big_endian)
      : arena_(arena), comment_(comment), is_big_endian_(is_big_endian) {}
  ~Assembler() = default;

  virtual void begin_pass() = 0;
  // An instruction, or a directive that this class does not know.
  virtual void assemble_statement(std::string_view mnemonic, AsmScanner& scanner) = 0;
  virtual void pad_code(Span<u8> out) const = 0;

  // Operators that bind less tightly than `precedence` end the expression: a product has no sum in it.
  enum Precedence : u8 { sum = 1, bitwise, product };
  AsmValue expression(AsmScanner& scanner, u32 precedence = sum);
  AsmValue add(AsmScanner& scanner, AsmValue left, const AsmValue& right, bool subtracts);
  i64 constant(AsmScanner& scanner);

  bool directive(std::string_view name, AsmScanner& scanner);  // False if it is not known.
  Section& section() { return sections[section_]; }
  // Where a value points in the current section, if that is certain before linking.
  std::optional<i64> local_offset(const AsmValue& value) const;
  // Whether the next branch needs its long form. Once it has, it keeps it, so that the passes end.
  bool needs_long_branch(const AsmValue& target, u32 short_size, u32 short_bits);

 private:
  struct NumberedLabel {
    std::vector<u32> symbols;  // One for each definition.
    u32 defined = 0;           // How many this pass has met.
  };

  std::vector<std::string_view> split_statements(std::string_view text);
  void run_pass(Span<const std::string_view> statements);
  void statement(AsmScanner scanner);
  void define_label(std::string_view name, AsmScanner& scanner);
  u32 named_symbol(std::string_view name);
  u32 numbered_symbol(NumberedLabel& label, u32 instance);
  AsmValue operand(AsmScanner& scanner);

  bool data_directive(std::string_view name, AsmScanner& scanner);
  bool symbol_directive(std::string_view name, AsmScanner& scanner);
  bool section_directive(std::string_view name, AsmScanner& scanner);
  void add_integer(const AsmValue& value, u32 size, AsmScanner& scanner);
  void add_string(AsmScanner& scanner);
  void align(u64 alignment, AsmScanner& scanner);
  void switch_section(const emit::Section& shape);

  Arena& arena_;
  char comment_;
  bool is_big_endian_;
  std::map<std::string_view, u32> symbols_by_name_;
  std::map<std::string_view, u32> sections_by_name_;
  std::map<std::string_view, NumberedLabel> numbered_labels_;
  std::vector<bool> long_branches_;
  std::vector<std::pair<u32, u32>> section_stack_;  // The current section and the previous one.
  u32 section_ = 0;
  u32 previous_section_ = 0;
  u32 branch_count_ = 0;
  u32 depth_ = 0;  // Of the expression being read.
  bool is_first_pass_ = true;
  bool needs_another_pass_ = false;
};

}  // namespace lathe::machine
