#include "emit/dwarf/line_table.h"

#include <utility>

#include "emit/dwarf/constants.h"
#include "support/error.h"

namespace lathe::emit::dwarf {
namespace {

// A special opcode advances the address and the line, and adds a row. It covers `line_range` steps from `line_base`.
constexpr i64 line_base = -5;
constexpr u32 line_range = 14;
constexpr u8 standard_operand_counts[] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
constexpr u32 opcode_base = sizeof(standard_operand_counts) + 1;

}  // namespace

LineTable::LineTable(Object& object, u32 version)
    : object_(object),
      metadata_(object.module.metadata),
      version_(version),
      section_(object.section({.name = ".debug_line"})),
      places_(object.arena, metadata_.size()),
      placed_files_(object.arena) {}

u64 LineTable::start_unit(MetadataId main_file) {
  program_.emplace(object_);
  directory_ = before_zero(metadata_.string(metadata_[main_file].linkage_name));
  add_file(main_file);
  return object_[section_].size;
}

// The table's only directory is the unit's own. A file in another has that in its name.
void LineTable::add_file(MetadataId file) {
  auto within = [](std::string_view directory, std::string_view name) {
    return name.starts_with('/') || directory.empty() ? std::string(name) : concat(directory, '/', name);
  };
  const std::string_view name = before_zero(metadata_.string(metadata_[file].name));
  const std::string_view directory = before_zero(metadata_.string(metadata_[file].linkage_name));
  const std::string path = name.empty() ? "<unknown>" : within(directory == directory_ ? "" : directory, name);
  const auto [entry, is_new] = places_by_path_.emplace(within(directory_, path), paths_.size() + 1);
  if (is_new) paths_.push_back(path);
  if (metadata_.kind(file) != ir::MetadataKind::file) return;
  places_[file] = entry->second;
  placed_files_.push_back(file);
}

void LineTable::set_address(Position position) {
  program_->bytes.append({0, static_cast<u8>(1 + object_.format.machine.pointer_size), DW_LNE_set_address});
  program_->code_address(position);
}

void LineTable::add_row(u32 bytes, i64 lines) {
  constexpr u32 longest_step = (255 - opcode_base - (line_range - 1)) / line_range;
  CodeData& out = *program_;
  if (lines < line_base || lines >= line_base + line_range) {
    out.byte(DW_LNS_advance_line);
    out.sleb(std::exchange(lines, 0));
  }
  if (bytes > longest_step) {
    out.byte(DW_LNS_advance_pc);
    out.uleb(std::exchange(bytes, 0));
  }
  out.byte(opcode_base + (lines - line_base) + bytes * line_range);
}

// A debugger stops at rows that are statements, so only the first of a run on one line is.
void LineTable::add_function(const Fragment& fragment) {
  CodeData& out = *program_;
  out.enter(fragment.function);
  set_address(0);
  Position address = 0;
  // Only the assembler knows how far apart its labels are, so there each row is given its address outright.
  auto step_to = [&](Position position) {
    const u32 step = position - std::exchange(address, position);
    if (!object_.format.is_assembly || step == 0) return step;
    set_address(position);
    return 0U;
  };

  // The state machine's registers.
  u32 file = 1;
  u32 line = 1;
  u32 column = 0;
  bool is_statement = true;

  u32 last_statement = 0;
  bool in_prologue = true;
  const Span<const Line> rows = fragment.debug->lines;
  for (const Line& row : rows) {
    if (const u32 number = number_of(row.file); number != file) {
      out.byte(DW_LNS_set_file);
      out.uleb(file = number);
      last_statement = 0;
    }
    if (row.column != column) {
      out.byte(DW_LNS_set_column);
      out.uleb(column = row.column);
    }
    if (in_prologue && row.line != 0 && &row != rows.data()) {
      out.byte(DW_LNS_set_prologue_end);
      in_prologue = false;
      last_statement = 0;
    }
    if (is_statement != (row.line != 0 && row.line != last_statement)) {
      out.byte(DW_LNS_negate_stmt);
      is_statement = !is_statement;
    }
    if (is_statement) last_statement = row.line;
    add_row(step_to(row.position), i64{row.line} - std::exchange(line, row.line));
  }
  if (const u32 step = step_to(fragment.end)) {
    out.byte(DW_LNS_advance_pc);
    out.uleb(step);
  }
  out.bytes.append({0, 1, DW_LNE_end_sequence});
}

void LineTable::write_files(Data& header) const {
  if (version_ >= 5) {
    header.bytes.append({1, DW_LNCT_path, DW_FORM_string, 1});
    header.string(directory_);
    header.bytes.append({2, DW_LNCT_path, DW_FORM_string, DW_LNCT_directory_index, DW_FORM_data1});
    header.uleb(paths_.size());
  } else {
    header.byte(0);
  }
  for (const std::string& path : paths_) {
    header.string(path);
    header.integer(0, version_ >= 5 ? 1 : 3);  // The directory; and before DWARF 5, the time and the size.
  }
  if (version_ < 5) header.byte(0);
}

void LineTable::end_unit() {
  CodeData header(object_);
  header.start_length();
  header.integer(version_, 2);
  if (version_ >= 5) header.bytes.append({object_.format.machine.pointer_size, 0});
  const u32 header_length = header.start_length();
  // Addresses count in bytes, an instruction is one operation, and rows start as statements.
  header.bytes.append({1, 1, 1, static_cast<u8>(line_base), line_range, opcode_base});
  header.bytes.append(standard_operand_counts);
  write_files(header);
  header.end_length(header_length);
  header.patch(0, header.size() - 4 + program_->size(), 4);
  header.append_to(section_);
  program_->append_to(section_);

  while (!placed_files_.empty()) places_[placed_files_.pop_back()] = 0;
  places_by_path_.clear();
  paths_.clear();
}

}  // namespace lathe::emit::dwarf
