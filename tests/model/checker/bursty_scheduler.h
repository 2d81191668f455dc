// A random scheduler for Relacy. Relacy's own chooses a thread at every step,
// so no thread stays preempted during another's long operation. This one
// chooses, for each execution, the mean time slice, the threads' weights and
// the probability of a stale load.
#ifndef TAKEAWAY_TESTS_MODEL_CHECKER_BURSTY_SCHEDULER_H_
#define TAKEAWAY_TESTS_MODEL_CHECKER_BURSTY_SCHEDULER_H_

#include <array>
#include <cstdint>
#include <iosfwd>
#include <relacy/relacy.hpp>

namespace takeaway::model {

template <rl::thread_id_t kThreads>
class BurstyScheduler
    : public rl::scheduler<BurstyScheduler<kThreads>, rl::scheduler_thread_info,
                           kThreads> {
 public:
  // NOLINTBEGIN(readability-identifier-naming): Relacy's names.
  struct task_t {};
  using BurstyScheduler::scheduler::scheduler;

  rl::thread_id_t iteration_begin_impl() {
    random_ = this->iter_;
    burst_ = 1U << GetRandomBelow(8);
    staleness_ = GetRandomBelow(4);
    spurious_wakes_ = GetRandomBelow(4) == 0;
    for (uint32_t& weight : weights_) weight = ChooseWeight();
    return 0;
  }
  bool iteration_end_impl() { return this->iter_ == iteration_count_impl(); }
  rl::iteration_t iteration_count_impl() {
    return this->params_.iteration_count;
  }

  rl::thread_id_t schedule_impl(rl::unpark_reason& reason, unsigned yield) {
    const rl::scheduler_thread_info& current = *this->thread_;
    if (current.state_ == rl::thread_state_running && yield == 0 &&
        GetRandomBelow(burst_) != 0) {
      return current.index_;
    }
    if (GetRandomBelow(16) == 0) weights_[current.index_] = ChooseWeight();

    // Each candidate replaces the choice with its share of the weight so far.
    rl::thread_id_t chosen = 0;
    uint32_t total = 0;
    const auto consider = [&](rl::thread_id_t thread, uint32_t weight,
                              rl::unpark_reason wake_reason) {
      total += weight;
      if (GetRandomBelow(total) >= weight) return;
      chosen = thread;
      reason = wake_reason;
    };
    for (const rl::thread_id_t thread : this->running_threads) {
      consider(thread, 4 * weights_[thread], rl::unpark_reason_normal);
    }
    for (int index = 0; index < this->timed_thread_count_; ++index) {
      const rl::thread_id_t thread = this->timed_threads_[index]->index_;
      consider(thread, weights_[thread], rl::unpark_reason_timeout);
    }
    for (int index = 0; spurious_wakes_ && index < this->spurious_thread_count_;
         ++index) {
      consider(this->spurious_threads_[index]->index_, 1,
               rl::unpark_reason_spurious);
    }
    if (reason != rl::unpark_reason_normal) this->unpark_thread(chosen);
    return chosen;
  }

  unsigned rand_impl(unsigned limit, rl::sched_type type) {
    if (type == rl::sched_type_atomic_load)
      return GetRandomBelow(4) < staleness_;
    return GetRandomBelow(limit);
  }

  // An execution's number is all its state.
  void get_state_impl(std::ostream& /*out*/) {}
  void set_state_impl(std::istream& /*in*/) {}
  void on_thread_block(rl::thread_id_t /*thread*/, bool /*yield*/) {}
  // NOLINTEND(readability-identifier-naming)

 private:
  // SplitMix64, whose streams from consecutive seeds are unrelated.
  uint32_t GetRandomBelow(uint32_t limit) {
    uint64_t bits = random_ += 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return static_cast<uint32_t>((bits >> 32) * limit >> 32);
  }
  uint32_t ChooseWeight() { return 1U << (3 * GetRandomBelow(3)); }

  uint64_t random_ = 0;
  uint32_t burst_ = 1;      // the mean steps between preemptions
  uint32_t staleness_ = 0;  // in quarters, of the loads that may be stale
  bool spurious_wakes_ = false;
  std::array<uint32_t, kThreads> weights_ = {};
};

}  // namespace takeaway::model

#endif  // TAKEAWAY_TESTS_MODEL_CHECKER_BURSTY_SCHEDULER_H_
