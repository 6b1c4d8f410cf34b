// Loads an executable or a shared library.
//
// What ld.so needs is read as it reads it, through the program headers, so a file without sections loses only its
// static symbols and the boundary between code and constants.

#include <algorithm>
#include <optional>

#include "lift/image/byte_reader.h"
#include "lift/image/elf_file.h"
#include "lift/image/loaders.h"

namespace lathe::lift {
namespace {

class LinkedLoader {
 public:
  LinkedLoader(const ElfFile& elf, Image& image) : elf_(elf), image_(image) {}

  void load(const LoadOptions& options) {
    image_.kind = elf_.header.e_type == ET_DYN ? Image::shared : Image::executable;
    if (options.base) move_to(*options.base);
    for (const Elf32_Phdr& header : elf_.segments) read_program_header(header);
    if (image_.segments.empty()) fail_as_damaged("it has nothing to load");
    for (const Elf32_Shdr& section : elf_.sections)
      if (section.sh_flags & SHF_ALLOC && section.sh_size != 0)
        image_.sections.push_back(elf_.to_section(section, moved(section.sh_addr)));
    ImageIndexer::index_memory(image_);

    read_static_symbols();
    dynamic_.empty() ? read_relocation_sections() : read_dynamic_tables();
    ImageIndexer::index_symbols(image_);
    find_tables();
    find_roots();
  }

 private:
  Address moved(Address address) const { return address + image_.bias; }

  void move_to(Address base) {
    constexpr u32 page_size = 4096;
    Address lowest = ~0U;
    for (const Elf32_Phdr& header : elf_.segments)
      if (header.p_type == PT_LOAD) lowest = std::min(lowest, header.p_vaddr & -page_size);
    if (base % page_size != 0) fail("the base of an ELF file must be a multiple of ", page_size);
    image_.bias = base - lowest;
    if (image_.kind == Image::executable && image_.bias != 0)
      fail("this executable is not position-independent, so it cannot be given another base");
  }

  void read_program_header(const Elf32_Phdr& header) {
    const auto range = [&] { return checked_range(moved(header.p_vaddr), header.p_memsz, "a segment"); };
    const auto bytes = [&] {
      if (header.p_filesz > header.p_memsz) fail_as_damaged("a segment is smaller than its contents");
      return elf_.bytes(header.p_offset, header.p_filesz, "a segment");
    };
    switch (header.p_type) {
      case PT_LOAD:
        if (header.p_memsz == 0) break;
        image_.segments.push_back(
            {range(), bytes(), header.p_offset, (header.p_flags & PF_W) != 0, (header.p_flags & PF_X) != 0});
        if (elf_.header.e_phoff - header.p_offset < header.p_filesz)
          image_.program_headers = moved(header.p_vaddr) + elf_.header.e_phoff - header.p_offset;
        image_.program_header_count = elf_.segments.size();
        break;
      case PT_DYNAMIC: dynamic_ = records_in<Elf32_Dyn>(bytes(), "the dynamic section"); break;
      case PT_INTERP: image_.interpreter = string_at(bytes(), 0); break;
      case PT_TLS:
        image_.thread_locals = {range(), static_cast<u32>(bytes().size()), std::max<u32>(header.p_align, 1)};
        if (!std::has_single_bit(image_.thread_locals.alignment))
          fail_as_damaged("the alignment of its thread-local block is not a power of two");
        break;
      case PT_GNU_RELRO: image_.relro = range(); break;
      case PT_ARM_EXIDX: image_.unwind_index.assign(1, range()); break;
      default: break;
    }
  }

  // ---- Symbols

  Symbol to_moved_symbol(const Elf32_Sym& entry, Span<const u8> strings) const {
    Symbol symbol = to_symbol(entry, strings);
    if (symbol.is_defined && entry.st_shndx != SHN_ABS && symbol.kind != Symbol::thread_local_object)
      symbol.address = moved(symbol.address);
    return symbol;
  }

  void read_static_symbols() {
    const Elf32_Shdr* table = elf_.find_section(SHT_SYMTAB);
    if (!table) return;
    const Span<const u8> strings = elf_.contents(elf_.section(table->sh_link));
    for (const Elf32_Sym& entry : records_in<Elf32_Sym>(elf_.contents(*table), "the symbol table")) {
      const bool is_in_section = entry.st_shndx != SHN_UNDEF && entry.st_shndx < SHN_LORESERVE;
      // The linker leaves some that name a section which it has dropped.
      if (is_in_section && entry.st_shndx < elf_.sections.size() &&
          !(elf_.sections[entry.st_shndx].sh_flags & SHF_ALLOC))
        continue;
      if (entry.st_name != 0) add_symbol(to_moved_symbol(entry, strings), entry, image_);
    }
  }

