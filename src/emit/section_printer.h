// The base of the writers of assembly. It walks the data of a section, which is laid out already, and has a dialect
// spell each label, field and run of bytes at its offset.
#pragma once

#include <string>

#include "emit/object.h"
#include "emit/output.h"

namespace lathe::emit {

class SectionPrinter {
 protected:
  SectionPrinter(const Object& object, Output& output) : object_(object), output_(output) {}
  ~SectionPrinter() = default;

  virtual void write_label(SymbolId id) = 0;
  // Returns the field's size.
  virtual u32 write_field(const Fixup& fixup, const Piece& piece) = 0;
  // Returns how many of the bytes fitted.
  virtual size_t write_line(Span<const u8> bytes) = 0;
  virtual void write_zeros(u64 count) = 0;

  // Comes after the last addition to `labels_`.
  void sort_labels();
  void start_section(SectionId id);
  void write_piece(const Piece& piece);
  void write_labels_here();
  void finish_section();

  void write_addend(i64 addend);
  void flush_if_full();

  const Object& object_;
  Output& output_;
  std::string out_;
  std::vector<SymbolId> labels_;
  u64 cursor_ = 0;  // How much of the section has been written.

 private:
  u64 next_label_offset() const;
  void write_up_to(u64 end, const Piece& piece);

  size_t next_label_ = 0;
  SectionId section_;
};

}  // namespace lathe::emit
