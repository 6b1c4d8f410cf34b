#include "emit/section_printer.h"

#include <algorithm>
#include <tuple>

#include "support/error.h"

namespace lathe::emit {

void SectionPrinter::sort_labels() {
  const auto key = [&](SymbolId id) { return std::tuple(object_[id].section.index, object_[id].offset, id.index); };
  std::sort(labels_.begin(), labels_.end(), [&](SymbolId left, SymbolId right) { return key(left) < key(right); });
}

void SectionPrinter::start_section(SectionId id) {
  const auto is_earlier = [&](SymbolId label) { return object_[label].section.index < id.index; };
  next_label_ = std::partition_point(labels_.begin(), labels_.end(), is_earlier) - labels_.begin();
  section_ = id;
  cursor_ = 0;
}

void SectionPrinter::write_piece(const Piece& piece) {
  write_up_to(piece.offset, {});
  for (const Fixup& fixup : piece.fixups) {
    write_up_to(piece.offset + fixup.offset, piece);
    write_labels_here();
    cursor_ += write_field(fixup, piece);
    flush_if_full();
  }
  write_up_to(piece.offset + piece.bytes.size(), piece);
}

void SectionPrinter::finish_section() {
  write_up_to(object_[section_].size, {});
  write_labels_here();
}

u64 SectionPrinter::next_label_offset() const {
  const bool has_more = next_label_ < labels_.size() && object_[labels_[next_label_]].section == section_;
  return has_more ? object_[labels_[next_label_]].offset : ~u64{0};
}

void SectionPrinter::write_labels_here() {
  while (next_label_offset() <= cursor_) write_label(labels_[next_label_++]);
}

// The piece's bytes as far as it has them, and then zeros.
void SectionPrinter::write_up_to(u64 end, const Piece& piece) {
  const u64 bytes_end = piece.offset + piece.bytes.size();
  while (cursor_ < end) {
    write_labels_here();
    const u64 stop = std::min(end, next_label_offset());
    if (cursor_ < bytes_end) {
      cursor_ += write_line(piece.bytes.subspan(cursor_ - piece.offset, std::min(stop, bytes_end) - cursor_));
    } else {
      write_zeros(stop - cursor_);
      cursor_ = stop;
    }
    flush_if_full();
  }
}

void SectionPrinter::write_addend(i64 addend) {
  if (addend != 0) append(out_, addend > 0 ? "+" : "", addend);
}

void SectionPrinter::flush_if_full() {
  if (out_.size() < output_block_size) return;
  output_.write(out_);
  out_.clear();
}

}  // namespace lathe::emit
