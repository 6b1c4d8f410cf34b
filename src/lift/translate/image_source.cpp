// Every symbol is local, so any set of these objects links together. The linker gathers their records in one section.

#include "lift/translate/image_source.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "lift/exact/exact_module.h"
#include "lift/image/hexadecimal.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

using ir::GlobalId;
using ir::Initializer;

void add_resumptions(const Block& block, std::vector<u32>& addresses) {
  if (block.is_landing_pad) addresses.push_back(block.code_address());
  const bool calls = block.exit == Exit::call || block.exit == Exit::indirect_call;
  if (calls && block.has_next) addresses.push_back(block.end | block.is_thumb);
}

// Lays out the data that runtime/guest/guest.h calls an Image.
class RecordWriter {
 public:
  explicit RecordWriter(ir::Module& module) : module_(module) {}

  void write(const GuestFile& file, const CodeMap& map, const ExactModule& exact, const ImageSource::Options& options) {
    std::vector<u32> entries;
    std::vector<GlobalId> functions;
    std::vector<u32> resumptions;
    for (const FunctionId id : map.ids()) {
      if (!module_[exact.global(id)].is_defined) continue;
      entries.push_back(map[id].entry);
      functions.push_back(exact.global(id));
      for (const BlockId block : map[id].blocks) add_resumptions(map[block], resumptions);
    }
    std::ranges::sort(resumptions);
    const Span<const u8> contents = options.patch ? Span<const u8>() : Span<const u8>(file.image.file);
    const GlobalId pointers[] = {
        add("name", {}, bytes_of(file.name)),
        add("file", {}, contents),
        add("translator", {}, bytes_of(file.role == GuestFile::program ? options.translator : "")),
        add("entries", {}, bytes_of(entries)),
        add("functions", functions, {}),
        add("resumptions", {}, bytes_of(resumptions)),
    };
    const auto count = [](const auto& list) { return static_cast<u32>(list.size()); };
    const u32 words[] = {count(contents), count(entries),        count(resumptions),  file.role,
                         file.image.bias, file.extent().address, file.extent().end(), options.memory_base};
    ir::Global& record = module_[add("record", pointers, bytes_of(words))];
    record.section = "lathe_guest_images";
    record.is_retained = record.has_unseen_uses = true;
  }

 private:
  static constexpr u32 pointer_size = 8;

  Span<const u8> bytes_of(const std::string& text) {
    return module_.arena.copy(Span<const u8>(reinterpret_cast<const u8*>(text.c_str()), text.size() + 1));
  }
  Span<const u8> bytes_of(Span<const u32> words) {
    u8* bytes = module_.arena.allocate<u8>(words.size_bytes());
    for (size_t i = 0; i < words.size_bytes(); ++i) bytes[i] = words[i / 4] >> 8 * (i % 4);
    return {bytes, words.size_bytes()};
  }

  // The bytes follow the pointers.
  GlobalId add(std::string_view name, Span<const GlobalId> pointers, Span<const u8> bytes) {
    auto* addresses = module_.arena.allocate<Initializer::Address>(pointers.size());
    for (size_t i = 0; i < pointers.size(); ++i) addresses[i] = {i * pointer_size, pointer_size, pointers[i], {}, 0};
    const Initializer::Bytes* run = module_.arena.make(Initializer::Bytes{pointers.size() * pointer_size, bytes});
    module_.globals.push_back({.name = name,
                               .linkage = ir::Linkage::internal,
                               .is_defined = true,
                               .is_dso_local = true,
                               .is_constant = true,
                               .alignment = pointer_size,
                               .size = run->offset + bytes.size(),
                               .initializer = {{run, !bytes.empty()}, {addresses, pointers.size()}}});
    return GlobalId(module_.globals.size() - 1);
  }

  ir::Module& module_;
};

class ImageReader final : public read::Reader {
 public:
  ImageReader(const GuestFile& file, const ImageSource::Options& options, ir::Module& module,
              TranslationListener& listener)
      : map_(find_code(file.image)),
        exact_(file.image, map_, module,
               {.linkage = ir::Linkage::internal,
                .memory_base = options.memory_base,
                .corrects_nans = options.corrects_nans,
                .is_user_mode = true,
                .threads = options.threads}),
        listener_(listener) {
    if (options.patch) {
      const FunctionId root = map_.function_at(*options.patch);
      if (!root) fail("there is no code at 0x", Hexadecimal{*options.patch - file.image.bias});
      exact_.keep_only({&root, 1}, ExactModule::Callees::defined, module);
    }
    RecordWriter(module).write(file, map_, exact_, options);
    std::set<Address> reported;
    for (const FunctionId id : map_.ids()) {
      total_ += body_size(exact_.global(id));
      if (options.patch || map_[id].origin >= Function::pointer) continue;
      for (const arm::Decoded& instruction : exact_.unknown_instructions(id))
        if (reported.insert(instruction.address).second)
          listener.meet_unknown(instruction, instruction.address - file.image.bias, map_[id]);
    }
  }

  void read_body(ir::Function& function, u32 level) const override {
    listener_.advance(done_.fetch_add(body_size(function.id()), std::memory_order_relaxed), total_);
    exact_.read_body(function, level);
  }
  u64 body_size(GlobalId function) const override { return exact_.body_size(function); }
  std::optional<u64> flag(std::string_view) const override { return {}; }

 private:
  const CodeMap map_;
  const ExactModule exact_;
  TranslationListener& listener_;
  u64 total_ = 0;
  mutable std::atomic<u64> done_ = 0;
};

}  // namespace

std::unique_ptr<read::Reader> ImageSource::open(const read::LayoutSource& layouts, ir::Module& module) const {
  module.source_name = file_.name;
  module.triple = options_.triple;
  module.types.layout = ir::DataLayout(layouts.default_layout(module.triple));
  module.pointer_type = module.types.layout.pointer_type();
  module.is_pie = true;
  return std::make_unique<ImageReader>(file_, options_, module, listener_);
}

}  // namespace lathe::lift
