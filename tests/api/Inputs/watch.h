// What the library does to its process. The tests replace operator new and the calls that map memory, to see it.
#pragma once

#include <atomic>
#include <cstdint>

namespace watch {

inline std::atomic<std::int64_t> live_allocations;
inline std::atomic<std::int64_t> mapped_bytes;
inline std::atomic<std::int64_t> executable_requests;
inline std::atomic<std::int64_t> writable_and_executable_requests;
inline std::atomic<bool> refuses_executable_memory;

// While it is not negative, this many allocations of the thread succeed. The next one fails, and so do all after it.
inline thread_local std::int64_t allocations_left = -1;

}  // namespace watch
