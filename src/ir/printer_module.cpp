// Prints a module's types and globals around the bodies that printer.cpp made.
//
// The IR keeps a variable's bytes and not its type, so an initialiser prints as a packed struct of strings, zeros and
// addresses.
#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "ir/printer.h"
#include "ir/printer_syntax.h"
#include "support/error.h"

namespace lathe::ir {
namespace {

using namespace syntax;

// These two give the first run that ends after `offset`, if there is one.
const Initializer::Address* address_from(const Initializer& contents, u64 offset) {
  const auto* found = std::partition_point(contents.addresses.begin(), contents.addresses.end(),
                                           [&](const auto& run) { return run.offset + run.size <= offset; });
  return found == contents.addresses.end() ? nullptr : found;
}
const Initializer::Bytes* bytes_from(const Initializer& contents, u64 offset) {
  const auto* found = std::partition_point(contents.bytes.begin(), contents.bytes.end(),
                                           [&](const auto& run) { return run.offset + run.data.size() <= offset; });
  return found == contents.bytes.end() ? nullptr : found;
}

std::string bytes_of(const Initializer& contents, u64 offset, u64 size) {
  std::string bytes(size, 0);
  const Initializer::Bytes* run = bytes_from(contents, offset);
  for (; run && run != contents.bytes.end() && run->offset < offset + size; ++run)
    for (u64 at = std::max(offset, run->offset); at < std::min(offset + size, run->offset + run->data.size()); ++at)
      bytes[at - offset] = static_cast<char>(run->data[at - run->offset]);
  return bytes;
}

class ModulePrinter {
 public:
  ModulePrinter(const Module& module, Span<const PrintedFunction> bodies, bool follows_types)
      : module_(module),
        bodies_(bodies),
        follows_types_(follows_types),
        has_body_(module.globals.size()),
        label_blocks_(module.globals.size()) {
    for (const PrintedFunction& body : bodies) {
      has_body_[body.id.index] = true;
      for (const PrintedFunction::LabelName& name : body.labels) label_blocks_[name.label.index] = name.block;
    }
  }

  std::string print() {
    print_header();
    print_types();
    for (const Comdat& comdat : module_.comdats)
      line(identifier('$', comdat.name), " = comdat ", comdat.deduplicates ? "any" : "nodeduplicate");
    end_paragraph();
    for (const GlobalId id : module_.global_ids()) print_data(id);
    print_structors("llvm.global_ctors", module_.constructors);
    print_structors("llvm.global_dtors", module_.destructors);
    print_retained();
    end_paragraph();
    for (const PrintedFunction& body : bodies_) line(body.text);
    print_declarations();
    if (module_.is_pie) line("\n!llvm.module.flags = !{!0}\n!0 = !{i32 7, !\"PIE Level\", i32 2}");
    return with_labels_spelled_out(text_);
  }

 private:
  template <typename... Parts>
  void line(const Parts&... parts) {
    append(text_, parts..., '\n');
  }
  void end_paragraph() {
    if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
  }

  void print_header() {
    if (!module_.source_name.empty()) line("source_filename = ", in_quotes(module_.source_name));
    line("target datalayout = ", in_quotes(module_.types.layout.description()));
    if (!module_.triple.empty()) line("target triple = ", in_quotes(module_.triple));
    for (std::string_view rest = module_.assembly; !rest.empty();) {
      const size_t length = std::min(rest.find('\n'), rest.size());
      line("module asm ", in_quotes(rest.substr(0, length)));
      rest.remove_prefix(std::min(length + 1, rest.size()));
    }
    end_paragraph();
  }

  // Members precede their aggregate in the table, as LLVM requires of named arrays.
  void print_types() {
    for (u32 index = 0; index < module_.types.aggregate_count(); ++index)
      if (const Type type = Type::aggregate(index); has_name(module_.types, type))
        line(type, " = type ", aggregate_body(module_.types, type));
    end_paragraph();
  }

  std::string address(GlobalId id, i64 offset) const { return global_address(module_, id, offset); }

