#include "jit/object_file.h"

namespace lathe::jit {

ObjectFile::ObjectFile(std::string bytes) : bytes_(std::move(bytes)) {
  const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(bytes_.data());
  auto* first = reinterpret_cast<Elf64_Shdr*>(bytes_.data() + header.e_shoff);
  // Numbers that are too large for the file's header are in the first section's.
  sections = {first, header.e_shnum != 0 ? header.e_shnum : first->sh_size};
  section_names_ =
      contents<char>(sections[header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first->sh_link]).data();
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type == SHT_SYMTAB_SHNDX) large_indices_ = contents<u32>(section);
    if (section.sh_type != SHT_SYMTAB) continue;
    symbols = contents<Elf64_Sym>(section);
    symbol_names_ = contents<char>(sections[section.sh_link]).data();
  }
}

}  // namespace lathe::jit
