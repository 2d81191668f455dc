#include "core/platform/pages.h"

#include <sys/mman.h>

#include <cstdint>

namespace takeaway {

namespace {

// A huge page needs an aligned address, so this maps twice the size and unmaps
// the excess.
void* MapHugePage() {
  void* const pages = mmap(nullptr, 2 * kHugePageBytes, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  const size_t offset = -reinterpret_cast<uintptr_t>(pages) % kHugePageBytes;
  char* const page = static_cast<char*>(pages) + offset;
  if (offset != 0) munmap(pages, offset);
  munmap(page + kHugePageBytes, kHugePageBytes - offset);
  madvise(page, kHugePageBytes, MADV_HUGEPAGE);
  madvise(page, kHugePageBytes, MADV_POPULATE_WRITE);
  return page;
}

}  // namespace

void* MapPages(size_t bytes) {
  if (bytes == kHugePageBytes) return MapHugePage();
  // One call that maps every page costs less than a page fault for each.
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
  return pages == MAP_FAILED ? nullptr : pages;
}

void UnmapPages(void* pages, size_t bytes) {
  // Splitting a mapping fails at the kernel's limit on their number. The
  // memory can still be returned.
  if (munmap(pages, bytes) != 0) madvise(pages, bytes, MADV_DONTNEED);
}

}  // namespace takeaway