  std::string block_address(GlobalId label) const {
    const std::string_view block = label_blocks_[label.index];
    if (block.empty()) return "inttoptr (i32 1 to ptr)";  // What LLVM puts for a block that has gone.
    return concat("blockaddress(", global_name(module_, module_[label].target), ", ", block, ')');
  }

  std::string with_labels_spelled_out(std::string_view text) const {
    std::string out;
    for (size_t at; (at = text.find(label_prefix)) != std::string_view::npos;) {
      GlobalId label;
      const char* quote = std::from_chars(&text[at + label_prefix.size()], &text.back(), label.index).ptr;
      append(out, text.substr(0, at), block_address(label));
      text.remove_prefix(quote + 1 - text.data());
    }
    return out.append(text);
  }

  std::string address_value(const Initializer::Address& field, Type type) const {
    const std::string pointer = address(field.symbol, field.addend);
    if (type.is_pointer()) return pointer;
    if (!field.minus) return concat("ptrtoint (ptr ", pointer, " to ", type, ')');
    const Type word = module_.pointer_type.as_integer();
    const std::string difference = concat("sub (", word, " ptrtoint (ptr ", pointer, " to ", word, "), ", word,
                                          " ptrtoint (ptr ", address(field.minus, 0), " to ", word, "))");
    return type == word ? difference : concat("trunc (", word, ' ', difference, " to ", type, ')');
  }

  std::string typed_scalar(const Initializer& contents, Type type, u64 offset) const {
    if (const Initializer::Address* field = address_from(contents, offset); field && field->offset == offset)
      return concat(type, ' ', address_value(*field, type));
    u64 bits = 0;
    const std::string bytes = bytes_of(contents, offset, type.store_size());
    for (u32 index = 0; index < bytes.size(); ++index) bits |= u64{static_cast<u8>(bytes[index])} << index * 8;
    return concat(type, ' ', scalar_constant(type, bits, true));
  }

  std::string typed_member(const Initializer& contents, Type type, u64 offset) const {
    constexpr u32 per_line = 8;
    if (!type.is_aggregate()) return typed_scalar(contents, type, offset);
    const Aggregate& shape = module_.types[type];
    const std::string name = aggregate_body(module_.types, type);
    const Initializer::Address* field = address_from(contents, offset);
    const Initializer::Bytes* run = bytes_from(contents, offset);
    if ((!field || field->offset >= offset + shape.size) && (!run || run->offset >= offset + shape.size))
      return name + " zeroinitializer";
    if (shape.member(0) == types::i8) return concat(name, " c", in_quotes(bytes_of(contents, offset, shape.size)));
    std::string list;
    for (u64 index = 0; index < shape.count; ++index)
      append(list,
             index == 0         ? ""
             : index % per_line ? ", "
                                : ",\n    ",
             typed_scalar(contents, shape.member(0), offset + shape.offset(index)));
    return concat(name, " [", list, ']');
  }

  std::string typed_initializer(const Global& global) const {
    const Type type = global.value_type;
    if (!type.is_aggregate() || module_.types[type].is_array) return typed_member(global.initializer, type, 0);
    const Aggregate& shape = module_.types[type];
    std::string list;
    for (u64 index = 0; index < shape.count; ++index)
      append(list, index ? ",\n  " : "\n  ",
             typed_member(global.initializer, shape.member(index), shape.offset(index)));
    return concat(type_name(module_.types, type), " <{", list, "\n}>");
  }

