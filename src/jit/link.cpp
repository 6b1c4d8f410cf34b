// An image is one run of pages, so whatever its code reaches directly is near:
//
//   code, stubs | constants, cells | variables
//
// Everything else may be anywhere. The code is position-independent and loads such addresses from cells, and a call
// that does not reach goes through a stub, which jumps through a cell.
//
// The pages are written first and protected afterwards. Constants that fit in the code's last page stay there, so a
// small module takes one page and one system call.

#include "jit/link.h"

#include <sys/auxv.h>

#include <algorithm>

#include "support/error.h"
#include "support/vec.h"

namespace lathe::jit {
namespace {

using machine::address_of;
using machine::Loader;
using machine::RelocationRule;
using machine::Route;
using Kind = Definition::Kind;

enum Segment : u8 { nowhere, code, constants, variables, thread, segment_count };

struct Place {
  Segment segment = nowhere;
  u64 offset = 0;

  explicit operator bool() const { return segment != nowhere; }
};

struct Extent {
  u64 size = 0;
  u64 alignment = 1;
};

// All that code may need to load about one symbol.
struct Cell {
  u64 address;
  u64 destination;  // Of its stub, which for a service or an ifunc is itself the address.
  Image* caller;    // For a service.
  machine::ThreadCell thread;
};

struct SymbolPlan {
  u8 routes = 0;  // A bit for each Route by which a relocation uses it.
  bool is_imported = false;
  Definition definition;
  Place common;
  Place cell;
  Place stub;

  bool is_used_by(Route route) const { return routes >> static_cast<u8>(route) & 1; }
};

class Linker {
 public:
  Linker(Image& image, const Loader& loader) : image_(image), object_(image.object), loader_(loader) {}

  void link(PagePool& pool, Surroundings& surroundings) {
    note_uses();
    bind_imports(surroundings);
    bind_rivals(surroundings);
    place_sections();
    for (const Elf64_Sym& symbol : object_.symbols) place_extras(symbol);
    allocate(pool);
    copy_sections();
    for (const Elf64_Sym& symbol : object_.symbols) define(symbol);
    for_each_relocation([&](u32 section, const Elf64_Rela& relocation) { relocate(section, relocation); });
    make_executable(start_[code], code_end_ - start_[code]);
    make_read_only(code_end_, start_[variables] - code_end_);
    for (const Elf64_Sym& symbol : object_.symbols)
      if (is_own_ifunc(symbol)) resolve_ifunc(symbol);
  }

 private:
  SymbolPlan& plan_of(const Elf64_Sym& symbol) { return plans_[&symbol - object_.symbols.data()]; }
  u8* at(Place place) const { return start_[place.segment] + place.offset; }
  bool is_own_ifunc(const Elf64_Sym& symbol) {
    return type_of(symbol) == STT_GNU_IFUNC && !plan_of(symbol).is_imported;
  }

  // Debuggers relocate the sections that are not loaded.
  template <typename Visit>
  void for_each_relocation(Visit visit) {
    for (const Elf64_Shdr& table : object_.sections)
      if (table.sh_type == SHT_RELA && object_.sections[table.sh_info].sh_flags & SHF_ALLOC)
        for (const Elf64_Rela& relocation : object_.contents<Elf64_Rela>(table)) visit(table.sh_info, relocation);
  }

  const Elf64_Sym& symbol_of(const Elf64_Rela& relocation) const {
    return object_.symbols[ELF64_R_SYM(relocation.r_info)];
  }

  const RelocationRule& rule_for(const Elf64_Rela& relocation) const {
    const u32 type = ELF64_R_TYPE(relocation.r_info);
    for (const RelocationRule& rule : loader_.relocations)
      if (rule.type == type) return rule;
    unsupported("relocation ", type, " in the JIT, for '", object_.name(symbol_of(relocation)), "'");
  }

  // Binding.

