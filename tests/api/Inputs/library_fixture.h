// What the tests of the library share: a context, and a check that it printed nothing and gave all its memory back.
#pragma once

#include <gtest/gtest.h>

#include <lathe/lathe.hpp>
#include <string_view>
#include <utility>

#include "api/Inputs/watch.h"

class LibraryFixture : public testing::Test {
 protected:
  void SetUp() override {
    free_context();
    testing::internal::CaptureStderr();
    allocations_ = watch::live_allocations;
    mapped_ = watch::mapped_bytes;
    context = {};
    context.set_option("verify-machineinstrs", "true");
  }

  void TearDown() override {
    free_context();
    const auto leaked = watch::live_allocations - allocations_;
    if (!HasFailure()) {
      EXPECT_EQ(leaked, 0);
    }
    EXPECT_EQ(watch::mapped_bytes, mapped_);
    EXPECT_EQ(watch::writable_and_executable_requests, 0);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }

  void free_context() { const lathe::Context last = std::move(context); }

  lathe::Code try_to_add(std::string_view ir) { return lathe::Module(context, "m", ir).add_to_jit(); }
  lathe::Code add(std::string_view ir) {
    const lathe::Code code = try_to_add(ir);
    EXPECT_TRUE(code) << context.last_error();
    return code;
  }

  template <typename Result = int, typename... Arguments>
  Result call(const char* name, Arguments... arguments) {
    if (const auto function = context.lookup<Result(Arguments...)>(name)) return function(arguments...);
    ADD_FAILURE() << context.last_error();
    return Result();
  }

  testing::AssertionResult said(std::string_view part, lathe::Status status = LATHE_INVALID) const {
    if (context.last_status() == status && std::string_view(context.last_error()).find(part) != part.npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << context.last_status() << ": " << context.last_error();
  }

  lathe::Context context;

 private:
  std::int64_t allocations_ = 0;
  std::int64_t mapped_ = 0;
};
