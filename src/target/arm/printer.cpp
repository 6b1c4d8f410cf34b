#include "target/arm/printer.h"

#include <charconv>

#include "target/arm/modifier.h"
#include "target/arm/system_registers.h"

namespace lathe::arm {
namespace {

using machine::Operand;
using Operands = Span<const Operand>;

constexpr std::string_view condition_names[] = {"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc",
                                                "hi", "ls", "ge", "lt", "gt", "le", ""};
constexpr std::string_view shift_names[] = {"lsl", "lsr", "asr", "ror"};

void print_it(u32 condition, u32 mask, std::string& out) {
  out += "\tit";
  for (; mask & 7; mask <<= 1) out += (mask >> 3 & 1) == (condition & 1) ? 't' : 'e';
  append(out, ' ', condition < static_cast<u8>(Condition::always) ? condition_names[condition] : "al", '\n');
}

void print_shift(u32 shift, std::string& out) {
  if (shift == rrx.value) return append(out, ", rrx");
  if (shift != 0) append(out, ", ", shift_names[static_cast<u8>(shift_kind(shift))], " #", shift_amount(shift));
}

void print_list(u32 mask, std::string& out) {
  for (out += '{'; mask; mask &= mask - 1) {
    append_register(out, std::countr_zero(mask));
    out += mask & (mask - 1) ? ", " : "}";
  }
}

// Each is a whole number of 128ths, so seven decimals are exact.
void print_float(u32 bits, std::string& out) {
  const u32 units = (16 + (bits & 15)) << ((bits >> 4 & 7) ^ 4);
  const std::string decimals = std::to_string(10'000'000 + units % 128 * 78'125);
  append(out, bits & 0x80 ? "-" : "", units / 128, '.', std::string_view(decimals).substr(1));
}

void print_domain(u32 domain, std::string& out) {
  constexpr std::string_view names[] = {"#0", "#1", "oshst", "osh", "#4",  "#5",  "nshst", "nsh",
                                        "#8", "#9", "ishst", "ish", "#12", "#13", "st",    "sy"};
  out += names[domain];
}

void print_hexadecimal(u64 value, std::string& out) {
  char digits[16];
  append(out, "0x", std::string_view(digits, std::to_chars(digits, std::end(digits), value, 16).ptr));
}

u64 bytes_of_mask(u32 mask) {
  u64 bytes = 0;
  for (u32 at = 0; at < 8; ++at) bytes |= u64{mask >> at & 1} * 0xff << at * 8;
  return bytes;
}

class LinePrinter {
 public:
  LinePrinter(machine::Opcode opcode, const Form& form, Operands operands, bool is_thumb,
              const machine::SymbolNames& names, std::string& out)
      : opcode_(opcode), form_(form), operands_(operands), is_thumb_(is_thumb), names_(names), out_(out) {}

  void print() {
    const Syntax& syntax = syntaxes[opcode_];
    const Field* field = syntax.fields;
    for (const char letter : print_mnemonic(syntax.text)) {
      if (letter != '$') {
        out_ += letter;
      } else if (is_implied(*field)) {
        out_.resize(out_.size() - 2);  // With its comma.
        ++field;
      } else if (field->type == OperandType::offset && operands_[field->index].is_symbol()) {
        out_.resize(out_.rfind('['));
        names_.append_name(out_, operands_[field->index].symbol());
        break;
      } else {
        print_field(field++);
      }
    }
    out_ += '\n';
  }

 private:
  // Returns the rest of the syntax.
  std::string_view print_mnemonic(std::string_view text) {
    const std::string_view mnemonic = text.substr(0, text.find_first_of(". "));
    const bool has_narrow_form = is_thumb_ && encodings[opcode_].forms[0].size() == 2;
    append(out_, '\t', form_.mnemonic ? form_.mnemonic : mnemonic,
           condition_names[static_cast<u8>(condition_of(operands_))],
           has_narrow_form && form_.size() == 4 && !form_.is_bare ? ".w" : "");
    return text.substr(mnemonic.size());
  }

  bool has_codec(Field field, Place::Codec codec) const {
    for (const Place& place : form_.places())
      if (place.field.index == field.index) return place.codec == codec;
    return false;
  }
  bool is_implied(Field field) const { return form_.size() == 2 && has_codec(field, Place::same); }

  void print_symbol(u32 index) {
    const Operand& operand = operands_[index];
    if (operand.detail == plain) return names_.append_name(out_, operand.symbol());
    out_ += operand.detail == lower16 ? ":lower16:(" : ":upper16:(";
    names_.append_name(out_, operand.symbol());
    append_addend(out_, addend_after(operands_, index));
    out_ += ')';
  }

  void print_field(const Field* field) {
    const Operand& operand = operands_[field->index];
    if (register_list(field->type).count > 0) return print_register_list(field);
    if (field->type == OperandType::lane) {
      append_register(out_, operand.reg, double_width);
      return append(out_, '[', operand.reg % 2, ']');
    }
    if ((opcode_ == MRC || opcode_ == MRC2) && operand.reg == pc) return append(out_, "apsr_nzcv");
    if (operand.is_register()) return append_register(out_, operand.reg, width_of(*field));
    if (operand.is_symbol()) return print_symbol(field->index);
    const u32 value = operand.value;
    switch (field->type) {
      case OperandType::offset: return value ? append(out_, ", #", operand.number()) : void();
      case OperandType::shift: return print_shift(value, out_);
      case OperandType::shifter: return append(out_, shift_names[value]);
      case OperandType::rotation: return print_shift(shifted(Shift::ror, value).value, out_);
      case OperandType::list: return print_list(value, out_);
      case OperandType::count: return print_last_register(field[-1], value);
      case OperandType::float8: return print_float(value, out_);
      case OperandType::domain: return print_domain(value, out_);
      case OperandType::direction: return append(out_, value ? "" : "-");
      case OperandType::fields: return append(out_, status_fields_name(value));
      case OperandType::banked: return append(out_, banked_register_name(value));
      case OperandType::special: return append(out_, special_register_name(value));
      case OperandType::interrupts: return append(out_, interrupts_name(value));
      case OperandType::sign: return append(out_, value ? 'u' : 's');
      case OperandType::size: return append(out_, 8 << value);
      case OperandType::twice_size: return append(out_, 16 << value);
      case OperandType::alignment: return value ? append(out_, ':', value * 8) : void();
      case OperandType::lane_bits: return print_hexadecimal(value, out_);
      case OperandType::byte_mask: return print_hexadecimal(bytes_of_mask(value), out_);
      default: return has_codec(*field, Place::modified) ? append(out_, value) : append(out_, operand.number());
    }
  }

  // What follows the field in the syntax is the last register's lane. The others need theirs too.
  void print_register_list(const Field* field) {
    const std::string_view text = syntaxes[opcode_].text;
    const RegisterList list = register_list(field->type);
    for (u32 i = 0; i < list.count; ++i) {
      append_register(out_, operands_[field->index].reg + i * list.stride * double_width, double_width);
      if (i + 1 == list.count) break;
      if (text.find("[]}") != text.npos) out_ += "[]";
      if (text.find("[$]}") != text.npos) append(out_, '[', operands_[field[1].index].value, ']');
      out_ += ", ";
    }
  }

  void print_last_register(Field first, u32 count) {
    if (count == 1) return;
    out_ += '-';
    append_register(out_, operands_[first.index].reg + (count - 1) * width_of(first), width_of(first));
  }

  const machine::Opcode opcode_;
  const Form& form_;
  const Operands operands_;
  const bool is_thumb_;
  const machine::SymbolNames& names_;
  std::string& out_;
};

}  // namespace

void append_register(std::string& out, machine::Reg reg, u32 width) {
  if (reg < s0) return append(out, register_info.names[reg]);
  append(out, width == single_width ? 's' : width == double_width ? 'd' : 'q', (reg - s0) / width);
}

void append_addend(std::string& out, i32 addend) {
  if (addend) append(out, addend > 0 ? "+" : "", addend);
}

void print_instruction(machine::Opcode opcode, const Form& form, Operands operands, bool is_thumb,
                       const machine::SymbolNames& names, std::string& out) {
  if (opcode == IT) return print_it(operands[0].value, operands[1].value, out);
  LinePrinter(original_of(opcode), form, operands, is_thumb, names, out).print();
}

}  // namespace lathe::arm
