#include "lift/image/relocated_field.h"

#include "lift/image/byte_reader.h"

namespace lathe::lift {
namespace {

// `width` bits of a value, from `from` up, moved to `to`.
constexpr u32 moved(u32 value, u32 from, u32 width, u32 to) { return (value >> from & low_mask(width)) << to; }

}  // namespace

std::optional<RelocatedField::Shape> RelocatedField::shape_of(RelocationType type) {
  using enum RelocationType;
  switch (type) {
    case abs32:
    case rel32:
    case target1:
    case target2:
    case got_offset:
    case base_prel:
    case got_brel:
    case got_prel:
    case tls_general_dynamic:
    case tls_local_dynamic:
    case tls_local_offset:
    case tls_initial_exec:
    case tls_local_exec: return word;
    case RelocationType::prel31: return Shape::prel31;
    case pc24:
    case plt32:
    case call:
    case jump24: return a32_branch;
    case movw_abs:
    case movt_abs:
    case movw_prel:
    case movt_prel: return a32_move;
    case thumb_call:
    case thumb_jump24: return thumb_branch;
    case thumb_jump19: return thumb_near;
    case thumb_jump11: return thumb_short;
    case thumb_jump8: return thumb_tiny;
    case thumb_movw_abs:
    case thumb_movt_abs:
    case thumb_movw_prel:
    case thumb_movt_prel: return thumb_move;
    default: return std::nullopt;
  }
}

RelocatedField::RelocatedField(Shape shape, Span<u8> bytes)
    : shape_(shape), bytes_(bytes.first(size_of(shape))), bits_(ByteReader(bytes).number(size_of(shape))) {
  if (is_thumb(shape) && bytes_.size() == 4) bits_ = std::rotl(bits_, 16);
}

i32 RelocatedField::addend() const {
  const u32 sign = bits_ >> 26 & 1;
  switch (shape_) {
    case word: return static_cast<i32>(bits_);
    case prel31: return sign_extend(bits_, 31);
    case a32_branch: return sign_extend(bits_ << 2 | (is_a32_blx() ? moved(bits_, 24, 1, 1) : 0), 26);
    case a32_move: return sign_extend(moved(bits_, 16, 4, 12) | moved(bits_, 0, 12, 0), 16);
    case thumb_branch: {
      const u32 flipped = sign ? bits_ : ~bits_;
      const u32 top = sign << 24 | moved(flipped, 13, 1, 23) | moved(flipped, 11, 1, 22);
      return sign_extend(top | moved(bits_, 16, 10, 12) | moved(bits_, 0, 11, 1), 25);
    }
    case thumb_near: {
      const u32 top = sign << 20 | moved(bits_, 11, 1, 19) | moved(bits_, 13, 1, 18);
      return sign_extend(top | moved(bits_, 16, 6, 12) | moved(bits_, 0, 11, 1), 21);
    }
    case thumb_short: return sign_extend(bits_ << 1, 12);
    case thumb_tiny: return sign_extend(bits_ << 1, 9);
    case thumb_move:
      return sign_extend(moved(bits_, 16, 4, 12) | sign << 11 | moved(bits_, 12, 3, 8) | moved(bits_, 0, 8, 0), 16);
  }
  return 0;
}

bool RelocatedField::set(u32 value) {
  switch (shape_) {
    case word: store(~0U, value); break;
    case prel31: store(0x7fffffff, value); break;
    case a32_branch:
      store(is_a32_blx() ? 0x01ffffff : 0x00ffffff, moved(value, 2, 24, 0) | moved(value, 1, 1, 24));
      break;
    case a32_move: store(0x000f0fff, moved(value, 12, 4, 16) | moved(value, 0, 12, 0)); break;
    case thumb_branch: {
      const u32 flipped = value >> 24 & 1 ? value : ~value;
      const u32 top = moved(value, 24, 1, 26) | moved(flipped, 23, 1, 13) | moved(flipped, 22, 1, 11);
      store(0x07ff2fff, top | moved(value, 12, 10, 16) | moved(value, 1, 11, 0));
      break;
    }
    case thumb_near: {
      const u32 top = moved(value, 20, 1, 26) | moved(value, 19, 1, 11) | moved(value, 18, 1, 13);
      store(0x043f2fff, top | moved(value, 12, 6, 16) | moved(value, 1, 11, 0));
      break;
    }
    case thumb_short: store(0x7ff, value >> 1); break;
    case thumb_tiny: store(0xff, value >> 1); break;
    case thumb_move:
      store(0x040f70ff, moved(value, 12, 4, 16) | moved(value, 11, 1, 26) | moved(value, 8, 3, 12) | (value & 0xff));
      break;
  }
  return !is_branch(shape_) || (static_cast<u32>(addend()) ^ value) < 4;
}

bool RelocatedField::aim_call(bool is_target_thumb) {
  constexpr u32 stays_in_thumb = 1 << 12;
  constexpr u32 a32_bl = 0xeb000000;
  constexpr u32 a32_blx = 0xfa000000;
  if (shape_ == thumb_branch) {
    store(stays_in_thumb, is_target_thumb ? stays_in_thumb : 0);
    return !is_target_thumb;
  }
  if (is_a32_blx() || (bits_ & 0xff000000) == a32_bl) store(0xff000000, is_target_thumb ? a32_blx : a32_bl);
  return is_a32_blx();
}

void RelocatedField::store(u32 mask, u32 bits) {
  bits_ = (bits_ & ~mask) | (bits & mask);
  u32 in_order = is_thumb(shape_) && bytes_.size() == 4 ? std::rotl(bits_, 16) : bits_;
  for (u8& byte : bytes_) {
    byte = static_cast<u8>(in_order);
    in_order >>= 8;
  }
}

}  // namespace lathe::lift
