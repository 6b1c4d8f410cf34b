// Loads a relocatable object, by linking it with nothing.
//
// In order of address there are: the undefined functions, close enough for any branch; the code; the other sections;
// the common symbols; the GOT; and the undefined data, far apart so that an offset from one is still nearest to it.
// Sections have gaps between them, so that the end of one is not the start of the next.

#include <algorithm>
#include <map>
#include <utility>

#include "lift/image/elf_file.h"
#include "lift/image/loaders.h"
#include "lift/image/relocated_field.h"

namespace lathe::lift {
namespace {

constexpr Address default_base = 0x10000;
constexpr u32 gap = 16;
constexpr u32 thread_control_block_size = 8;

class ObjectLoader {
 public:
  ObjectLoader(const ElfFile& elf, Image& image) : elf_(elf), image_(image), addresses_(elf.sections.size()) {}

  void load(const LoadOptions& options) {
    image_.kind = Image::object;
    next_ = options.base.value_or(default_base);
    read_symbols();
    read_relocations();
    place_undefined_functions();
    place_sections();
    place_symbols();
    place_got();
    place_undefined_data();
    for (const Pending& relocation : pending_) apply(relocation);
    fill_got();
    ImageIndexer::index_memory(image_);
    ImageIndexer::index_symbols(image_);
    add_array_roots(elf_, addresses_, image_);
  }

 private:
  struct Pending {
    u32 section;
    u32 offset;
    RelocationType type;
    RelocatedField::Shape shape;
    SymbolId symbol;
    u32 slot = 0;  // Its offset in the GOT.
  };
  struct Home {
    u32 section;
    u32 common_alignment;  // Zero unless it is a common symbol.
  };

  Symbol& symbol(SymbolId id) { return image_.symbols[id.index]; }
  bool is_loaded(u32 section) const { return elf_.section(section).sh_flags & SHF_ALLOC; }

  // ---- Reading

  // Symbols and mappings have offsets for addresses, until they are placed.
  void read_symbols() {
    const Elf32_Shdr* table = elf_.find_section(SHT_SYMTAB);
    if (!table) return;
    const Span<const u8> strings = elf_.contents(elf_.section(table->sh_link));
    const Elf32_Shdr* more = elf_.find_section(SHT_SYMTAB_SHNDX);
    const auto large_indexes = records_in<u32>(more ? elf_.contents(*more) : Span<const u8>(), "the symbol table");
    for (const Elf32_Sym& entry : records_in<Elf32_Sym>(elf_.contents(*table), "the symbol table")) {
      const bool is_large = entry.st_shndx == SHN_XINDEX && ids_.size() < large_indexes.size();
      const u32 section = is_large ? large_indexes[ids_.size()] : entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
      ids_.emplace_back();
      if (ids_.size() == 1 || (section != 0 && !is_loaded(section))) continue;
      Symbol symbol = to_symbol(entry, strings);
      if (section != 0 && symbol.kind == Symbol::section) symbol.name = elf_.name(elf_.section(section));
      ids_.back() = add_symbol(symbol, entry, image_);
      const u32 alignment = entry.st_shndx == SHN_COMMON ? std::max<u32>(entry.st_value, 1) : 0;
      if (ids_.back()) homes_.push_back({section, alignment});
      mapping_sections_.resize(image_.mappings.size(), section);
    }
  }

  void read_relocations() {
    for (const Elf32_Shdr& table : elf_.sections) {
      if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) || !is_loaded(table.sh_info)) continue;
      if (table.sh_type == SHT_RELA) unsupported("RELA relocations on ARM");
      const size_t size = elf_.contents(elf_.section(table.sh_info)).size();
      for (const Elf32_Rel& entry : records_in<Elf32_Rel>(elf_.contents(table), "a table of relocations")) {
        const auto type = static_cast<RelocationType>(ELF32_R_TYPE(entry.r_info));
        if (type == RelocationType::none || type == RelocationType::v4bx) continue;
        const auto shape = RelocatedField::shape_of(type);
        const u32 index = ELF32_R_SYM(entry.r_info);
        if (!shape) unsupported("relocations of type ", static_cast<u32>(type));
        if (u64{entry.r_offset} + RelocatedField::size_of(*shape) > size)
          fail_as_damaged("a relocation lies outside its section");
        if (index >= ids_.size() || (index != 0 && !ids_[index])) fail_as_damaged("a relocation has a bad symbol");
        pending_.push_back({table.sh_info, entry.r_offset, type, *shape, ids_[index]});
      }
    }
  }