  void note_uses() {
    for_each_relocation([&](u32, const Elf64_Rela& relocation) {
      plan_of(symbol_of(relocation)).routes |= 1 << static_cast<u8>(rule_for(relocation).route);
    });
  }

  void bind(const Elf64_Sym& symbol, Definition definition) {
    const std::string_view name = object_.name(symbol);
    const bool is_thread_local = type_of(symbol) == STT_TLS || plan_of(symbol).is_used_by(Route::thread_cell);
    if (is_thread_local && definition.kind != Kind::thread_variable) {
      definition.address =
          keep(definition.kind == Kind::missing ? absent_thread_variable()
                                                : ThreadVariable::in_process(name, definition.address));
    } else if (!is_thread_local && definition.kind == Kind::thread_variable) {
      fail("'", name, "' is defined as thread-local, but is not declared so");
    }
    plan_of(symbol).definition = definition;
    plan_of(symbol).is_imported = true;
  }

  static ThreadVariable absent_thread_variable() {
    return {{[](const machine::ThreadVariable*) -> void* { return nullptr; }}};
  }
  u64 keep(const ThreadVariable& variable) { return address_of(&image_.thread_variables.emplace_front(variable)); }

  void bind_imports(Surroundings& surroundings) {
    constexpr u32 most_listed = 10;
    std::string missing;
    u32 count = 0;
    for (const Elf64_Sym& symbol : object_.symbols) {
      if (is_defined(symbol) || is_local(symbol) || plan_of(symbol).routes == 0) continue;
      const Definition definition = surroundings.find_import(object_.name(symbol), image_);
      if (definition.kind != Kind::missing || is_weak(symbol)) {
        bind(symbol, definition);
      } else if (++count <= most_listed) {
        append(missing, count == 1 ? "'" : ", '", object_.name(symbol), "'");
      }
    }
    if (count > most_listed) append(missing, " and ", count - most_listed, " more");
    if (count != 0) fail(count == 1 ? "undefined symbol " : "undefined symbols ", missing);
  }

  // This comes second, as finding an import may have added other modules.
  void bind_rivals(Surroundings& surroundings) {
    for (const Elf64_Sym& symbol : object_.symbols) {
      if (!is_defined(symbol) || is_local(symbol)) continue;
      const Definition rival = surroundings.find_rival(object_.name(symbol), is_weak(symbol), image_);
      if (rival.kind != Kind::missing) bind(symbol, rival);
    }
  }

  // Layout.

  Place reserve(Segment segment, u64 size, u64 alignment) {
    constexpr u64 largest = u64{1} << 46;
    Extent& extent = extents_[segment];
    extent.alignment = std::max(extent.alignment, alignment);
    const u64 offset = align_to(extent.size, std::max<u64>(alignment, 1));
    if (size > largest || offset > largest) fail("the module is too large to load");
    extent.size = offset + size;
    return {segment, offset};
  }

  Segment segment_for(const Elf64_Shdr& section) const {
    if (!(section.sh_flags & SHF_ALLOC)) return nowhere;
    if (section.sh_flags & SHF_TLS) return thread;
    const bool is_writable = section.sh_flags & SHF_WRITE;
    if (section.sh_flags & SHF_EXECINSTR) {
      if (is_writable) unsupported("a section that is both writable and executable ('", object_.name(section), "')");
      return code;
    }
    const bool is_list = section.sh_type >= SHT_INIT_ARRAY && section.sh_type <= SHT_PREINIT_ARRAY;
    return !is_writable || is_list || object_.name(section).starts_with(".data.rel.ro") ? constants : variables;
  }

  void place_sections_that_are_zero(bool zero) {
    constexpr u64 terminator_size = 4;  // The unwinder reads entries up to one of length zero.
    for (u32 i = 0; i < places_.size(); ++i) {
      const Elf64_Shdr& section = object_.sections[i];
      const Segment segment = segment_for(section);
      if (segment == nowhere || (section.sh_type == SHT_NOBITS) != zero) continue;
      const u64 extra = segment == constants && object_.name(section) == ".eh_frame" ? terminator_size : 0;
      places_[i] = reserve(segment, section.sh_size + extra, section.sh_addralign);
    }
  }

