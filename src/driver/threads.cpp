#include "driver/threads.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <numeric>
#include <vector>

namespace lathe::driver {
namespace {

u64 sum(Span<const u64> sizes) { return std::accumulate(sizes.begin(), sizes.end(), u64{0}); }

u32 available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

class Queue {
 public:
  // A large job that started last would leave the other threads idle, so those go first. The rest keep their order,
  // which is that of the input in memory.
  Queue(Jobs& jobs, Span<const u64> sizes, u32 threads) : jobs_(jobs), order_(sizes.size()) {
    constexpr u64 parts_for_each_thread = 64;
    const u64 large = sum(sizes) / (threads * parts_for_each_thread);
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](u32 job) { return std::pair(sizes[job] > large ? ~sizes[job] : ~u64{0}, job); });
  }

  struct Worker {
    Queue* queue;
    u32 number;
    pthread_t thread = {};
    u32 failed_job = ~0U;
    std::exception_ptr failure;
  };

  // After a failure the earlier jobs must still run, as one of them may fail too.
  void work(Worker& worker) {
    for (u32 next; (next = next_.fetch_add(1, std::memory_order_relaxed)) < order_.size();) {
      const u32 job = order_[next];
      if (job > skip_after_.load(std::memory_order_relaxed) || job > worker.failed_job) continue;
      try {
        jobs_.run(job, worker.number);
      } catch (...) {
        worker.failed_job = job;
        worker.failure = std::current_exception();
        skip_after_.store(job, std::memory_order_relaxed);
      }
    }
  }

 private:
  Jobs& jobs_;
  std::vector<u32> order_;
  std::atomic<u32> next_ = 0;
  std::atomic<u32> skip_after_ = ~0U;  // Some job that failed.
};

bool start(Queue::Worker& worker) {
  constexpr size_t stack_size = 16 << 20;  // What the main thread can compile, a worker must be able to.
  const auto work = [](void* argument) -> void* {
    auto* self = static_cast<Queue::Worker*>(argument);
    self->queue->work(*self);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_size);
  const bool has_started = pthread_create(&worker.thread, &attributes, work, &worker) == 0;
  pthread_attr_destroy(&attributes);
  return has_started;
}

}  // namespace

u32 useful_threads(Span<const u64> sizes, u32 limit) {
  constexpr u64 bytes_for_each_thread = 32 << 10;  // A millisecond or two of work, which repays a thread's start.
  const u64 worthwhile = std::min<u64>(sum(sizes) / bytes_for_each_thread, sizes.size());
  return worthwhile <= 1 ? 1 : std::min<u64>(worthwhile, limit ? limit : available_cores());
}

void run_jobs(Jobs& jobs, Span<const u64> sizes, u32 threads) {
  if (threads == 1) {
    for (u32 job = 0; job < sizes.size(); ++job) jobs.run(job, 0);
    return;
  }
  Queue queue(jobs, sizes, threads);
  std::vector<Queue::Worker> workers;
  for (u32 number = 0; number < threads; ++number) workers.push_back({&queue, number});
  u32 started = 1;
  while (started < threads && start(workers[started])) ++started;  // If the system has no more, fewer will do.
  queue.work(workers[0]);
  for (u32 number = 1; number < started; ++number) pthread_join(workers[number].thread, nullptr);
  const Queue::Worker& first = *std::ranges::min_element(workers, {}, &Queue::Worker::failed_job);
  if (first.failure) std::rethrow_exception(first.failure);
}

}  // namespace lathe::driver
