// lathe.h for C++17: a Context and a Module free what they hold, and the calls are their methods.
//
// That header says what each call does. Errors are the same values as there, and no method throws for one.
#ifndef LATHE_LATHE_HPP
#define LATHE_LATHE_HPP

#include <lathe/lathe.h>

#include <functional>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace lathe {
inline namespace wrapper_1 {

using Status = lathe_status;
using Operation = lathe_operation;
using Code = lathe_code*;
using Type = lathe_type*;
using Value = lathe_value*;
using Block = lathe_block*;

// A parameter that takes either kind of string.
struct Text {
  Text(const char* text) : data(text) {}
  Text(const std::string& text) : data(text.c_str()) {}

  const char* data;
};

// A parameter that takes braces, a vector or an array.
template <typename Handle>
struct List {
  List() = default;
  List(std::initializer_list<Handle> handles) : data(std::data(handles)), size(handles.size()) {}
  template <typename Container, typename = decltype(std::data(std::declval<const Container&>()))>
  List(const Container& handles) : data(std::data(handles)), size(std::size(handles)) {}

  const Handle* data = nullptr;
  size_t size = 0;
};

class Context {
 public:
  using Resolver = std::function<void*(const char* name)>;

  Context() : handle_(lathe_context_new()) {}

  explicit operator bool() const { return handle_ != nullptr; }
  lathe_context* get() const { return handle_.get(); }

  Status last_status() const { return lathe_last_status(get()); }
  const char* last_error() const { return lathe_last_error(get()); }
  Status set_option(Text name, Text value) { return lathe_set_option(get(), name.data, value.data); }

  Status set_resolver(Resolver resolver) {
    if (!resolver) return lathe_jit_set_resolver(get(), nullptr, nullptr);
    std::unique_ptr<Resolver>& kept = handle_.get_deleter().resolver;
    kept = std::make_unique<Resolver>(std::move(resolver));
    const auto call = [](void* data, const char* name) { return (*static_cast<Resolver*>(data))(name); };
    return lathe_jit_set_resolver(get(), call, kept.get());
  }
  // As in `lookup<int(int)>("f")`.
  template <typename Pointee = void>
  Pointee* lookup(Text name) {
    return reinterpret_cast<Pointee*>(lathe_jit_lookup(get(), name.data));
  }
  Status remove(Code code) { return lathe_jit_remove(get(), code); }

 private:
  // It holds the resolver, which must outlive the context.
  struct Free {
    void operator()(lathe_context* context) const { lathe_context_free(context); }
    std::unique_ptr<Resolver> resolver;
  };

  std::unique_ptr<lathe_context, Free> handle_;
};

class Module {
 public:
  explicit Module(Context& context, Text name = nullptr) : handle_(lathe_module_new(context.get(), name.data)) {}
  Module(Context& context, Text name, std::string_view ir)
      : handle_(lathe_module_from_ir(context.get(), name.data, ir.data(), ir.size())) {}

  explicit operator bool() const { return handle_ != nullptr; }
  lathe_module* get() const { return handle_.get(); }

  // The bytes last until the next call of this, or the module's end.
  std::optional<std::string_view> compile(lathe_output output) {
    const char* bytes;
    size_t size;
    if (lathe_compile(get(), output, &bytes, &size) != LATHE_OK) return std::nullopt;
    return std::string_view(bytes, size);
  }
  Code add_to_jit() { return lathe_jit_add(get()); }

  Type void_type() { return lathe_type_void(get()); }
  Type int_type(unsigned bits) { return lathe_type_int(get(), bits); }
  Type float_type(unsigned bits) { return lathe_type_float(get(), bits); }
  Type pointer_type() { return lathe_type_pointer(get()); }
  Type vector_type(Type lane, unsigned count) { return lathe_type_vector(get(), lane, count); }
  Type array_type(Type element, uint64_t count) { return lathe_type_array(get(), element, count); }
  Type struct_type(List<Type> members) { return lathe_type_struct(get(), members.data, members.size); }
  Type function_type(Type result, List<Type> parameters = {}, bool is_variadic = false) {
    return lathe_type_function(get(), result, parameters.data, parameters.size, is_variadic);
  }

  Value const_int(Type type, int64_t number) { return lathe_const_int(get(), type, number); }
  Value const_float(Type type, double number) { return lathe_const_float(get(), type, number); }
  Value const_zero(Type type) { return lathe_const_zero(get(), type); }
  Value const_bytes(std::string_view bytes) { return lathe_const_bytes(get(), bytes.data(), bytes.size()); }
  Value const_members(Type type, List<Value> members) {
    return lathe_const_members(get(), type, members.data, members.size);
  }

  Value add_function(Text name, Type type, unsigned flags = 0) {
    return lathe_add_function(get(), name.data, type, flags);
  }
  Value add_variable(Text name, Type type, unsigned flags = 0) {
    return lathe_add_variable(get(), name.data, type, flags);
  }
  Status set_initializer(Value variable, Value constant) { return lathe_set_initializer(get(), variable, constant); }
  Status add_attribute(Value function_or_call, int position, Text name, Type type = nullptr) {
    return lathe_add_attribute(get(), function_or_call, position, name.data, type);
  }
  Value parameter(Value function, unsigned index) { return lathe_parameter(get(), function, index); }
  Block add_block(Value function) { return lathe_add_block(get(), function); }
  Status build_at(Block block) { return lathe_build_at(get(), block); }

  Value unary(Operation operation, Value a) { return lathe_build_unary(get(), operation, a); }
  Value binary(Operation operation, Value a, Value b) { return lathe_build_binary(get(), operation, a, b); }
  Value cast(Operation operation, Value a, Type type) { return lathe_build_cast(get(), operation, a, type); }
  Value select(Value condition, Value if_true, Value if_false) {
    return lathe_build_select(get(), condition, if_true, if_false);
  }
  Value extract(Value whole, Value index) { return lathe_build_extract(get(), whole, index); }
  Value insert(Value whole, Value index, Value part) { return lathe_build_insert(get(), whole, index, part); }

  // `alloca` is a macro in most C libraries.
  Value allocate(Type type, Value count = nullptr) { return lathe_build_alloca(get(), type, count); }
  Value load(Type type, Value address) { return lathe_build_load(get(), type, address); }
  Status store(Value value, Value address) { return lathe_build_store(get(), value, address); }
  Value element(Type type, Value base, List<Value> indices) {
    return lathe_build_element(get(), type, base, indices.data, indices.size);
  }
  Value call(Type type, Value callee, List<Value> arguments = {}) {
    return lathe_build_call(get(), type, callee, arguments.data, arguments.size);
  }
  Value phi(Type type) { return lathe_build_phi(get(), type); }
  Status add_incoming(Value phi, Value value, Block from) { return lathe_add_incoming(get(), phi, value, from); }

  Status ret(Value value = nullptr) { return lathe_build_return(get(), value); }
  Status jump(Block target) { return lathe_build_jump(get(), target); }
  Status branch(Value condition, Block if_true, Block if_false) {
    return lathe_build_branch(get(), condition, if_true, if_false);
  }
  // It fails unless there is one target for each case.
  Status switch_on(Value value, Block otherwise, List<Value> cases, List<Block> targets) {
    if (cases.size != targets.size) return lathe_build_switch(get(), value, otherwise, nullptr, nullptr, 1);
    return lathe_build_switch(get(), value, otherwise, cases.data, targets.data, cases.size);
  }
  Status unreachable() { return lathe_build_unreachable(get()); }

 private:
  struct Free {
    void operator()(lathe_module* module) const { lathe_module_free(module); }
  };

  std::unique_ptr<lathe_module, Free> handle_;
};

}  // namespace wrapper_1
}  // namespace lathe

#endif