  // ---- Placing

  Address allocate(u64 size, u32 alignment) {
    if (!std::has_single_bit(alignment)) fail_as_damaged("an alignment is not a power of two");
    const Range range = checked_range(align_to(next_, alignment), size, "the object");
    next_ = u64{range.address} + size;
    return range.address;
  }
  void leave_gap() { next_ = align_to(next_ + gap, gap); }

  void add_section(const Section& section, Span<const u8> bytes, u32 file_offset = 0) {
    if (section.size == 0) return;
    image_.sections.push_back(section);
    image_.segments.push_back({section, bytes, file_offset, section.is_writable, section.is_executable});
  }

  // Each is in the mode of the first branch to it.
  void place_undefined_functions() {
    for (const Pending& relocation : pending_) {
      if (!relocation.symbol || !RelocatedField::is_branch(relocation.shape)) continue;
      Symbol& callee = symbol(relocation.symbol);
      if (callee.is_defined || callee.address != 0) continue;
      leave_gap();
      callee.address = allocate(0, gap);
      callee.kind = Symbol::function;
      callee.is_thumb = RelocatedField::is_thumb(relocation.shape);
    }
    if (next_ % 0x1000 != 0) next_ = align_to(next_ + gap, 0x1000);
  }

  enum class Group : u8 { code, data, thread_data, thread_zeros };
  static Group group_of(const Elf32_Shdr& section) {
    if (section.sh_flags & SHF_TLS) return section.sh_type == SHT_NOBITS ? Group::thread_zeros : Group::thread_data;
    return section.sh_flags & SHF_EXECINSTR ? Group::code : Group::data;
  }

  void place_group(Group group) {
    for (u32 i = 1; i < elf_.sections.size(); ++i) {
      const Elf32_Shdr& header = elf_.sections[i];
      if (!is_loaded(i) || group_of(header) != group) continue;
      addresses_[i] = allocate(header.sh_size, std::max<u32>(header.sh_addralign, 1));
      const Section section = elf_.to_section(header, addresses_[i]);
      add_section(section, elf_.contents(header), header.sh_offset);
      if (header.sh_type == SHT_ARM_EXIDX) image_.unwind_index.push_back(section);
      if (!section.is_thread_local) leave_gap();
    }
  }

  void place_sections() {
    place_group(Group::code);
    place_group(Group::data);
    Image::ThreadLocals& block = image_.thread_locals;
    for (const Elf32_Shdr& header : elf_.sections)
      if (header.sh_flags & SHF_TLS) block.alignment = std::max(block.alignment, header.sh_addralign);
    block.address = allocate(0, block.alignment);
    place_group(Group::thread_data);
    block.initialized_size = next_ - block.address;
    place_group(Group::thread_zeros);
    block.size = next_ - block.address;
    leave_gap();
  }

  void place_symbols() {
    for (u32 i = 0; i < image_.mappings.size(); ++i) image_.mappings[i].address += addresses_[mapping_sections_[i]];
    for (u32 i = 0; i < homes_.size(); ++i) {
      Symbol& placed = image_.symbols[i];
      if (const u32 alignment = homes_[i].common_alignment) {
        placed.address = allocate(placed.size, alignment);
        add_section({placed, "COMMON", alignment, true, false, true}, {});
        leave_gap();
      } else if (const u32 section = homes_[i].section) {
        if (u64{placed.address} + placed.size > elf_.section(section).sh_size && placed.size != 0)
          fail_as_damaged("a symbol lies outside its section");
        placed.address += addresses_[section];
        if (placed.kind == Symbol::thread_local_object) placed.address -= image_.thread_locals.address;
      }
    }
  }

  // Gives the offset of the first.
  u32 slots_for(SymbolId id, std::initializer_list<RelocationType> types) {
    const auto [found, is_new] = slot_offsets_.try_emplace({id, *types.begin()}, 4 * slots_.size());
    if (is_new)
      for (const RelocationType type : types) slots_.push_back({0, type, id});
    return found->second;
  }