  void place_sections() {
    place_sections_that_are_zero(false);
    thread_bytes_ = extents_[thread].size;
    place_sections_that_are_zero(true);
  }

  // A service has two stubs, of which the first passes the image.
  void place_extras(const Elf64_Sym& symbol) {
    SymbolPlan& plan = plan_of(symbol);
    if (symbol.st_shndx == SHN_COMMON && !plan.is_imported)
      plan.common = reserve(variables, std::max<u64>(symbol.st_size, 1), symbol.st_value);
    const u64 count = plan.definition.kind == Kind::service ? 2 : 1;
    if (count == 2 || is_own_ifunc(symbol) || (plan.is_imported && plan.is_used_by(Route::call)))
      plan.stub = reserve(code, count * Loader::stub_size, Loader::stub_size);
    // An ifunc's is filled after the constants have become read-only.
    if (plan.stub || plan.is_used_by(Route::cell) || plan.is_used_by(Route::thread_cell))
      plan.cell = reserve(is_own_ifunc(symbol) ? variables : constants, sizeof(Cell), alignof(Cell));
  }

  void allocate(PagePool& pool) {
    const u64 page = page_size();
    const auto start_after = [&](u64 end, Segment segment) { return align_to(end, extents_[segment].alignment); };
    const u64 code_size = align_to(extents_[code].size, page);
    u64 constants_start = start_after(extents_[code].size, constants);
    if (constants_start + extents_[constants].size > code_size) constants_start = start_after(code_size, constants);
    const u64 variables_start = start_after(align_to(constants_start + extents_[constants].size, page), variables);
    const u64 size = align_to(std::max<u64>(variables_start + extents_[variables].size, 1), page);

    const u64 alignment =
        std::max({page, extents_[code].alignment, extents_[constants].alignment, extents_[variables].alignment});
    image_.memory = pool.take(size + alignment - page);
    u8* base = image_.memory.start() + -address_of(image_.memory.start()) % alignment;
    start_[code] = base;
    code_end_ = base + code_size;
    start_[constants] = base + constants_start;
    start_[variables] = base + variables_start;
    if (extents_[thread].size != 0) allocate_thread_storage();
  }

  void allocate_thread_storage() {
    if (!image_.thread_storage) image_.thread_storage = std::make_shared<ThreadStorage>();
    ThreadStorage& storage = *image_.thread_storage;
    storage.initial.resize(thread_bytes_);
    storage.size = extents_[thread].size;
    storage.alignment = extents_[thread].alignment;
    start_[thread] = storage.initial.data();
  }

  // Contents.

  void copy_sections() {
    for (u32 i = 0; i < places_.size(); ++i) {
      Elf64_Shdr& section = object_.sections[i];
      if (!places_[i]) continue;
      if (places_[i].segment != thread) section.sh_addr = address_of(at(places_[i]));
      if (section.sh_type == SHT_NOBITS) continue;
      const Span<const u8> bytes = object_.contents<u8>(section);
      std::copy(bytes.begin(), bytes.end(), at(places_[i]));
    }
  }

  u64 own_address(const Elf64_Sym& symbol) const {
    return object_.sections[object_.section_of(symbol)].sh_addr + symbol.st_value;
  }

  Definition own_definition(const Elf64_Sym& symbol) {
    const SymbolPlan& plan = plan_of(symbol);
    const Place section = places_[object_.section_of(symbol)];
    Definition definition{Kind::address, is_weak(symbol), section.segment == code, own_address(symbol), &image_};
    if (section.segment == thread && image_.thread_storage) {
      definition.kind = Kind::thread_variable;
      definition.address = keep(ThreadVariable::in_module(*image_.thread_storage, section.offset + symbol.st_value));
    } else if (plan.common || plan.stub) {
      definition.address = address_of(at(plan.common ? plan.common : plan.stub));
    }
    return definition;
  }

