// A lock-free set of small indexes. One cache line covers 512 of them, so a
// search is quick even when few are members.
#ifndef TAKEAWAY_CORE_SYNC_ATOMIC_BITSET_H_
#define TAKEAWAY_CORE_SYNC_ATOMIC_BITSET_H_

#include <array>
#include <bit>
#include <cassert>
#include <cstdint>
#include <optional>

#include "core/base/compiler.h"
#include "core/base/tuning.h"
#include "core/sync/atomic.h"

namespace takeaway {

// Reads are relaxed: a caller that must not miss a member issues a fence first.
// The release in Insert pairs with the acquire in Remove.
class alignas(kCacheLineBytes) AtomicBitset {
 public:
  static constexpr uint32_t kMaxSize = Tune<uint32_t>(4096, {.model = 64});

  explicit AtomicBitset(uint32_t size) : word_count_((size + 63) / 64) {
    assert(size <= kMaxSize);
  }

  void Insert(uint32_t index) {
    words_[index / 64].FetchOr(GetMask(index), kRelease);
  }

  // Returns true to the one caller that removed it.
  bool Remove(uint32_t index) {
    const uint64_t mask = GetMask(index);
    return Contains(index) &&
           (words_[index / 64].FetchAnd(~mask, kAcquire) & mask) != 0;
  }

  bool Contains(uint32_t index) const {
    return (words_[index / 64].Load(kRelaxed) & GetMask(index)) != 0;
  }
  bool empty() const { return !FindFirst(0); }

  uint32_t CountMembers() const {
    int count = 0;
    for (uint32_t word = 0; word < word_count_; ++word) {
      count += std::popcount(words_[word].Load(kRelaxed));
    }
    return static_cast<uint32_t>(count);
  }

  // Returns the least member that is `start` or greater.
  std::optional<uint32_t> FindFirst(uint32_t start) const {
    uint64_t mask = ~(GetMask(start) - 1);
    for (uint32_t word = start / 64; word < word_count_; ++word) {
      if (const uint64_t bits = words_[word].Load(kRelaxed) & mask) {
        return word * 64 + static_cast<uint32_t>(std::countr_zero(bits));
      }
      mask = UINT64_MAX;
    }
    return std::nullopt;
  }

  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (auto index = FindFirst(0); index; index = FindFirst(*index + 1)) {
      visit(*index);
    }
  }

  // Visits the members in cyclic order, `start` last, while `visit` returns
  // true.
  template <typename Visitor>
  void ForEachAfter(uint32_t start, Visitor visit) const {
    for (auto index = FindFirst(start + 1); index;
         index = FindFirst(*index + 1)) {
      if (!visit(*index)) return;
    }
    for (auto index = FindFirst(0); index && *index <= start;
         index = FindFirst(*index + 1)) {
      if (!visit(*index)) return;
    }
  }

 private:
  static uint64_t GetMask(uint32_t index) {
    return uint64_t{1} << (index % 64);
  }

  const uint32_t word_count_;
  std::array<Atomic<uint64_t>, kMaxSize / 64> words_;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_ATOMIC_BITSET_H_