  void place_got() {
    using enum RelocationType;
    for (Pending& each : pending_) {
      if (each.type == got_brel || each.type == got_prel || each.type == target2)
        each.slot = slots_for(each.symbol, {glob_dat});
      if (each.type == tls_initial_exec) each.slot = slots_for(each.symbol, {tls_thread_offset});
      if (each.type == tls_general_dynamic) each.slot = slots_for(each.symbol, {tls_module, tls_offset});
      if (each.type == tls_local_dynamic) each.slot = slots_for({}, {tls_module, tls_offset});
    }
    image_.made_up_got.resize(4 * slots_.size());
    image_.got = allocate(image_.made_up_got.size(), 4);
    add_section({{image_.got, static_cast<u32>(image_.made_up_got.size())}, ".got", 4}, image_.made_up_got);
    if (const SymbolId id = image_.find_symbol("_GLOBAL_OFFSET_TABLE_"); id && !symbol(id).is_defined) {
      symbol(id).address = image_.got;
      symbol(id).is_defined = true;
    }
  }

  void place_undefined_data() {
    const u32 spacing = std::bit_floor(std::clamp<size_t>((1 << 30) / (image_.symbols.size() + 1), gap, 1 << 20));
    next_ += spacing;
    for (Symbol& each : image_.symbols)
      if (!each.is_defined && each.address == 0 && each.kind != Symbol::thread_local_object)
        each.address = allocate(spacing, spacing);
  }

  // ---- Relocating

  u32 pointer_to(SymbolId id) const {
    return !id ? 0 : image_[id].is_code() ? image_[id].code_address() : image_[id].address;
  }
  u32 thread_offset(SymbolId id) const {
    return pointer_to(id) + align_to(thread_control_block_size, image_.thread_locals.alignment);
  }

  u32 value_of(const Pending& relocation, Address place, u32 addend) const {
    using enum RelocationType;
    const u32 target = pointer_to(relocation.symbol) + addend;
    switch (relocation.type) {
      case abs32:
      case target1:
      case movw_abs:
      case thumb_movw_abs:
      case tls_local_offset: return target;
      case movt_abs:
      case thumb_movt_abs: return target >> 16;
      case movt_prel:
      case thumb_movt_prel: return (target - place) >> 16;
      case got_offset: return target - image_.got;
      case base_prel: return image_.got + addend - place;
      case got_brel: return relocation.slot + addend;
      case got_prel:
      case target2:
      case tls_general_dynamic:
      case tls_local_dynamic:
      case tls_initial_exec: return image_.got + relocation.slot + addend - place;
      case tls_local_exec: return thread_offset(relocation.symbol) + addend;
      default: return target - place;
    }
  }

  void apply(const Pending& relocation) {
    const Address place = addresses_[relocation.section] + relocation.offset;
    RelocatedField field(relocation.shape,
                         Span(image_.file).subspan(elf_.section(relocation.section).sh_offset + relocation.offset));
    const i32 addend = field.addend();
    image_.relocations.push_back({place, relocation.type, relocation.symbol, addend});
    u32 value = value_of(relocation, place, addend);
    const bool is_call = relocation.type == RelocationType::call || relocation.type == RelocationType::thumb_call;
    if (is_call && relocation.symbol && image_[relocation.symbol].is_code()) {
      const bool changes_mode = field.aim_call(image_[relocation.symbol].is_thumb);
      if (changes_mode && RelocatedField::is_thumb(relocation.shape)) value += place % 4;  // It aligns the pc.
    }
    if (!field.set(value)) unsupported("an object with a branch that needs a veneer to reach its target");
  }

  void fill_got() {
    for (u32 i = 0; i < slots_.size(); ++i) {
      Relocation slot = slots_[i];
      slot.address = image_.got + 4 * i;
      const u32 value = slot.type == RelocationType::tls_module          ? 1
                        : slot.type == RelocationType::tls_thread_offset ? thread_offset(slot.symbol)
                                                                         : pointer_to(slot.symbol);
      RelocatedField(RelocatedField::word, Span(image_.made_up_got).subspan(4 * i)).set(value);
      image_.relocations.push_back(slot);
    }
  }

  const ElfFile& elf_;
  Image& image_;
  u64 next_ = 0;
  std::vector<Address> addresses_;     // Of the file's sections.
  std::vector<SymbolId> ids_;          // Of the file's symbols.
  std::vector<Home> homes_;            // Of the image's symbols.
  std::vector<u32> mapping_sections_;  // Of the image's mappings.
  std::vector<Pending> pending_;
  std::vector<Relocation> slots_;
  std::map<std::pair<SymbolId, RelocationType>, u32> slot_offsets_;
};

}  // namespace

void load_object(const ElfFile& elf, const LoadOptions& options, Image& image) {
  if (elf.sections.empty()) fail_as_damaged("it is an object, but has no sections");
  ObjectLoader(elf, image).load(options);
}

}  // namespace lathe::lift