  // Nothing states it, but the hash tables have every symbol that is defined, and relocations name the others.
  u64 count_hashed_symbols() const {
    if (const std::optional<u32> hash = tag(DT_HASH))
      return ByteReader(table_at(*hash + 4, 4, "the hash table")).number();
    const std::optional<u32> hash = tag(DT_GNU_HASH);
    if (!hash) return 0;
    ByteReader words(image_.bytes_at(moved(*hash)));
    const u32 bucket_count = words.number();
    const u32 first_hashed = words.number();
    words.take(4 + 4 * u64{words.number()});
    u32 last = 0;
    for (u32 i = 0; i < bucket_count && words; ++i) last = std::max(last, words.number());
    if (last < first_hashed) return first_hashed;
    words.take(4 * u64{last - first_hashed});
    while (words && words.number() % 2 == 0) ++last;
    if (!words) fail_as_damaged("the hash table lies outside its segments");
    return u64{last} + 1;
  }

  void read_dynamic_symbols(u64 count, Span<const u8> strings) {
    constexpr u32 hidden_version = 0x8000;
    const std::optional<u32> table = tag(DT_SYMTAB);
    if (!table) return;
    const std::optional<u32> version_table = tag(DT_VERSYM);
    ByteReader versions(version_table ? table_at(*version_table, 2 * count, "the table of versions")
                                      : Span<const u8>());
    const Span<const u8> bytes = table_at(*table, count * sizeof(Elf32_Sym), "the table of dynamic symbols");
    for (const Elf32_Sym& entry : records_in<Elf32_Sym>(bytes, "")) {
      Symbol symbol = to_moved_symbol(entry, strings);
      symbol.is_dynamic = symbol.binding != Symbol::local;
      symbol.is_old_version = (versions.number(2) & hidden_version) && symbol.is_defined;
      dynamic_symbols_.push_back(dynamic_symbols_.empty() ? SymbolId() : add_symbol(symbol, entry, image_));
    }
  }

  // ---- Relocations

  void add_relocation(Address unmoved, RelocationType type, SymbolId symbol) {
    if (type == RelocationType::none) return;
    const std::optional<u32> word = image_.read(moved(unmoved), type == RelocationType::copy ? 1 : 4);
    if (!word) fail_as_damaged("a relocation lies outside its segments");
    const bool is_biased = type == RelocationType::relative || type == RelocationType::irelative;
    image_.relocations.push_back({moved(unmoved), type, symbol, static_cast<i32>(is_biased ? moved(*word) : *word)});
  }

  // A static program has them for its ifuncs.
  void read_relocation_sections() {
    for (const Elf32_Shdr& section : elf_.sections) {
      if (section.sh_type != SHT_REL || !(section.sh_flags & SHF_ALLOC)) continue;
      for (const Elf32_Rel& entry : records_in<Elf32_Rel>(elf_.contents(section), "a table of relocations"))
        add_relocation(entry.r_offset, static_cast<RelocationType>(ELF32_R_TYPE(entry.r_info)), {});
    }
  }

  // An even word is an address. An odd one has a bit for each of the next 31 words.
  void read_packed_relocations(ByteReader words) {
    for (Address next = 0; words.has_more();) {
      const u32 word = words.number();
      if (word % 2 == 0) next = word;
      const u32 count = word % 2 == 0 ? 1 : 31;
      for (u32 i = 0; i < count; ++i, next += 4)
        if (count == 1 || word >> (i + 1) & 1) add_relocation(next, RelocationType::relative, {});
    }
  }

  // ---- The dynamic section

  std::optional<u32> tag(i32 wanted) const {
    for (const Elf32_Dyn& entry : dynamic_)
      if (entry.d_tag == wanted) return entry.d_un.d_val;
    return std::nullopt;
  }

  Span<const u8> table_at(Address unmoved, u64 size, std::string_view what) const {
    const Span<const u8> bytes = image_.bytes_at(moved(unmoved));
    if (bytes.size() < size) fail_as_damaged(what, " lies outside its segments");
    return bytes.first(size);
  }

  Span<const u8> tagged_table(i32 address_tag, i32 size_tag, std::string_view what) const {
    const std::optional<u32> address = tag(address_tag);
    return address ? table_at(*address, tag(size_tag).value_or(0), what) : Span<const u8>();
  }

