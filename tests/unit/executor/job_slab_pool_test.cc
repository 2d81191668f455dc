#include "core/executor/job_slab_pool.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/platform/pages.h"
#include "tests/unit/support/job_factory.h"

namespace takeaway {
namespace {

// Takes a supply that is a whole slab, and allocates every slot.
SlotSupply AllocateSlab(JobSlabPool& pool) {
  const SlotSupply supply = pool.TakeSlots();
  for (SlotSupply rest = supply; rest.count != 0;) JobSlab::AllocateSlot(rest);
  return supply;
}

void FreeSlab(const SlotSupply& supply) {
  for (uint16_t index = 1; index <= supply.count; ++index)
    supply.slab->FreeSlot(index);
}

TEST(JobSlabPool, ReusesExactlyTheFreedSlotsOfAPartialSlab) {
  JobFactory factory;
  auto* const pool =
      new JobSlabPool(factory.executor(), /*may_use_huge_pages=*/false);
  const SlotSupply whole = AllocateSlab(*pool);
  std::vector<uint16_t> freed_indices;
  for (uint16_t index = 1; index <= whole.count; index += 2) {
    whole.slab->FreeSlot(freed_indices.emplace_back(index));
  }
  SlotSupply partial = pool->TakeSlots();
  ASSERT_EQ(partial.slab, whole.slab);
  std::vector<uint16_t> reused_indices;
  while (partial.count != 0) {
    const uint16_t index = reused_indices.emplace_back(partial.next_index);
    EXPECT_EQ(&JobSlab::FromSlot(JobSlab::AllocateSlot(partial), index),
              whole.slab);
  }
  std::ranges::sort(reused_indices);
  EXPECT_EQ(reused_indices, freed_indices);
  FreeSlab(whole);
  pool->Close();
}

TEST(JobSlabPool, UnmapsMostEmptySlabsAtOnceAndTheRestWhenClosed) {
  JobFactory factory;
  auto* const pool =
      new JobSlabPool(factory.executor(), /*may_use_huge_pages=*/false);
  std::vector<SlotSupply> slabs(50);
  for (SlotSupply& slab : slabs) slab = AllocateSlab(*pool);
  for (const SlotSupply& slab : slabs) FreeSlab(slab);
  const auto count_mapped = [&] {
    return std::ranges::count_if(slabs, IsMapped, &SlotSupply::slab);
  };
  EXPECT_GE(count_mapped(), 1);
  EXPECT_LE(count_mapped(), 5);
  pool->Close();
  EXPECT_EQ(count_mapped(), 0);
}

TEST(JobSlabPool, GrowsByHugePagesOnlyOnceItIsThatLarge) {
  JobFactory factory;
  auto* const pool =
      new JobSlabPool(factory.executor(), /*may_use_huge_pages=*/true);
  const auto get_bytes = [](const SlotSupply& supply) {
    return (supply.count + size_t{1}) * JobSlab::kSlotBytes;
  };
  std::vector<SlotSupply> slabs;
  for (size_t total_bytes = 0; total_bytes < kHugePageBytes;) {
    const size_t bytes = get_bytes(slabs.emplace_back(AllocateSlab(*pool)));
    EXPECT_LT(bytes, kHugePageBytes);
    total_bytes += bytes;
  }
  EXPECT_EQ(get_bytes(slabs.emplace_back(AllocateSlab(*pool))), kHugePageBytes);
  for (const SlotSupply& slab : slabs) FreeSlab(slab);
  EXPECT_FALSE(IsMapped(slabs.back().slab));
  pool->Close();
}

TEST(JobSlabPool, ASlabThatIsInUseOutlivesTheClose) {
  JobFactory factory;
  auto* const pool =
      new JobSlabPool(factory.executor(), /*may_use_huge_pages=*/false);
  const SlotSupply whole = AllocateSlab(*pool);
  pool->Close();
  EXPECT_TRUE(IsMapped(whole.slab));
  FreeSlab(whole);
  EXPECT_FALSE(IsMapped(whole.slab));
}

}  // namespace
}  // namespace takeaway
