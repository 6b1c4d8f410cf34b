// The calls of lathe.h for contexts, modules and the JIT.

#include "api/context.h"

#include <cxxabi.h>

#include <new>
#include <stdexcept>

#include "api/draft_reader.h"
#include "driver/compilation.h"
#include "driver/diagnostic.h"
#include "driver/memory_output.h"

namespace lathe::api {
namespace {

constexpr std::string_view no_module = "lathe";

Failure describe(const Error& error, std::string_view where) {
  std::string text = driver::describe(error, where);
  text.pop_back();  // The line's end.
  return {error.message.starts_with("unsupported: ")      ? LATHE_UNSUPPORTED
          : error.message.starts_with("internal error: ") ? LATHE_INTERNAL_ERROR
                                                          : LATHE_INVALID,
          std::move(text)};
}

Failure describe_exception(std::string_view where) {
  try {
    throw;
  } catch (const Failure& earlier) {
    return earlier;
  } catch (const Error& error) {
    return describe(error, where);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::length_error&) {
    throw std::bad_alloc();
  } catch (const std::exception& error) {
    return describe(Error(concat("an exception was thrown: ", error.what())), where);
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    throw;  // The thread is being cancelled.
#endif
  } catch (...) {
    return describe(Error("an exception was thrown"), where);
  }
}

// `fill` gives the module its contents.
template <typename Fill>
lathe_module* new_module(lathe_context* context, const char* name, Fill fill) {
  lathe_module* made = nullptr;
  if (!context) return nullptr;
  context->shared->attempt(no_module, [&] {
    auto module = std::make_unique<lathe_module>();
    module->context = context->shared;
    module->name = name ? name : "module";
    fill(*module);
    made = module.release();
  });
  return made;
}

// Gives `use` the module as a Source.
template <typename Use>
lathe_status with_source(lathe_module* module, Use use) {
  if (!module) return LATHE_INVALID;
  Context& context = *module->context;
  return context.attempt(module->name, [&] {
    if (module->first_failure.status != LATHE_OK) throw Failure(module->first_failure);
    const ChunkPool::Use pooled(context.chunks);
    if (module->draft) return use(context, DraftSource(*module->draft, module->name));
    use(context, read::IrSource({module->ir.data(), module->ir.size() - read::input_padding}));
  });
}

// The handle is no address, so a stale one, or another context's, is merely unknown.
uintptr_t scramble(const Context& context, uintptr_t id) { return id ^ reinterpret_cast<uintptr_t>(&context) << 16; }

}  // namespace

lathe_status Context::note_exception(std::string_view where) {
  try {
    failure = describe_exception(where);
  } catch (const std::bad_alloc&) {
    failure = {LATHE_OUT_OF_MEMORY};
  }
  return failure.status;
}

}  // namespace lathe::api

using namespace lathe;
using namespace lathe::api;

const char* lathe_version() { return LATHE_VERSION; }

lathe_context* lathe_context_new() {
  try {
    return new lathe_context{std::make_shared<Context>()};
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void lathe_context_free(lathe_context* context) {
  if (!context) return;
  Context& shared = *context->shared;
  shared.is_freed = true;
  if (shared.made_jit) shared.attempt(no_module, [&] { shared.jit().library().clear(); });
  delete context;
}

lathe_status lathe_last_status(const lathe_context* context) {
  return context ? context->shared->failure.status : LATHE_INVALID;
}

const char* lathe_last_error(const lathe_context* context) {
  if (!context) return "lathe: error: the context is null";
  const Failure& failure = context->shared->failure;
  return failure.status != LATHE_OK && failure.message.empty() ? "lathe: error: out of memory"
                                                               : failure.message.c_str();
}

lathe_status lathe_set_option(lathe_context* context, const char* name, const char* value) {
  if (!context) return LATHE_INVALID;
  Context& shared = *context->shared;
  return shared.attempt(
      no_module, [&] { shared.set_option(required(name, "an option's name"), required(value, "an option's value")); });
}

lathe_module* lathe_module_from_ir(lathe_context* context, const char* name, const void* ir, size_t size) {
  return new_module(context, name, [&](lathe_module& module) {
    if (size > module.ir.max_size()) throw std::bad_alloc();
    module.ir.reserve(size + read::input_padding);
    if (size != 0) module.ir.append(static_cast<const char*>(required(ir, "the IR")), size);
    module.ir.append(read::input_padding, '\0');
  });
}

lathe_module* lathe_module_new(lathe_context* context, const char* name) {
  return new_module(context, name, [](lathe_module& module) { module.draft.emplace(); });
}

void lathe_module_free(lathe_module* module) { delete module; }

lathe_status lathe_compile(lathe_module* module, lathe_output output, const char** bytes, size_t* size) {
  if (bytes) *bytes = nullptr;
  if (size) *size = 0;
  return with_source(module, [&](Context& context, const read::Source& source) {
    using enum driver::FileType;
    if (output < LATHE_OBJECT || output > LATHE_IR) fail("there is no kind of output ", output);
    required(bytes, "the place for the output");
    driver::Options options = context.compile_options();
    options.file_type = output == LATHE_OBJECT ? object : output == LATHE_ASSEMBLY ? assembly : ir;
    driver::MemoryOutput log, file;
    driver::Compilation(options, log).compile(source, file);
    module->output = std::move(file.bytes);
    *bytes = module->output.c_str();
    if (size) *size = module->output.size();
  });
}

lathe_status lathe_jit_set_resolver(lathe_context* context, lathe_resolver resolver, void* data) {
  if (!context) return LATHE_INVALID;
  context->shared->jit_settings.resolver = resolver;
  context->shared->jit_settings.resolver_data = data;
  return LATHE_OK;
}

lathe_code* lathe_jit_add(lathe_module* module) {
  uintptr_t handle = 0;
  with_source(module, [&](Context& context, const read::Source& source) {
    if (context.is_freed) fail("the module's context has been freed");
    driver::MemoryOutput log;
    jit::Image& image = context.jit().load(source, context.compile_options(), log);
    try {
      image.run_constructors();
    } catch (...) {
      context.jit().library().remove(image.id);
      throw;
    }
    handle = scramble(context, image.id);
  });
  return reinterpret_cast<lathe_code*>(handle);
}

void* lathe_jit_lookup(lathe_context* context, const char* name) {
  void* address = nullptr;
  if (!context) return nullptr;
  Context& shared = *context->shared;
  shared.attempt(no_module, [&] { address = shared.jit().library().address(required(name, "the name")); });
  return address;
}

lathe_status lathe_jit_remove(lathe_context* context, lathe_code* code) {
  if (!context) return LATHE_INVALID;
  Context& shared = *context->shared;
  return shared.attempt(no_module,
                        [&] { shared.jit().library().remove(scramble(shared, reinterpret_cast<uintptr_t>(code))); });
}
