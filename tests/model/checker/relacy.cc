// Atomics, fences, threads, the clock and the searches, implemented with
// Relacy. No other source includes Relacy, which is slow to compile and
// redefines keywords.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "core/platform/clock.h"
#include "core/platform/process_fence.h"
#include "tests/model/checker/checker.h"
// Last, for its macros.
#include "tests/model/checker/bursty_scheduler.h"

namespace takeaway {
namespace model {
namespace {

constexpr int kMaxThreadCount = 5;
constexpr uint32_t kMaxLocationCount = 512;
constexpr unsigned kMaxStepCount = 400'000;  // more is a livelock

// Relacy's allocator finds leaks. It is inline, so other sources get it only if
// this one needs its address.
#undef new
#undef delete
[[gnu::used]] void* (*const kAllocate)(size_t) = &operator new;
[[gnu::used]] void (*const kDeallocate)(void*) = &operator delete;

rl::debug_info ToDebugInfo(CallSite site) {
  return {"", site.file_name(), site.line()};
}

rl::memory_order ToRelacyOrder(MemoryOrder order) {
  constexpr std::array kOrders = {rl::mo_relaxed, rl::mo_acquire,
                                  rl::mo_release, rl::mo_acq_rel,
                                  rl::mo_seq_cst};
  return kOrders[order];
}

// What a Location refers to. `lifetime` is plain data that an atomic operation
// reads, and that construction, destruction and Write write.
struct Cell {
  explicit Cell(uint64_t initial)
      : value(initial), lifetime(rl::ctx().var_ctor()) {
    lifetime->init(*rl::ctx().threadx_);
  }
  ~Cell() { rl::ctx().var_dtor(lifetime); }

  rl::atomic<uint64_t> value;
  rl::var_data* const lifetime;
};

struct ThreadState {
  ThreadHandle handle = kNoThread;
  void* thread_local_pointer = nullptr;
  const Location* futex_word = nullptr;
  // CompilerFence modifies its own thread's, and IssueProcessFence every
  // thread's. Two compiler fences therefore order nothing.
  std::optional<Atomic<uint32_t>> fence;
};

struct StartedThread {
  rl::dyn_thread fiber;
  ThreadHandle handle = kNoThread;
  void* (*body)(void*) = nullptr;
  void* argument = nullptr;
};

// The state of one execution. It is abandoned, not destroyed, after a failure.
struct Execution {
  // Never reused, so that a stale index finds an empty one.
  std::array<std::optional<Cell>, kMaxLocationCount> cells;
  uint32_t cell_count = 0;
  std::array<ThreadState, kMaxThreadCount> threads;
  std::array<StartedThread, kMaxThreadCount - 1> started_threads;
  uint32_t started_thread_count = 0;
  uint32_t joined_thread_count = 0;
  TimePoint now{1000ns};
  uint32_t max_tick_ns = 1;
  bool injects_page_failures = false;
};
Execution* execution = nullptr;
void (*current_model)() = nullptr;

ThreadState& GetThreadState() { return execution->threads[rl::thread_index()]; }

Cell& AccessCell(uint32_t index, bool writes, CallSite site) {
  rl::context& context = rl::ctx();
  if (index >= execution->cell_count || !execution->cells[index]) {
    context.fail_test("", rl::test_result_access_to_freed_memory,
                      ToDebugInfo(site));
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): fail_test never returns
  Cell& cell = *execution->cells[index];
  if (!(writes ? cell.lifetime->store(*context.threadx_)
               : cell.lifetime->load(*context.threadx_))) {
    context.fail_test("", rl::test_result_data_race, ToDebugInfo(site));
  }
  return cell;
}

// Lets other threads run, and then operates on an atomic that must still exist.
template <typename Operation>
auto RunStep(const uint32_t& index, CallSite site, Operation operation) {
  rl::ctx().sched();
  const rl::preemption_disabler indivisible(rl::ctx());
  return operation(AccessCell(index, /*writes=*/false, site).value,
                   ToDebugInfo(site));
}

void BlockThread(TimePoint deadline, CallSite site) {
  const rl::unpark_reason reason = rl::ctx().park_current_thread(
      /*is_timed=*/deadline != kNoDeadline,
      /*allow_spurious_wakeup=*/rl::ctx().is_random_sched(),
      /*do_switch=*/false, ToDebugInfo(site));
  if (reason == rl::unpark_reason_timeout) {
    execution->now = std::max(execution->now, deadline);
  }
}

void WakeWaiters(const Location* word, uint32_t max_count, CallSite site) {
  rl::ctx().sched();
  std::array<int, kMaxThreadCount> waiters = {};
  uint32_t count = 0;
  for (int thread = 0; thread < kMaxThreadCount; ++thread) {
    if (execution->threads[thread].futex_word == word)
      waiters[count++] = thread;
  }
  if (count > max_count) std::swap(waiters[0], waiters[ChooseBelow(count)]);
  for (uint32_t index = 0; index < std::min(count, max_count); ++index) {
    execution->threads[waiters[index]].futex_word = nullptr;
    rl::ctx().unpark_thread(waiters[index], /*do_switch=*/false,
                            ToDebugInfo(site));
  }
}

template <rl::thread_id_t kThreads>
struct Suite : rl::test_suite<Suite<kThreads>, 1> {
  // NOLINTNEXTLINE(readability-identifier-naming): Relacy's name.
  static constexpr rl::thread_id_t dynamic_thread_count = kThreads - 1;