  // The type and the value.
  std::string initializer(const Global& global) const {
    if (follows_types_ && !global.value_type.is_void()) return typed_initializer(global);
    std::string types;
    std::string values;
    u64 end = 0;
    u32 count = 0;
    auto add = [&](const std::string& type, const std::string& value, u64 size) {
      add_item(types, type);
      add_item(values, concat(type, ' ', value));
      end += size;
      ++count;
    };
    auto pad_to = [&](u64 offset) {
      if (offset > end) add(byte_array(offset - end), "zeroinitializer", offset - end);
    };
    Span<const Initializer::Bytes> bytes = global.initializer.bytes;
    auto add_bytes_before = [&](u64 limit) {
      for (; !bytes.empty() && bytes[0].offset < limit; bytes = bytes.subspan(1)) {
        const std::string_view data(reinterpret_cast<const char*>(bytes[0].data.data()), bytes[0].data.size());
        pad_to(bytes[0].offset);
        add(byte_array(data.size()), 'c' + in_quotes(data), data.size());
      }
      pad_to(limit);
    };
    for (const Initializer::Address& field : global.initializer.addresses) {
      add_bytes_before(field.offset);
      const bool is_pointer = !field.minus && field.size == module_.pointer_type.store_size();
      const Type type = is_pointer ? module_.pointer_type : Type::integer(field.size * 8);
      add(to_string(type), address_value(field, type), field.size);
    }
    add_bytes_before(global.size);
    return count == 1 ? values : concat("<{ ", types, " }> <{ ", values, " }>");
  }

  void print_data(GlobalId id) {
    static constexpr std::string_view tls_models[] = {"", "thread_local ", "thread_local(localdynamic) ",
                                                      "thread_local(initialexec) ", "thread_local(localexec) "};
    const Global& global = module_[id];
    if (global.kind == GlobalKind::function || global.kind == GlobalKind::label || global.is_intrinsic() ||
        global.is_dropped)
      return;
    const bool is_definition = global.is_defined || global.kind != GlobalKind::variable;
    append(text_, global_name(module_, id), " = ", linkage(global, is_definition),
           tls_models[static_cast<u8>(global.tls)], global.has_unnamed_address ? "unnamed_addr " : "");
    if (global.kind == GlobalKind::variable) {
      line(global.is_constant ? "constant " : "global ", is_definition ? initializer(global) : byte_array(global.size),
           placement(module_, global, is_definition, ", "));
    } else {
      line(global.kind == GlobalKind::alias ? "alias " : "ifunc ",
           global.value_type.is_void() ? "void ()" : byte_array(global.size), ", ptr ",
           address(global.target, global.target_offset));
    }
  }

  void print_structors(std::string_view name, Span<const Structor> structors) {
    constexpr std::string_view type = "{ i32, ptr, ptr }";
    if (structors.empty()) return;
    std::string list;
    for (const Structor& entry : structors)
      add_item(list, concat(type, " { i32 ", entry.priority, ", ptr ", address(entry.function, 0), ", ptr ",
                            address(entry.key, 0), " }"));
    line('@', name, " = appending global [", structors.size(), " x ", type, "] [", list, ']');
  }

  void print_retained() {
    std::string list;
    u32 count = 0;
    for (const GlobalId id : module_.global_ids()) {
      if (!module_[id].is_retained) continue;
      add_item(list, concat("ptr ", global_name(module_, id)));
      ++count;
    }
    if (count) line("@llvm.used = appending global [", count, " x ptr] [", list, "], section \"llvm.metadata\"");
  }

  // The module's own intrinsics may be of an older LLVM, so the bodies declare those that they use.
  void print_declarations() {
    std::unordered_set<std::string> declared;
    for (const GlobalId id : module_.global_ids()) {
      const Global& global = module_[id];
      if (global.is_intrinsic() || global.is_dropped) continue;
      declared.insert(global_name(module_, id));
      if (global.kind == GlobalKind::function && !has_body_[id.index])
        line(prototype(module_, id, global.signature, false));
    }
    for (const PrintedFunction& body : bodies_) {
      for (const std::string& declaration : body.declarations) {
        const size_t name = declaration.find('@');
        if (declared.insert(declaration.substr(name, declaration.find('(', name) - name)).second) line(declaration);
      }
    }
  }

  const Module& module_;
  Span<const PrintedFunction> bodies_;
  bool follows_types_;
  std::vector<bool> has_body_;
  std::vector<std::string_view> label_blocks_;
  std::string text_;
};

}  // namespace

std::string print_module(const Module& module, Span<const PrintedFunction> bodies) {
  return ModulePrinter(module, bodies, false).print();
}

std::string print_lifted_module(const Module& module, Span<const PrintedFunction> bodies) {
  return ModulePrinter(module, bodies, true).print();
}

}  // namespace lathe::ir