  void read_dynamic_tables() {
    const auto is_end = [](const Elf32_Dyn& entry) { return entry.d_tag == DT_NULL; };
    dynamic_.erase(std::find_if(dynamic_.begin(), dynamic_.end(), is_end), dynamic_.end());
    if (tag(DT_RELASZ).value_or(0) != 0 || tag(DT_PLTREL) == u32{DT_RELA}) unsupported("RELA relocations on ARM");
    const Span<const u8> strings = tagged_table(DT_STRTAB, DT_STRSZ, "the table of dynamic names");
    for (const Elf32_Dyn& entry : dynamic_) {
      if (entry.d_tag == DT_NEEDED) image_.needed.push_back(string_at(strings, entry.d_un.d_val));
      if (entry.d_tag == DT_SONAME) image_.soname = string_at(strings, entry.d_un.d_val);
    }

    constexpr std::string_view what = "a table of relocations";
    std::vector<Elf32_Rel> entries = records_in<Elf32_Rel>(tagged_table(DT_REL, DT_RELSZ, what), what);
    // Some linkers count the PLT's among the others.
    if (tag(DT_JMPREL).value_or(0) - tag(DT_REL).value_or(0) >= tag(DT_RELSZ).value_or(0))
      for (const Elf32_Rel& entry : records_in<Elf32_Rel>(tagged_table(DT_JMPREL, DT_PLTRELSZ, what), what))
        entries.push_back(entry);
    u64 count = count_hashed_symbols();
    for (const Elf32_Rel& entry : entries) count = std::max<u64>(count, ELF32_R_SYM(entry.r_info) + 1);
    read_dynamic_symbols(count, strings);
    for (const Elf32_Rel& entry : entries) {
      const u32 index = ELF32_R_SYM(entry.r_info);
      if (index != 0 && dynamic_symbols_.empty()) fail_as_damaged("a relocation names a symbol, but there are none");
      add_relocation(entry.r_offset, static_cast<RelocationType>(ELF32_R_TYPE(entry.r_info)),
                     index == 0 ? SymbolId() : dynamic_symbols_[index]);
    }
    read_packed_relocations(ByteReader(tagged_table(DT_RELR, DT_RELRSZ, what)));
  }

  // ---- What follows from the rest

  void find_tables() {
    if (const std::optional<u32> got = tag(DT_PLTGOT)) {
      image_.got = moved(*got);
    } else if (const SymbolId symbol = image_.find_symbol("_GLOBAL_OFFSET_TABLE_")) {
      image_.got = image_[symbol].address;
    }
    const Elf32_Shdr* index = elf_.find_section(SHT_ARM_EXIDX);
    if (index && image_.unwind_index.empty())
      image_.unwind_index.push_back(checked_range(moved(index->sh_addr), index->sh_size, "a section"));
  }

  void add_root(CodeAddress code, Root::Kind kind) {
    if (image_.may_be_code(address_of(code))) image_.roots.push_back({code, kind});
  }

  void add_tagged_array(i32 address_tag, i32 size_tag, Root::Kind kind) {
    if (const std::optional<u32> array = tag(address_tag))
      add_array_roots({moved(*array), tag(size_tag).value_or(0)}, kind, image_);
  }

  void find_roots() {
    const CodeAddress entry = moved(elf_.header.e_entry) | image_.is_microcontroller;
    // A library has 0 for none, and firmware may give the address of its vector table.
    if (elf_.header.e_entry != 0 || image_.kind == Image::executable) image_.entry = entry;
    if (image_.is_microcontroller) find_vectors();
    if (image_.entry) add_root(*image_.entry, Root::entry);

    if (const std::optional<u32> function = tag(DT_INIT)) add_root(moved(*function), Root::initializer);
    if (const std::optional<u32> function = tag(DT_FINI)) add_root(moved(*function), Root::finalizer);
    add_tagged_array(DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, Root::initializer);
    add_tagged_array(DT_INIT_ARRAY, DT_INIT_ARRAYSZ, Root::initializer);
    add_tagged_array(DT_FINI_ARRAY, DT_FINI_ARRAYSZ, Root::finalizer);
    if (!dynamic_.empty()) return;
    std::vector<Address> addresses;
    for (const Elf32_Shdr& section : elf_.sections) addresses.push_back(moved(section.sh_addr));
    add_array_roots(elf_, addresses, image_);
  }

  void find_vectors() {
    const auto try_each = [&](const auto& ranges) {
      return std::any_of(ranges.begin(), ranges.end(), [&](Range range) { return add_vectors(range.address, image_); });
    };
    if (try_each(image_.sections) || try_each(image_.segments)) image_.entry = image_.roots.front().address;
  }

  const ElfFile& elf_;
  Image& image_;
  std::vector<Elf32_Dyn> dynamic_;
  std::vector<SymbolId> dynamic_symbols_;  // By their index in the file.
};

}  // namespace

void load_linked(const ElfFile& elf, const LoadOptions& options, Image& image) {
  LinkedLoader(elf, image).load(options);
}

}  // namespace lathe::lift