  void thread(unsigned /*index*/) {
    Execution state;
    execution = &state;
    // With 1 ns ticks a spin takes many steps; with 64 ns it ends at once.
    if (rl::ctx().is_random_sched())
      state.max_tick_ns = 1U << (2 * ChooseBelow(4));
    for (ThreadState& thread : state.threads) thread.fence.emplace();
    current_model();
    Require(state.joined_thread_count == state.started_thread_count,
            "every thread is joined");
    for (ThreadState& thread : state.threads) thread.fence.reset();
    Require(std::none_of(state.cells.begin(),
                         state.cells.begin() + state.cell_count,
                         [](const auto& cell) { return cell.has_value(); }),
            "every atomic is destroyed");
  }
};

template <rl::thread_id_t kThreads, template <rl::thread_id_t> class Scheduler>
Outcome ExploreWith(rl::test_params& params) {
  const auto run = rl::run_test<Suite<kThreads>, Scheduler<kThreads>>;
  rl::ostringstream history;
  rl::ostringstream failing_state;
  std::ostream null_stream(nullptr);
  params.output_stream = &history;
  params.progress_stream = &null_stream;
  params.execution_depth_limit = kMaxStepCount;
  if (run(params, failing_state, false) == rl::test_result_success) {
    return {params.stop_iteration, ""};
  }
  // Replays the failure, to record it. The threads' separate histories follow
  // the joint one.
  params.initial_state = failing_state.str();
  params.collect_history = true;
  run(params, null_stream, true);
  const rl::string text = history.str();
  return {params.stop_iteration,
          "failed: " + std::string(text, 0, text.find("\nthread 0:"))};
}

}  // namespace

Outcome ExploreModel(void (*model)(), Search search) {
  current_model = model;
  rl::test_params params;
  if (search.execution_count != 0) {
    params.iteration_count = search.execution_count;
    return ExploreWith<kMaxThreadCount, BurstyScheduler>(params);
  }
  params.search_type = rl::sched_bound;
  params.context_bound = search.max_preemption_count;
  return ExploreWith<3, rl::context_bound_scheduler>(params);
}

void Require(bool condition, const char* expectation, CallSite site) {
  if (condition) return;
  rl::ctx().fail_test(expectation, rl::test_result_user_assert_failed,
                      ToDebugInfo(site));
}

uint32_t ChooseBelow(uint32_t limit) {
  return limit == 1 ? 0 : rl::rand(limit);
}

void InjectPageFailures() { execution->injects_page_failures = true; }

bool ShouldFailMapPages() {
  return execution->injects_page_failures && ChooseBelow(4) != 0;
}

Location::Location(uint64_t value) : index_(execution->cell_count++) {
  Require(index_ < kMaxLocationCount,
          "fewer than kMaxLocationCount atomics are constructed");
  const rl::preemption_disabler indivisible(rl::ctx());
  execution->cells[index_].emplace(value);
}

Location::~Location() {
  Write({});
  execution->cells[index_].reset();
}

void Location::Write(CallSite site) {
  AccessCell(index_, /*writes=*/true, site);
}

uint64_t Location::LoadWord(MemoryOrder order, CallSite site) const {
  return RunStep(index_, site, [&](auto& atomic, const auto& info) {
    return atomic.load(ToRelacyOrder(order), info);
  });
}

void Location::Store(uint64_t value, MemoryOrder order, CallSite site) {
  RunStep(index_, site, [&](auto& atomic, const auto& info) {
    atomic.store(value, ToRelacyOrder(order), info);
  });
}

uint64_t Location::Modify(Operator rmw_operator, uint64_t operand,
                          MemoryOrder order, CallSite site) {
  return RunStep(index_, site, [&](auto& atomic, const auto& info) {
    switch (rmw_operator) {
      case Operator::kExchange:
        return atomic.exchange(operand, ToRelacyOrder(order), info);
      case Operator::kAdd:
        return atomic.fetch_add(operand, ToRelacyOrder(order), info);
      case Operator::kOr:
        return atomic.fetch_or(operand, ToRelacyOrder(order), info);
      case Operator::kAnd:
        break;
    }
    return atomic.fetch_and(operand, ToRelacyOrder(order), info);
  });
}

bool Location::CompareExchange(uint64_t& expected, uint64_t value,
                               MemoryOrder order, CallSite site) {
  return RunStep(index_, site, [&](auto& atomic, const auto& info) {
    return atomic.compare_exchange_strong(expected, value, ToRelacyOrder(order),
                                          info);
  });
}

// The kernel compares with the latest value. Neither a wait nor a wake orders
// any other memory.
void Location::Wait(uint64_t expected, TimePoint deadline,
                    CallSite site) const {
  const uint64_t latest = RunStep(index_, site, [](auto& atomic, const auto&) {
    return atomic.debug_value();
  });
  if (latest != expected) {
    CpuPause(site);
    return;
  }
  GetThreadState().futex_word = this;
  BlockThread(deadline, site);
  GetThreadState().futex_word = nullptr;
}

}  // namespace model

using model::CallSite;
using model::execution;

void FullFence(CallSite site) {
  rl::atomic_thread_fence(rl::mo_seq_cst, model::ToDebugInfo(site));
}

// Either result, so that every model covers both kinds of fence.
bool RegisterProcessFence() { return model::ChooseBool(); }

// NOLINTBEGIN(bugprone-unchecked-optional-access): set while a model runs.
void CompilerFence(CallSite site) {
  model::GetThreadState().fence->FetchAdd(1, kAcqRel, site);
}

void IssueProcessFence() {
  for (int thread = 0; thread < rl::ctx().get_thread_count(); ++thread) {
    execution->threads[thread].fence->FetchAdd(1, kAcqRel);
  }
}
// NOLINTEND(bugprone-unchecked-optional-access)

void FutexWakeOne(const model::Location* word, CallSite site) {
  model::WakeWaiters(word, 1, site);
}

void FutexWakeAll(const model::Location* word, CallSite site) {
  model::WakeWaiters(word, model::kMaxThreadCount, site);
}

void CpuPause(CallSite site) { rl::yield(1, model::ToDebugInfo(site)); }

TimePoint ReadClock() {
  return execution->now +=
         Duration(1 + model::ChooseBelow(execution->max_tick_ns));
}

void SleepFor(Duration duration) {
  execution->now += duration;
  CpuPause();
}

// Starting and joining a thread order memory as pthreads do. Relacy never
// reuses a fiber, so threads that have exited count towards the limit.
std::expected<ThreadHandle, SystemError> StartThread(
    const ThreadOptions& /*options*/, void* (*body)(void*), void* argument) {
  const uint32_t index = execution->started_thread_count;
  if (static_cast<int>(index) + 1 == rl::ctx().get_thread_count())
    return std::unexpected(SystemError{EAGAIN, "start a thread"});
  ++execution->started_thread_count;
  model::StartedThread& thread = execution->started_threads[index];
  thread.handle = ThreadHandle{index};
  thread.body = body;
  thread.argument = argument;
  thread.fiber.start(
      [](void* started) {
        const auto& self = *static_cast<model::StartedThread*>(started);
        model::GetThreadState().handle = self.handle;
        return self.body(self.argument);
      },
      &thread);
  return thread.handle;
}

void JoinThread(ThreadHandle thread) {
  execution->started_threads[std::to_underlying(thread)].fiber.join();
  ++execution->joined_thread_count;
}

ThreadHandle GetCurrentThread() { return model::GetThreadState().handle; }

void*& GetThreadLocalPointer() {
  return model::GetThreadState().thread_local_pointer;
}

}  // namespace takeaway
