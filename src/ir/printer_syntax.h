// The pieces of LLVM's syntax that both halves of the printer need: names, types, attributes and prototypes.
#pragma once

#include <string>

#include "ir/module.h"

namespace lathe::ir::syntax {

// Adds an item to a list that commas separate.
void add_item(std::string& list, std::string_view item);

std::string in_quotes(std::string_view text);
// `sigil` and the name, in quotes if it needs them.
std::string identifier(char sigil, std::string_view name);
// A label's block is known only to the printer of its function. Until the module is put together it is this, its
// GlobalId and a closing quote. No user's text can look like that, as `quoted` escapes backslashes.
inline constexpr std::string_view label_prefix = R"(@"\label )";
std::string global_name(const Module& module, GlobalId id);
// A constant expression of type `ptr`.
std::string global_address(const Module& module, GlobalId id, i64 offset);

// An aggregate that holds others goes by a name, so that the text cannot grow exponentially with their depth.
bool has_name(const TypeTable& types, Type type);
std::string type_name(const TypeTable& types, Type type);
std::string aggregate_body(const TypeTable& types, Type type);
std::string byte_array(u64 size);
// A constant of up to 64 bits. A finite float or double is decimal if that is asked for and LLVM reads it back exactly.
std::string scalar_constant(Type type, u64 bits, bool prefers_decimal = false);
std::string hex(u64 bits, u32 digit_count);

// The result's type; several results make a struct.
std::string result_type(const TypeTable& types, const Signature& signature);
// The calling convention and the result's attributes, each followed by a space.
std::string call_prefix(const Signature& signature);
// A parameter's type and attributes.
std::string parameter(const TypeTable& types, const Signature& signature, u32 index);
// Each is preceded by a space.
std::string attribute_flags(u32 flags);

// Linkage, preemption and visibility, each followed by a space.
std::string linkage(const Global& global, bool is_definition);
// Section, comdat and alignment, each preceded by `separator`.
std::string placement(const Module& module, const Global& global, bool is_definition, std::string_view separator);
// From `define` or `declare` to the last attribute. A definition's parameters are %a0, %a1 and so on.
std::string prototype(const Module& module, GlobalId id, const Signature& signature, bool is_definition);

}  // namespace lathe::ir::syntax
