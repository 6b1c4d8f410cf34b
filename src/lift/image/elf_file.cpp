#include "lift/image/elf_file.h"

#include <algorithm>
#include <utility>

#include "lift/image/byte_reader.h"
#include "lift/image/loaders.h"

namespace lathe::lift {
namespace {

std::string machine_name(u32 machine) {
  constexpr std::pair<u32, const char*> names[] = {
      {EM_386, "x86"},       {EM_X86_64, "x86-64"},     {EM_AARCH64, "AArch64"}, {EM_MIPS, "MIPS"},
      {EM_PPC, "PowerPC"},   {EM_PPC64, "PowerPC64"},   {EM_RISCV, "RISC-V"},    {EM_S390, "SystemZ"},
      {EM_QDSP6, "Hexagon"}, {EM_LATTICEMICO32, "LM32"}};
  for (const auto& [number, name] : names)
    if (number == machine) return name;
  return concat("machine ", machine);
}

// "Addenda to the ABI for the Arm Architecture", "Build Attributes".
void read_attributes(ByteReader attributes, Image& image) {
  enum Tag : u32 { raw_name = 4, name = 5, profile = 7, vfp_arguments = 28, compatibility = 32 };
  while (attributes.has_more()) {
    const u32 tag = attributes.uleb128();
    const bool is_text = tag == raw_name || tag == name || (tag > compatibility && tag % 2 == 1);
    const u32 value = is_text ? 0 : attributes.uleb128();
    if (is_text || tag == compatibility) attributes.string();
    if (tag == profile) image.is_microcontroller = value == 'M';
    if (tag == vfp_arguments) image.has_hard_float = value == 1;
  }
}

std::optional<Mapping::Kind> mapping_kind(std::string_view name) {
  if (name.size() < 2 || name[0] != '$' || (name.size() > 2 && name[2] != '.')) return std::nullopt;
  const size_t kind = std::string_view("atd").find(name[1]);
  return kind == std::string_view::npos ? std::nullopt : std::optional(static_cast<Mapping::Kind>(kind));
}

Symbol::Kind symbol_kind(u32 type) {
  switch (type) {
    case STT_FUNC:
    case STT_ARM_TFUNC: return Symbol::function;
    case STT_GNU_IFUNC: return Symbol::ifunc;
    case STT_OBJECT:
    case STT_COMMON: return Symbol::object;
    case STT_TLS: return Symbol::thread_local_object;
    case STT_SECTION: return Symbol::section;
    default: return Symbol::label;
  }
}

}  // namespace

std::string_view string_at(Span<const u8> table, u32 offset) {
  if (offset == 0 && table.empty()) return {};
  ByteReader reader(table);
  reader.take(offset);
  const std::string_view text = reader.string();
  if (!reader) fail_as_damaged("a name lies outside its string table");
  return text;
}

Symbol to_symbol(const Elf32_Sym& entry, Span<const u8> strings) {
  const u32 binding = ELF32_ST_BIND(entry.st_info);
  const u32 visibility = ELF32_ST_VISIBILITY(entry.st_other);
  Symbol symbol{{entry.st_value, entry.st_size}, string_at(strings, entry.st_name)};
  symbol.kind = symbol_kind(ELF32_ST_TYPE(entry.st_info));
  symbol.binding = binding == STB_LOCAL ? Symbol::local : binding == STB_WEAK ? Symbol::weak : Symbol::global;
  symbol.is_defined = entry.st_shndx != SHN_UNDEF;
  symbol.is_hidden = visibility == STV_HIDDEN || visibility == STV_INTERNAL;
  if (symbol.is_code()) {
    symbol.is_thumb = is_thumb(entry.st_value) || ELF32_ST_TYPE(entry.st_info) == STT_ARM_TFUNC;
    symbol.address = address_of(entry.st_value);
  }
  if (!symbol.is_defined) symbol.address = symbol.size = 0;
  if (const size_t at = symbol.name.find('@', 1); at != std::string_view::npos) {
    symbol.is_old_version = symbol.is_defined && !symbol.name.substr(at).starts_with("@@");
    symbol.name = symbol.name.substr(0, at);
  }
  return symbol;
}

SymbolId add_symbol(const Symbol& symbol, const Elf32_Sym& entry, Image& image) {
  if (ELF32_ST_TYPE(entry.st_info) == STT_FILE) return {};
  if (const auto kind = mapping_kind(symbol.name); kind && symbol.binding == Symbol::local) {
    if (symbol.kind != Symbol::thread_local_object) image.mappings.push_back({symbol.address, *kind});
    return {};
  }
  if (symbol.size != 0) checked_range(symbol.address, symbol.size, "a symbol");
  image.symbols.push_back(symbol);
  return SymbolId(image.symbols.size() - 1);
}

bool ElfFile::has_magic(Span<const u8> file) {
  return file.size() >= SELFMAG && std::memcmp(file.data(), ELFMAG, SELFMAG) == 0;
}

ElfFile::ElfFile(Span<const u8> file) : file_(file) {
  header = records_in<Elf32_Ehdr>(bytes(0, sizeof header, "the ELF header"), "")[0];
  check_identity();
  if (header.e_phnum != 0) {
    if (header.e_phentsize != sizeof(Elf32_Phdr)) fail_as_damaged("its program headers have the wrong size");
    segments = records_in<Elf32_Phdr>(
        bytes(header.e_phoff, header.e_phnum * sizeof(Elf32_Phdr), "the table of program headers"), "");
  }
  if (header.e_shoff != 0) read_sections();
}

void ElfFile::check_identity() const {
  const u32 order = header.e_ident[EI_DATA];
  if (order != ELFDATA2LSB && order != ELFDATA2MSB) fail_as_damaged("its byte order is unknown");
  const u32 machine = order == ELFDATA2LSB ? header.e_machine : __builtin_bswap16(header.e_machine);
  if (machine != EM_ARM) fail("this is an ELF file for ", machine_name(machine), ", not for 32-bit ARM");
  if (order == ELFDATA2MSB) unsupported("big-endian ARM");
  if (header.e_ident[EI_CLASS] != ELFCLASS32) fail_as_damaged("it is for 32-bit ARM, but its class is not ELF32");
  if (header.e_type != ET_REL && header.e_type != ET_EXEC && header.e_type != ET_DYN)
    unsupported("an ELF file that is not an object, an executable or a shared library");
}

// Numbers that are too large for the ELF header are in the first section's.
void ElfFile::read_sections() {
  if (header.e_shentsize != sizeof(Elf32_Shdr)) fail_as_damaged("its section headers have the wrong size");
  const auto read = [&](u64 count) {
    return records_in<Elf32_Shdr>(bytes(header.e_shoff, count * sizeof(Elf32_Shdr), "the table of sections"), "");
  };
  const Elf32_Shdr first = read(1)[0];
  sections = read(header.e_shnum != 0 ? header.e_shnum : first.sh_size);
  if (header.e_shstrndx != SHN_UNDEF)
    section_names_ = contents(section(header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx));
}

Span<const u8> ElfFile::bytes(u64 offset, u64 size, std::string_view what) const {
  if (size == 0) return {};
  if (offset + size > file_.size()) fail_as_damaged(what, " lies beyond its end");
  return file_.subspan(offset, size);
}

const Elf32_Shdr& ElfFile::section(u32 index) const {
  if (index >= sections.size()) fail_as_damaged("it has no section ", index);
  return sections[index];
}

const Elf32_Shdr* ElfFile::find_section(u32 type) const {
  for (const Elf32_Shdr& section : sections)
    if (section.sh_type == type) return &section;
  return nullptr;
}

Span<const u8> ElfFile::contents(const Elf32_Shdr& section) const {
  return section.sh_type == SHT_NOBITS ? Span<const u8>() : bytes(section.sh_offset, section.sh_size, "a section");
}

std::string_view ElfFile::name(const Elf32_Shdr& section) const {
  return section_names_.empty() ? std::string_view() : string_at(section_names_, section.sh_name);
}

Section ElfFile::to_section(const Elf32_Shdr& section, u64 address) const {
  const u32 alignment = std::max<u32>(section.sh_addralign, 1);
  if (!std::has_single_bit(alignment)) fail_as_damaged("the alignment of a section is not a power of two");
  const auto has = [&](u32 flag) { return (section.sh_flags & flag) != 0; };
  Section result{checked_range(address, section.sh_size, "a section"), name(section), alignment};
  result.is_writable = has(SHF_WRITE);
  result.is_executable = has(SHF_EXECINSTR);
  result.is_zeroed = section.sh_type == SHT_NOBITS;
  result.is_thread_local = has(SHF_TLS);
  result.holds_strings = has(SHF_STRINGS);
  return result;
}

// The attributes are only advice, so what cannot be read of them is passed over.
void ElfFile::describe_processor(Image& image) const {
  constexpr u32 whole_file = 1;
  image.has_hard_float = header.e_flags & EF_ARM_ABI_FLOAT_HARD;
  const Elf32_Shdr* section = find_section(SHT_ARM_ATTRIBUTES);
  ByteReader vendors(section ? contents(*section) : Span<const u8>());
  if (vendors.number(1) != 'A') return;
  while (vendors.has_more()) {
    ByteReader vendor(vendors.take(vendors.number() - 4));
    if (vendor.string() == "aeabi" && vendor.number(1) == whole_file)
      read_attributes(ByteReader(vendor.take(vendor.number() - 5)), image);
  }
}

void add_array_roots(Range array, Root::Kind kind, Image& image) {
  if (image.bytes_at(array.address).size() < array.size)
    fail_as_damaged("an array of initialisers or finalisers lies outside its segments");
  for (u32 offset = 0; offset + 4 <= array.size; offset += 4) {
    const std::optional<u32> function = image.pointer_at(array.address + offset);
    if (function && image.may_be_code(address_of(*function))) image.roots.push_back({*function, kind});
  }
}

void add_array_roots(const ElfFile& elf, Span<const Address> addresses, Image& image) {
  for (u32 i = 0; i < elf.sections.size(); ++i) {
    const Elf32_Shdr& section = elf.sections[i];
    const u32 type = section.sh_type;
    if (section.sh_flags & SHF_ALLOC && (type == SHT_INIT_ARRAY || type == SHT_PREINIT_ARRAY || type == SHT_FINI_ARRAY))
      add_array_roots({addresses[i], section.sh_size}, type == SHT_FINI_ARRAY ? Root::finalizer : Root::initializer,
                      image);
  }
}

}  // namespace lathe::lift
