#include "tests/benchmarks/verifier/rank_error.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/fatal_error.h"

namespace bench {
namespace {

// Numbers the distinct keys that were taken from 0, keeping their order.
class KeyIndex {
 public:
  explicit KeyIndex(const std::vector<LogRecord>& records) {
    for (const LogRecord& record : records) {
      if (record.taken != kNoKey) keys_.push_back(record.taken);
    }
    std::ranges::sort(keys_);
    keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
    shift_ = std::bit_width(keys_.back() / keys_.size());
    firsts_.resize((uint64_t{keys_.back()} >> shift_) + 2);
    for (const uint64_t key : keys_) ++firsts_[(key >> shift_) + 1];
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  }

  size_t size() const { return keys_.size(); }

  uint32_t Find(uint32_t key) const {
    const size_t slot = uint64_t{std::min(key, keys_.back())} >> shift_;
    const auto end = keys_.begin() + firsts_[slot + 1];
    const auto found =
        std::lower_bound(keys_.begin() + firsts_[slot], end, key);
    if (found == end || *found != key)
      ExitWithError("key %u was pushed, not taken", key);
    return found - keys_.begin();
  }

 private:
  std::vector<uint32_t> keys_;
  // Where the keys with each value of key >> shift_ begin.
  std::vector<uint32_t> firsts_;
  uint32_t shift_;
};

// How many tasks are queued with each key, as a Fenwick tree.
class KeyCounts {
 public:
  explicit KeyCounts(size_t keys) : sums_(keys) {}

  void Add(size_t key, int32_t tasks) {
    for (; key < sums_.size(); key |= key + 1) sums_[key] += tasks;
  }

  int32_t CountBelow(size_t key) const {
    int32_t tasks = 0;
    for (; key > 0; key &= key - 1) tasks += sums_[key - 1];
    return tasks;
  }

 private:
  std::vector<int32_t> sums_;
};

// The log is a few runs, each in order already: merges them two by two.
void MergeByTime(std::vector<LogRecord>& records) {
  const auto earlier = [](const LogRecord& a, const LogRecord& b) {
    return a.time < b.time;
  };
  std::vector<LogRecord> merged(records.size());
  while (!std::ranges::is_sorted(records, earlier)) {
    auto out = merged.begin();
    for (auto first = records.begin(); first != records.end();) {
      const auto middle = std::is_sorted_until(first, records.end(), earlier);
      const auto last = std::is_sorted_until(middle, records.end(), earlier);
      out = std::merge(first, middle, middle, last, out, earlier);
      first = last;
    }
    records.swap(merged);
  }
}

}  // namespace

std::vector<uint32_t> ComputeRankErrors(std::vector<LogRecord> records) {
  MergeByTime(records);
  const KeyIndex index(records);
  std::vector<int32_t> seeds(index.size());
  for (LogRecord& record : records) {
    if (record.taken != kNoKey)
      ++seeds[record.taken = index.Find(record.taken)];
    if (record.pushed != kNoKey)
      --seeds[record.pushed = index.Find(record.pushed)];
  }
  KeyCounts key_counts(index.size());
  for (size_t key = 0; key < seeds.size(); ++key) {
    if (seeds[key] != 0) key_counts.Add(key, seeds[key]);
  }
  std::vector<uint32_t> errors;
  errors.reserve(records.size());
  for (const LogRecord& record : records) {
    if (record.taken != kNoKey) {
      // A task with its parent's timestamp may be replayed before it.
      errors.push_back(std::max(key_counts.CountBelow(record.taken), 0));
      key_counts.Add(record.taken, -1);
    }
    if (record.pushed != kNoKey) key_counts.Add(record.pushed, 1);
  }
  return errors;
}

}  // namespace bench
