// What stands behind the handles of lathe.h, and how exceptions become the errors that it returns.
#pragma once

#include <lathe/lathe.h>

#include <memory>
#include <optional>

#include "api/draft.h"
#include "driver/options.h"
#include "jit/jit.h"
#include "support/chunk_pool.h"

namespace lathe::api {

struct Failure {
  lathe_status status = LATHE_OK;
  std::string message;  // Empty if there was no memory for it.
};

// The handle and each module share in owning it, so they may be freed in any order.
struct Context {
  // Runs `body`, and keeps as the latest failure whatever it throws. `where` starts the message.
  template <typename Body>
  lathe_status attempt(std::string_view where, Body body) {
    try {
      body();
      return LATHE_OK;
    } catch (...) {
      return note_exception(where);
    }
  }
  lathe_status note_exception(std::string_view where);

  void set_option(std::string_view name, std::string_view value);
  driver::Options compile_options() const;
  lathe::jit::Jit& jit() { return made_jit ? *made_jit : made_jit.emplace(jit_settings); }

  Failure failure;
  driver::Options options{.threads = 1};
  std::string float_abi;  // As a feature.
  lathe::jit::Settings jit_settings;
  ChunkPool chunks;
  std::optional<lathe::jit::Jit> made_jit;
  bool is_freed = false;
};

// For an argument that must not be null.
template <typename Pointer>
Pointer required(Pointer pointer, std::string_view what) {
  if (!pointer) fail(what, " is null");
  return pointer;
}

}  // namespace lathe::api

// NOLINTBEGIN(readability-identifier-naming)
struct lathe_context {
  std::shared_ptr<lathe::api::Context> shared;
};

struct lathe_module {
  std::shared_ptr<lathe::api::Context> context;
  std::string name;
  std::string ir;                          // With the readers' padding.
  std::optional<lathe::api::Draft> draft;  // In place of that.
  lathe::api::Failure first_failure;       // Of the calls that build it.
  std::string output;
};
// NOLINTEND(readability-identifier-naming)
