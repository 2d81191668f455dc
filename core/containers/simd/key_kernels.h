// The vectorised loops of LadderQueue, compiled for several instruction sets.
#ifndef TAKEAWAY_CORE_CONTAINERS_SIMD_KEY_KERNELS_H_
#define TAKEAWAY_CORE_CONTAINERS_SIMD_KEY_KERNELS_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/containers/priority.h"
#include "core/containers/task_size.h"

namespace takeaway {

// Maps ranks to buckets of equal width, followed by one overflow bucket for all
// higher ranks.
struct BucketLayout {
  // `Bits` is at least as wide as the key.
  template <typename Bits>
  [[gnu::always_inline]] Bits GetIndex(Bits rank) const {
    return std::min<Bits>((rank - static_cast<Bits>(base_rank)) >> width_log2,
                          overflow_index);
  }

  Rank min_rank;            // Lower ranks belong to no bucket.
  Rank base_rank;           // The lowest rank of bucket 0.
  uint32_t width_log2;      // A bucket covers 1 << width_log2 ranks.
  uint32_t overflow_index;  // This is also the number of other buckets.
};

// The function table for one instruction set.
struct KeyKernels {
  static constexpr size_t kMaxSortCount = 256;

  // Returns the tables that this processor can run, the fastest first.
  static std::span<const KeyKernels> GetSupported();

  RankRange (*find_rank_range)(const Key& key, size_t task_size,
                               TaskSpan tasks);
  // Writes the bucket index of each task to `indexes`, or `underflow_index` if
  // its rank is below `layout.min_rank`.
  void (*compute_bucket_indexes)(const Key& key, size_t task_size,
                                 TaskSpan tasks, BucketLayout layout,
                                 uint32_t underflow_index, uint32_t* indexes);
  // Stably sorts up to kMaxSortCount tasks into `out`. It uses `tasks` as
  // scratch space.
  void (*sort)(const Key& key, size_t task_size, std::span<char> tasks,
               char* out);
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_CONTAINERS_SIMD_KEY_KERNELS_H_
