#include "driver/held_output.h"

#include <algorithm>

namespace lathe::driver {
namespace {

constexpr size_t piece_size = 4096;
constexpr char zeros[piece_size] = {};

}  // namespace

void HeldOutput::write(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, piece_size);
    bytes.remove_prefix(piece.size());
    const bool is_zero = piece == std::string_view(zeros, piece.size());
    if (runs_.empty() || (is_zero && piece.size() == piece_size && !runs_.back().bytes.empty())) runs_.emplace_back();
    if (is_zero && runs_.back().bytes.empty()) {
      runs_.back().zeros += piece.size();
    } else {
      runs_.back().bytes += piece;
    }
  }
}

void HeldOutput::replay(emit::Output& output) const {
  for (const Run& run : runs_) {
    for (u64 done = 0; done < run.zeros; done += piece_size)
      output.write({zeros, std::min<u64>(piece_size, run.zeros - done)});
    output.write(run.bytes);
  }
}

}  // namespace lathe::driver
