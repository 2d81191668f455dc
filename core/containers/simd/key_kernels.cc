// Apart from the sorting network, these are scalar loops that the compiler
// vectorises for each instruction set.
#include "core/containers/simd/key_kernels.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

// Highway compiles what follows for the baseline instruction set, and on x86-64
// for SSE4 and AVX2 too. In its target masks, wider sets have lower bits.
#ifdef __x86_64__
#define HWY_DISABLED_TARGETS ((HWY_AVX2 - 1) | HWY_SSSE3)
#else
#define HWY_DISABLED_TARGETS ((HWY_NEON - 1) | HWY_RVV)
#define HWY_COMPILE_ONLY_STATIC
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/containers/simd/key_kernels.cc"
#include "hwy/foreach_target.h"
// These headers must follow foreach_target.h.
#include "core/containers/simd/sorting_network-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace takeaway::HWY_NAMESPACE {
namespace {

// Sort orders one 32-bit word for each task, and then copies the tasks. The
// high bits of a word are a prefix of the task's rank minus the lowest rank.
// The low kIndexBits are the task's index, which makes the sort stable.
constexpr uint32_t kMaxCount = KeyKernels::kMaxSortCount;
constexpr int kIndexBits = std::bit_width(kMaxCount - 1);

// Up to this count, SortByEnumeration is faster than the smallest network.
constexpr size_t kMaxEnumerationSortCount = 8;

template <typename Size, typename Typed, typename Visitor>
HWY_INLINE void ForEachRank(Size size, Typed key, TaskSpan tasks,
                            Visitor visit) {
  const auto count = static_cast<uint32_t>(tasks.size() / size.bytes());
  for (uint32_t i = 0; i < count; ++i) {
    visit(i, key.GetRank(tasks.data() + i * size.bytes()));
  }
}

RankRange FindRankRange(const Key& key, size_t task_size, TaskSpan tasks) {
  return DispatchOnSizeAndPriority(
      task_size, key, [=](auto size, auto typed_key) HWY_ATTR {
        using Bits = decltype(typed_key.GetRank(nullptr));
        Bits low = std::numeric_limits<Bits>::max();
        Bits high = 0;
        ForEachRank(size, typed_key, tasks, [&](uint32_t, Bits rank) HWY_ATTR {
          low = std::min(low, rank);
          high = std::max(high, rank);
        });
        return RankRange{low, high};
      });
}

void ComputeBucketIndexes(const Key& key, size_t task_size, TaskSpan tasks,
                          BucketLayout layout, uint32_t underflow_index,
                          uint32_t* indexes) {
  DispatchOnSizeAndPriority(
      task_size, key, [=](auto size, auto typed_key) HWY_ATTR {
        ForEachRank(size, typed_key, tasks,
                    [=]<typename Bits>(uint32_t i, Bits rank) HWY_ATTR {
                      const auto index =
                          static_cast<uint32_t>(layout.GetIndex(rank));
                      indexes[i] = rank < static_cast<Bits>(layout.min_rank)
                                       ? underflow_index
                                       : index;
                    });
      });
}

// The words are distinct, so the index of each is the number of lesser words.
void SortByEnumeration(const uint32_t* words, size_t count, uint32_t* sorted) {
  for (size_t i = 0; i < count; ++i) {
    size_t index = 0;
    for (size_t j = 0; j < count; ++j) index += words[j] < words[i] ? 1 : 0;
    sorted[index] = words[i];
  }
}

// Returns whether two adjacent words have the same prefix.
bool HasTies(const uint32_t* sorted, size_t count) {
  uint32_t tie_count = 0;
  for (size_t i = 1; i < count; ++i) {
    tie_count += (sorted[i - 1] ^ sorted[i]) < kMaxCount ? 1 : 0;
  }
  return tie_count != 0;
}

// Sorts by the prefix (rank - low) >> shift. Returns true if the result is
// certain to be sorted by rank.
HWY_NOINLINE bool SortByPrefix(const Key& key, size_t task_size, TaskSpan tasks,
                               Rank low, int shift, char* out) {
  alignas(network::Row) uint32_t words[kMaxCount];
  alignas(network::Row) uint32_t sorted[kMaxCount];
  DispatchOnSizeAndPriority(
      task_size, key, [=, to = &words[0]](auto size, auto typed_key) HWY_ATTR {
        ForEachRank(size, typed_key, tasks,
                    [=]<typename Bits>(uint32_t i, Bits rank) HWY_ATTR {
                      const Bits distance = rank - static_cast<Bits>(low);
                      to[i] = static_cast<uint32_t>(distance >> shift)
                                  << kIndexBits |
                              i;
                    });
      });
  const size_t count = tasks.size() / task_size;
  if (count <= kMaxEnumerationSortCount) {
    SortByEnumeration(words, count, sorted);
  } else {
    network::Sort<kMaxCount>(words, count, sorted);
  }
  DispatchOnSize(task_size, [=, order = &sorted[0],
                             from = tasks.data()](auto size) HWY_ATTR {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; ++i) {
      size.Copy(out + i * size.bytes(),
                from + order[i] % kMaxCount * size.bytes());
    }
  });
  return shift == 0 || !HasTies(sorted, count);
}

void Sort(const Key& key, size_t task_size, std::span<char> tasks, char* out) {
  const auto [low, high] = FindRankRange(key, task_size, tasks);
  if (low >= high) {
    std::memcpy(out, tasks.data(), tasks.size());
    return;
  }
  const int shift = std::max(
      0, static_cast<int>(std::bit_width(high - low)) + kIndexBits - 32);
  if (SortByPrefix(key, task_size, tasks, low, shift, out)) return;

  // Sort each run of equal prefixes again. Its range of ranks is narrower by
  // the 24 bits of a prefix, so the recursion is at most two levels deep.
  for (const char* const end = out + tasks.size(); out != end;) {
    char* const run = out;
    bool is_sorted = true;
    Rank previous = key.GetRank(run) - low;
    for (out += task_size; out != end; out += task_size) {
      const Rank next = key.GetRank(out) - low;
      if (next >> shift != previous >> shift) break;
      is_sorted = std::exchange(previous, next) <= next && is_sorted;
    }
    if (is_sorted) continue;
    const std::span<char> ties = tasks.first(static_cast<size_t>(out - run));
    std::memcpy(ties.data(), run, ties.size());
    Sort(key, task_size, ties, run);
  }
}

constexpr KeyKernels kKernels = {FindRankRange, ComputeBucketIndexes, Sort};

}  // namespace
}  // namespace takeaway::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace takeaway {

// Highway's own processor detection is in libhwy.so, whose Debian 12 build
// spends 6 ms calibrating a timer in every process that loads it.
std::span<const KeyKernels> KeyKernels::GetSupported() {
  // Each instruction set includes those that follow it.
  static constexpr KeyKernels kCompiled[] = {
#if HWY_TARGETS & HWY_AVX2
      N_AVX2::kKernels,
#endif
#if HWY_TARGETS & HWY_SSE4
      N_SSE4::kKernels,
#endif
      HWY_STATIC_DISPATCH(kKernels)};
  std::span<const KeyKernels> supported = kCompiled;
#if HWY_TARGETS & HWY_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma")) {
    return supported;
  }
  supported = supported.subspan(1);
#endif
#if HWY_TARGETS & HWY_SSE4
  if (__builtin_cpu_supports("sse4.2")) return supported;
#endif
  return supported.last(1);
}

}  // namespace takeaway
#endif
