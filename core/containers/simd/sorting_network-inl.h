// Sorts 32-bit words with vector instructions, and no branch on their values.
//
// It is a bitonic sort. The words form a matrix with one vector in each row.
// The matrix is sorted in column-major order, so all but six stages compare
// whole rows and need no shuffle. Each level merges an ascending block with a
// descending one. A descending block is stored complemented, so that every
// compare-exchange puts the lesser word first.

// Highway includes this once for each instruction set, and flips the toggle.
#if defined(TAKEAWAY_CORE_CONTAINERS_SIMD_SORTING_NETWORK_INL_H_) == \
    defined(HWY_TARGET_TOGGLE)
#ifdef TAKEAWAY_CORE_CONTAINERS_SIMD_SORTING_NETWORK_INL_H_
#undef TAKEAWAY_CORE_CONTAINERS_SIMD_SORTING_NETWORK_INL_H_
#else
#define TAKEAWAY_CORE_CONTAINERS_SIMD_SORTING_NETWORK_INL_H_
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace takeaway::HWY_NAMESPACE::network {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<uint32_t, 8>;
using Row = hn::Vec<Tag>;
inline constexpr size_t kLanes = hn::MaxLanes(Tag());

// The number of rows that fit in registers, and a network that sorts them.
inline constexpr size_t kGroupRows = 8;
inline constexpr uint8_t kGroupPairs[][2] = {
    {0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {1, 3}, {4, 6},
    {5, 7}, {1, 2}, {5, 6}, {0, 4}, {1, 5}, {2, 6}, {3, 7},
    {2, 4}, {3, 5}, {1, 2}, {3, 4}, {5, 6}};

HWY_INLINE void CompareExchange(Row& lesser, Row& greater) {
  const Row minimum = hn::Min(lesser, greater);
  greater = hn::Max(lesser, greater);
  lesser = minimum;
}

// A bitonic merge of each column: compare-exchanges the rows that are kRows / 2
// apart, then kRows / 4 apart, and so on.
template <size_t kRows>
HWY_INLINE void MergeRows(Row (&rows)[kRows]) {
#pragma GCC unroll 4
  for (size_t distance = kRows / 2; distance > 0; distance /= 2) {
#pragma GCC unroll 8
    for (size_t i = 0; i < kRows; ++i) {
      if ((i & distance) == 0) CompareExchange(rows[i], rows[i + distance]);
    }
  }
}

// Returns all ones in each lane whose index has `bit` set, and zero elsewhere.
HWY_INLINE Row GetLaneMask(uint32_t bit) {
  return hn::VecFromMask(Tag(),
                         hn::TestBit(hn::Iota(Tag(), 0), hn::Set(Tag(), bit)));
}

// As MergeRows, for the lanes of one row, starting at kDistance.
template <size_t kDistance, typename Vector>
HWY_INLINE Vector MergeWithinRow(Vector row) {
  if constexpr (kDistance == 0) {
    return row;
  } else {
    Vector other = row;
    if constexpr (kDistance == 1) other = Shuffle2301(row);
    if constexpr (kDistance == 2) other = Shuffle1032(row);
    if constexpr (kDistance == 4) other = SwapAdjacentBlocks(row);
    return MergeWithinRow<kDistance / 2>(
        hn::IfThenElse(hn::MaskFromVec(GetLaneMask(kDistance)),
                       hn::Max(row, other), hn::Min(row, other)));
  }
}

// Loads each set of kRows rows that are `step` rows apart, applies `transform`
// to it, and stores it.
template <size_t kRows, typename Transform>
HWY_INLINE void TransformRows(uint32_t* words, size_t step,
                              Transform transform) {
  const size_t stride = step * kLanes;
  for (const uint32_t* end = words + stride; words != end; words += kLanes) {
    Row rows[kRows];
#pragma GCC unroll 8
    for (size_t i = 0; i < kRows; ++i)
      rows[i] = hn::Load(Tag(), words + i * stride);
    transform(rows);
#pragma GCC unroll 8
    for (size_t i = 0; i < kRows; ++i)
      hn::Store(rows[i], Tag(), words + i * stride);
  }
}

// Replaces each row with prepare(row, is_second_half), which must make every
// column bitonic, and then sorts the columns.
template <size_t kRows, typename Prepare>
HWY_INLINE void MergeColumns(uint32_t* words, Prepare prepare) {
  constexpr size_t kRowsPerPass = std::min(kRows, kGroupRows);
  constexpr size_t kStep = kRows / kRowsPerPass;
  TransformRows<kRowsPerPass>(
      words, kStep, [&](Row(&rows)[kRowsPerPass]) HWY_ATTR {
#pragma GCC unroll 8
        for (size_t i = 0; i < kRowsPerPass; ++i)
          rows[i] = prepare(rows[i], i >= kRowsPerPass / 2);
        MergeRows(rows);
      });
  if constexpr (kStep > 1) {
    for (size_t row = 0; row < kRows; row += kStep) {
      MergeColumns<kStep>(words + row * kLanes,
                          [](Row row_vector, bool)
                              HWY_ATTR { return row_vector; });
    }
  }
}

// Sorts each column, after complementing the lanes in the mask `descending`.
template <size_t kRows>
void SortColumns(uint32_t* words, Row descending) {
  if constexpr (kRows == kGroupRows) {
    TransformRows<kGroupRows>(words, 1, [&](Row(&rows)[kGroupRows]) HWY_ATTR {
      for (Row& row : rows) row = hn::Xor(row, descending);
#pragma GCC unroll 19
      for (const auto& pair : kGroupPairs)
        CompareExchange(rows[pair[0]], rows[pair[1]]);
    });
  } else {
    SortColumns<kRows / 2>(words, descending);
    SortColumns<kRows / 2>(words + kRows / 2 * kLanes, hn::Not(descending));
    MergeColumns<kRows>(words, [](Row row, bool is_second_half) HWY_ATTR {
      return is_second_half ? hn::Not(row) : row;
    });
  }
}

// Merges adjacent sorted blocks of kColumns columns, then blocks of twice as
// many, until the whole matrix is sorted.
template <size_t kRows, size_t kColumns>
HWY_INLINE void MergeAcrossLanes(uint32_t* words) {
  if constexpr (kColumns < kLanes) {
    const Row toggled =
        hn::Xor(GetLaneMask(kColumns), GetLaneMask(2 * kColumns));
    MergeColumns<kRows>(words, [&](Row row, bool) HWY_ATTR {
      return MergeWithinRow<kColumns>(hn::Xor(row, toggled));
    });
    MergeAcrossLanes<kRows, 2 * kColumns>(words);
  }
}

// Sorts the first `count` elements of `words` into `sorted`, using `words` as
// scratch space. Both arrays are aligned for a Row and have kMaxCount elements,
// which is a power of two and at least 64.
template <size_t kMaxCount, size_t kRows = kGroupRows>
void Sort(uint32_t* __restrict words, size_t count,
          uint32_t* __restrict sorted) {
  constexpr size_t kWords = kRows * kLanes;
  if constexpr (kWords < kMaxCount) {
    if (count > kWords) {
      Sort<kMaxCount, 2 * kRows>(words, count, sorted);
      return;
    }
  }
  std::fill(words + count, words + kWords, UINT32_MAX);
  SortColumns<kRows>(words, GetLaneMask(1));
  MergeAcrossLanes<kRows, 1>(words);
  for (size_t row = 0; row < kRows; ++row) {
    for (size_t lane = 0; lane < kLanes; ++lane)
      sorted[lane * kRows + row] = words[row * kLanes + lane];
  }
}

}  // namespace takeaway::HWY_NAMESPACE::network
HWY_AFTER_NAMESPACE();

#endif  // TAKEAWAY_CORE_CONTAINERS_SIMD_SORTING_NETWORK_INL_H_