  void define(const Elf64_Sym& symbol) {
    SymbolPlan& plan = plan_of(symbol);
    if (!plan.is_imported) plan.definition = own_definition(symbol);
    if (!plan.is_imported && is_defined(symbol) && !is_local(symbol))
      image_.exports.emplace_back(object_.name(symbol), plan.definition);
    if (!plan.cell) return;

    Cell& cell = cell_of(plan);
    cell.destination = plan.definition.address;
    if (plan.stub) write_stub(plan);
    if (plan.definition.kind == Kind::service) plan.definition.address = address_of(at(plan.stub));
    cell.address = plan.definition.address;
    cell.thread = {loader_.descriptor_function, reinterpret_cast<const ThreadVariable*>(plan.definition.address)};
  }

  Cell& cell_of(const SymbolPlan& plan) const { return *reinterpret_cast<Cell*>(at(plan.cell)); }

  void write_stub(const SymbolPlan& plan) {
    Cell& cell = cell_of(plan);
    u8* stub = at(plan.stub);
    bool reaches = true;
    if (plan.definition.kind == Kind::service) {
      cell.caller = &image_;
      reaches = loader_.write_fourth_argument(stub, address_of(&cell.caller));
      stub += Loader::stub_size;
    }
    if (!reaches || !loader_.write_jump(stub, address_of(&cell.destination))) fail("the module is too large to load");
  }

  u64 destination(const SymbolPlan& plan, Route route) const {
    if (route == Route::cell) return address_of(&cell_of(plan).address);
    return route == Route::thread_cell ? address_of(&cell_of(plan).thread) : plan.definition.address;
  }

  void relocate(u32 section, const Elf64_Rela& relocation) {
    const RelocationRule& rule = rule_for(relocation);
    const Elf64_Sym& symbol = symbol_of(relocation);
    const SymbolPlan& plan = plan_of(symbol);
    u8* field = at(places_[section]) + relocation.r_offset;
    if (type_of(symbol) == STT_TLS && rule.route != Route::thread_cell)
      fail("the address of the thread-local '", object_.name(symbol), "' is used as a constant");
    if (rule.apply(field, destination(plan, rule.route) + relocation.r_addend)) return;
    if (rule.route == Route::call && plan.stub && rule.apply(field, address_of(at(plan.stub)) + relocation.r_addend))
      return;
    const bool is_section = type_of(symbol) == STT_SECTION;
    fail("'", is_section ? object_.name(object_.sections[object_.section_of(symbol)]) : object_.name(symbol),
         "' is out of reach of a reference in '", object_.name(object_.sections[section]), "'");
  }

  // Resolvers may expect the processor's capabilities.
  void resolve_ifunc(const Elf64_Sym& symbol) {
    const auto resolver = reinterpret_cast<u64 (*)(u64, void*)>(own_address(symbol));
    cell_of(plan_of(symbol)).destination = resolver(getauxval(AT_HWCAP), nullptr);
  }

  Image& image_;
  ObjectFile& object_;
  const Loader& loader_;
  Arena arena_;
  Vec<Place> places_{arena_, static_cast<u32>(object_.sections.size())};
  Vec<SymbolPlan> plans_{arena_, static_cast<u32>(object_.symbols.size()), {}};
  Extent extents_[segment_count];
  u64 thread_bytes_ = 0;  // Those before the zeros.
  u8* start_[segment_count] = {};
  u8* code_end_ = nullptr;
};

}  // namespace

void link(Image& image, const Loader& loader, PagePool& pool, Surroundings& surroundings) {
  Linker(image, loader).link(pool, surroundings);
}

}  // namespace lathe::jit
