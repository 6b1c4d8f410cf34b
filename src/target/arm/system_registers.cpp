#include "target/arm/system_registers.h"

#include <iterator>

namespace lathe::arm {
namespace {

// A letter for each bit that is set, the highest first.
std::string letters_of(u32 bits, std::string_view letters) {
  std::string text;
  for (size_t i = 0; i < letters.size(); ++i)
    if (bits >> (letters.size() - 1 - i) & 1) text += letters[i];
  return text;
}

}  // namespace

// The ARMv7-A manual, "Encoding the register argument in the Banked register transfer instructions".
std::string_view banked_register_name(u32 number) {
  static constexpr std::string_view names[4][16] = {
      {"r8_usr", "r9_usr", "r10_usr", "r11_usr", "r12_usr", "sp_usr", "lr_usr", "", "r8_fiq", "r9_fiq", "r10_fiq",
       "r11_fiq", "r12_fiq", "sp_fiq", "lr_fiq"},
      {"lr_irq", "sp_irq", "lr_svc", "sp_svc", "lr_abt", "sp_abt", "lr_und", "sp_und", "", "", "", "", "lr_mon",
       "sp_mon", "elr_hyp", "sp_hyp"},
      {"", "", "", "", "", "", "", "", "", "", "", "", "", "", "spsr_fiq"},
      {"spsr_irq", "", "spsr_svc", "", "spsr_abt", "", "spsr_und", "", "", "", "", "", "spsr_mon", "", "spsr_hyp"},
  };
  return names[(number >> 4 & 2) | (number & 1)][number >> 1 & 15];
}

// The ARMv7-M manual, "Special register encodings used in ARMv7-M system instructions".
std::string_view special_register_name(u32 number) {
  static constexpr std::string_view status[] = {"apsr", "iapsr", "eapsr", "xpsr", "",
                                                "ipsr", "epsr",  "iepsr", "msp",  "psp"};
  static constexpr std::string_view masks[] = {"primask", "basepri", "basepri_max", "faultmask", "control"};
  if (number < std::size(status)) return status[number];
  return number - 16 < std::size(masks) ? masks[number - 16] : "";
}

std::string status_fields_name(u32 fields) {
  if (fields == 4 || fields == 8 || fields == 12)
    return std::string("APSR_") + (fields & 8 ? "nzcvq" : "") + (fields & 4 ? "g" : "");
  return (fields & 16 ? "SPSR_" : "CPSR_") + letters_of(fields, "fsxc");
}

std::string interrupts_name(u32 interrupts) { return interrupts ? letters_of(interrupts, "aif") : "none"; }

}  // namespace lathe::arm
