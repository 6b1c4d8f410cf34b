// Room for the longest instruction is reserved first. Optional bytes are then stored whether or not they are wanted,
// and the cursor steps over those that are, which spares a branch that no predictor could learn.

#include "target/x86_64/instruction_writer.h"

#include <algorithm>

namespace lathe::x86_64 {
namespace {

using machine::Operand;
using machine::OperandKind;

constexpr u32 room = 24;  // Fifteen bytes, and a store of eight that may overshoot.
constexpr u32 rex_base = 0x40;
constexpr u32 no_index = rsp;  // In SIB.index. In ModRM.rm it announces a SIB byte.
constexpr u32 no_base = rbp;   // In SIB.base, with mod 0. In ModRM.rm it means %rip.
constexpr u32 direct_mode = 3 << 6;

u8* put_if(u8* out, bool is_wanted, u32 byte) {
  *out = byte;
  return out + is_wanted;
}

u8* put_integer(u8* out, u64 value, u32 size) {
  if constexpr (std::endian::native == std::endian::big) value = __builtin_bswap64(value);
  std::memcpy(out, &value, sizeof value);
  return out + size;
}

// Without a REX prefix, %spl to %dil would be read as %ah to %bh.
u32 byte_register_rex(bool is_byte, u32 reg) { return is_byte && reg - rsp < 4 ? rex_base : 0; }

// The psABI's appendix "Linker Optimization" lists the instructions whose load from the GOT may be removed.
bool is_relaxable(const Encoding& encoding) {
  if (encoding.map != Encoding::one_byte || encoding.has(Encoding::operand_size_16)) return false;
  if (encoding.opcode == 0xff) return encoding.extension == 2 || encoding.extension == 4;
  return encoding.opcode == 0x8b || encoding.opcode == 0x85 || (encoding.opcode & 0xc7) == 0x03;
}

u32 displacement_relocation(const Address& address, const Encoding& encoding, u32 rex) {
  switch (address.base.detail) {
    case relative: return relocation::pc_32;
    case absolute: return relocation::absolute_32_signed;
    case plt: return relocation::plt_32;
    case got_tpoff: return relocation::got_tpoff;
    case tpoff: return relocation::tpoff_32;
    case dtpoff: return relocation::dtpoff_32;
    case tls_gd: return relocation::tls_gd;
    case tls_ld: return relocation::tls_ld;
    case got_pcrel:
      if (address.displacement != 0 || !is_relaxable(encoding)) return relocation::got_pcrel;
      return rex ? relocation::got_pcrel_relaxable_rex : relocation::got_pcrel_relaxable;
    default: internal_error("a 64-bit symbol modifier in an address");
  }
}

u32 immediate_relocation(const Operand& symbol, OperandType type) {
  const bool is_full = type == OperandType::full64;
  switch (symbol.detail) {
    case tpoff: return is_full ? relocation::tpoff_64 : relocation::tpoff_32;
    case dtpoff: return is_full ? relocation::dtpoff_64 : relocation::dtpoff_32;
    case got_off: return relocation::got_off_64;
    case got: return relocation::got_64;
  }
  switch (type) {
    case OperandType::target: return relocation::plt_32;
    case OperandType::full64: return relocation::absolute_64;
    case OperandType::i64: return relocation::absolute_32_signed;
    case OperandType::i32: return relocation::absolute_32;
    case OperandType::i16: return relocation::absolute_16;
    default: return relocation::absolute_8;
  }
}

u8* write_legacy_prefixes(u8* out, const Encoding& encoding) {
  constexpr u8 prefixes[] = {0, 0x66, 0xf3, 0xf2};
  out = put_if(out, encoding.has(Encoding::operand_size_16), 0x66);
  out = put_if(out, encoding.has(Encoding::locked), 0xf0);
  return put_if(out, encoding.has(Encoding::has_prefix), prefixes[encoding.prefix]);
}

u8* write_vex(u8* out, const Encoding& encoding, const Operand* operands, u32 rex) {
  const u32 source = encoding.vvvv_operand == Field::absent ? 0 : operands[encoding.vvvv_operand].reg;
  const u32 last = (~source & 15) << 3 | encoding.has(Encoding::is_256) << 2 | encoding.prefix;
  if (encoding.map == Encoding::map_0f && (rex & 0b1011) == 0)
    return put_integer(out, 0xc5 | ((~rex & 4) << 5 | last) << 8, 2);
  return put_integer(out, 0xc4 | ((~rex & 7) << 5 | encoding.map) << 8 | ((rex & 8) << 4 | last) << 16, 3);
}

}  // namespace

void InstructionWriter::add_fixup(const u8* field, u32 type, const Operand& symbol, i64 addend) {
  fixups_.push_back({static_cast<u32>(field - bytes_.data()), type, symbol.symbol(), addend});
}

// `trailing` is the size of the immediate, which lies between the displacement and where %rip points.
[[gnu::always_inline]] inline u8* InstructionWriter::write_address(u8* out, u32 reg_bits, const Address& address,
                                                                   const Encoding& encoding, u32 rex, u32 trailing) {
  assert(address.base.kind != OperandKind::slot);
  const bool has_symbol = address.base.is_symbol();
  const bool is_relative = is_rip_relative(address.base);
  const bool moves_index = index_serves_as_base(address);
  const bool has_index = address.index.is_register() && !moves_index;
  const u32 sib = has_index ? address.scale_log2 << 6 | (address.index.reg & 7) << 3 : no_index << 3;
  u32 displacement_size = 4;

  if (is_relative) {
    assert(!address.index.is_register());
    *out++ = reg_bits | no_base;
  } else if (address.base.is_register() || moves_index) {
    const u32 base = (moves_index ? address.index.reg : address.base.reg) & 7;
    const bool is_long = has_symbol || !fits_signed(address.displacement, 8);
    const u32 mode = is_long ? 2 : address.displacement != 0 || base == no_base;
    const bool has_sib = has_index || base == no_index;
    *out++ = mode << 6 | reg_bits | (has_sib ? no_index : base);
    out = put_if(out, has_sib, sib | base);
    displacement_size = mode * mode;
  } else {
    *out++ = reg_bits | no_index;
    *out++ = sib | no_base;
  }

  if (!has_symbol) return put_integer(out, address.displacement, displacement_size);
  add_fixup(out, displacement_relocation(address, encoding, rex), address.base,
            i64{address.displacement} - (is_relative ? 4 + trailing : 0));
  return put_integer(out, 0, 4);
}

[[gnu::always_inline]] inline u8* InstructionWriter::write_at(u8* out, const Encoding& encoding,
                                                              const Operand* operands) {
  u32 rex = encoding.rex;
  u32 opcode = encoding.opcode;
  u32 suffix = encoding.suffix;
  bool has_modrm = encoding.has_rm();

  u32 reg = encoding.extension;
  if (encoding.reg_operand != Field::absent) {
    reg = operands[encoding.reg_operand].reg;
    rex |= (reg & 8) >> 1 | byte_register_rex(encoding.has(Encoding::reg_is_byte), reg);
  }

  u32 rm = machine::no_reg;
  Address address;
  if (encoding.has(Encoding::rm_is_address)) {
    address = Address::from(operands + encoding.rm_operand);
    if (address.base.is_register()) rex |= (address.base.reg & 8) >> 3;
    if (address.index.is_register()) rex |= (address.index.reg & 8) >> (index_serves_as_base(address) ? 3 : 2);
    if (address.segment != Segment::none) *out++ = address.segment == Segment::fs ? 0x64 : 0x65;
  } else if (has_modrm) {
    rm = operands[encoding.rm_operand].reg;
    rex |= (rm & 8) >> 3 | byte_register_rex(encoding.has(Encoding::rm_is_byte), rm);
  }

  if (encoding.added_operand != Field::absent) {
    const Operand& added = operands[encoding.added_operand];
    if (added.is_register()) {
      opcode += added.reg & 7;
      rex |= (added.reg & 8) >> 3 | byte_register_rex(encoding.has(Encoding::rm_is_byte), added.reg);
    } else {
      (encoding.has(Encoding::has_suffix) ? suffix : opcode) += added.value;
    }
  }

  i64 immediate = 0;
  u32 immediate_size = 0;
  const Operand* symbol = nullptr;
  if (encoding.immediate) {
    const Operand& operand = operands[encoding.immediate.index];
    immediate_size = encoding.immediate.size();
    if (operand.is_symbol()) {
      symbol = &operand;
    } else if (operand.is_register()) {
      immediate = (operand.reg & 15) << 4;
      immediate_size = 1;
    } else {
      immediate = operand.kind == OperandKind::immediate ? operand.number() : wide_immediates_[operand.value];
    }
    const bool may_shorten = encoding.short_opcode && !symbol;
    if (encoding.has(Encoding::shortens_one)) {
      if (may_shorten && immediate == 1) opcode = encoding.short_opcode, immediate_size = 0;
    } else if (may_shorten && immediate_size > 1 && fits_signed(sign_extend(immediate, 8 * immediate_size), 8)) {
      opcode = encoding.short_opcode, immediate_size = 1;
    } else if (rm == rax && encoding.rax_opcode) {
      opcode = encoding.rax_opcode, has_modrm = false;
    }
  }

  if (encoding.has(Encoding::is_vex)) {
    out = write_vex(out, encoding, operands, rex);
  } else {
    if (encoding.has(Encoding::operand_size_16 | Encoding::locked | Encoding::has_prefix))
      out = write_legacy_prefixes(out, encoding);
    out = put_if(out, rex != 0, rex_base | rex);
    out = put_if(out, encoding.map != Encoding::one_byte, 0x0f);
    out = put_if(out, encoding.map > Encoding::map_0f, encoding.map == Encoding::map_0f38 ? 0x38 : 0x3a);
  }
  *out++ = opcode;

  if (encoding.has(Encoding::rm_is_address))
    out = write_address(out, (reg & 7) << 3, address, encoding, rex, immediate_size);
  else
    out = put_if(out, has_modrm || encoding.has(Encoding::has_suffix),
                 has_modrm ? direct_mode | (reg & 7) << 3 | (rm & 7) : suffix);

  if (symbol) {
    const OperandType type = encoding.immediate.type;
    add_fixup(out, immediate_relocation(*symbol, type), *symbol, type == OperandType::target ? -4 : 0);
  }
  return put_integer(out, immediate, immediate_size);
}

size_t InstructionWriter::write(Span<const machine::Inst> code, const Operand* operand_pool, bool uses_vex) {
  size_t count = 0;
  for (const machine::Inst& inst : code) {
    const Encoding encoding = encodings[uses_vex ? vex_form(inst.opcode) : inst.opcode];
    if (!encoding.has(Encoding::has_opcode)) break;
    const u8* end = write_at(bytes_.extend(room), encoding, operand_pool + inst.first_operand);
    bytes_.truncate(end - bytes_.data());
    ++count;
  }
  return count;
}

void InstructionWriter::write(machine::Opcode opcode, const Operand* operands) {
  const machine::Inst inst{.opcode = opcode};
  write({&inst, 1}, operands, false);
}

void write_branch(machine::Opcode opcode, const Operand* operands, i64 distance, Span<u8> out) {
  const bool is_short = out.size() == short_branch_size;
  u8* at = out.data();
  if (opcode == JCC) {
    if (!is_short) *at++ = 0x0f;
    *at++ = (is_short ? 0x70 : 0x80) + operands[1].value;
  } else {
    *at++ = is_short ? 0xeb : 0xe9;
  }
  for (u64 offset = distance - out.size(); at != out.data() + out.size(); offset >>= 8) *at++ = offset;
}

void write_padding(Span<u8> out) {
  // Intel's manual, "NOP", and one prefix more.
  constexpr u32 longest = 10;
  static constexpr u8 forms[longest][longest] = {
      {0x90},
      {0x66, 0x90},
      {0x0f, 0x1f, 0x00},
      {0x0f, 0x1f, 0x40},
      {0x0f, 0x1f, 0x44},
      {0x66, 0x0f, 0x1f, 0x44},
      {0x0f, 0x1f, 0x80},
      {0x0f, 0x1f, 0x84},
      {0x66, 0x0f, 0x1f, 0x84},
      {0x66, 0x2e, 0x0f, 0x1f, 0x84},
  };
  while (!out.empty()) {
    const size_t size = std::min<size_t>(out.size(), longest);
    std::memcpy(out.data(), forms[size - 1], size);
    out = out.subspan(size);
  }
}

}  // namespace lathe::x86_64
