#include "tests/stress/fault.h"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace takeaway::test {
namespace {

// Relaxed throughout, so as to give ThreadSanitizer no ordering.
constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr int kNone = -1;
std::atomic<int> failing_resource = kNone;
std::atomic<int64_t> remaining_successes;
std::atomic<bool> is_persistent;
std::atomic<int64_t> allocations;
std::atomic<int64_t> mapped_pages;

bool ShouldFail(Resource resource, int error) {
  if (failing_resource.load(kRelaxed) != static_cast<int>(resource))
    return false;
  const int64_t left = remaining_successes.fetch_sub(1, kRelaxed);
  const bool should_fail =
      left == 0 || (left < 0 && is_persistent.load(kRelaxed));
  if (should_fail) errno = error;
  return should_fail;
}

bool ShouldFailAllocation() { return ShouldFail(Resource::kMemory, ENOMEM); }
bool ShouldFailDescriptor() {
  return ShouldFail(Resource::kDescriptor, EMFILE);
}

int64_t CountPages(size_t bytes) {
  return (bytes + getpagesize() - 1) / getpagesize();
}

}  // namespace

void ArmFault(Resource resource, int64_t success_count, bool persistent) {
  remaining_successes.store(success_count, kRelaxed);
  is_persistent.store(persistent, kRelaxed);
  failing_resource.store(static_cast<int>(resource), kRelaxed);
}

void DisarmFault() { failing_resource.store(kNone, kRelaxed); }

bool HasFaultFired() { return remaining_successes.load(kRelaxed) < 0; }

ResourceUsage GetResourceUsage() {
  return {allocations.load(kRelaxed), mapped_pages.load(kRelaxed)};
}

extern "C" {

decltype(malloc) __real_malloc;
decltype(calloc) __real_calloc;
decltype(realloc) __real_realloc;
decltype(mmap) __real_mmap;
decltype(munmap) __real_munmap;
decltype(pthread_create) __real_pthread_create;
decltype(fopen) __real_fopen;
int __real_eventfd(unsigned count, int flags);

void* __wrap_malloc(size_t size) {
  return ShouldFailAllocation() ? nullptr : __real_malloc(size);
}

void* __wrap_calloc(size_t count, size_t size) {
  return ShouldFailAllocation() ? nullptr : __real_calloc(count, size);
}

void* __wrap_realloc(void* block, size_t size) {
  return ShouldFailAllocation() ? nullptr : __real_realloc(block, size);
}

void* __wrap_mmap(void* hint, size_t size, int protection, int flags, int file,
                  off_t offset) {
  if (ShouldFailAllocation()) return MAP_FAILED;
  void* pages = __real_mmap(hint, size, protection, flags, file, offset);
  if (pages != MAP_FAILED) mapped_pages.fetch_add(CountPages(size), kRelaxed);
  return pages;
}

int __wrap_munmap(void* pages, size_t size) {
  const int result = __real_munmap(pages, size);
  if (result == 0) mapped_pages.fetch_sub(CountPages(size), kRelaxed);
  return result;
}

int __wrap_pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                          void* (*body)(void*), void* argument) {
  return ShouldFail(Resource::kThread, EAGAIN)
             ? EAGAIN
             : __real_pthread_create(thread, attributes, body, argument);
}

FILE* __wrap_fopen(const char* path, const char* mode) {
  return ShouldFailDescriptor() ? nullptr : __real_fopen(path, mode);
}

int __wrap_eventfd(unsigned count, int flags) {
  return ShouldFailDescriptor() ? -1 : __real_eventfd(count, flags);
}

}  // extern "C"

namespace {

using Alignment = std::align_val_t;
constexpr Alignment kDefaultAlignment{alignof(std::max_align_t)};

void* TryAllocate(size_t size, Alignment alignment) {
  void* block = nullptr;
  if (ShouldFailAllocation() ||
      posix_memalign(
          &block, static_cast<size_t>(std::max(alignment, kDefaultAlignment)),
          size) != 0) {
    return nullptr;
  }
  allocations.fetch_add(1, kRelaxed);
  return block;
}

void* Allocate(size_t size, Alignment alignment) {
  void* block = TryAllocate(size, alignment);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void Release(void* block) {
  if (block != nullptr) allocations.fetch_sub(1, kRelaxed);
  std::free(block);
}

}  // namespace
}  // namespace takeaway::test

// Every form, since the sanitizers' own do not forward to the basic ones.
#define REPLACE_OPERATORS(new_form, delete_form)                             \
  void* operator new_form(size_t size) {                                     \
    return test::Allocate(size, test::kDefaultAlignment);                    \
  }                                                                          \
  void* operator new_form(size_t size, test::Alignment alignment) {          \
    return test::Allocate(size, alignment);                                  \
  }                                                                          \
  void* operator new_form(size_t size, const std::nothrow_t&) noexcept {     \
    return test::TryAllocate(size, test::kDefaultAlignment);                 \
  }                                                                          \
  void* operator new_form(size_t size, test::Alignment alignment,            \
                          const std::nothrow_t&) noexcept {                  \
    return test::TryAllocate(size, alignment);                               \
  }                                                                          \
  void operator delete_form(void* block) noexcept { test::Release(block); }  \
  void operator delete_form(void* block, size_t) noexcept {                  \
    test::Release(block);                                                    \
  }                                                                          \
  void operator delete_form(void* block, test::Alignment) noexcept {         \
    test::Release(block);                                                    \
  }                                                                          \
  void operator delete_form(void* block, size_t, test::Alignment) noexcept { \
    test::Release(block);                                                    \
  }                                                                          \
  void operator delete_form(void* block, const std::nothrow_t&) noexcept {   \
    test::Release(block);                                                    \
  }                                                                          \
  void operator delete_form(void* block, test::Alignment,                    \
                            const std::nothrow_t&) noexcept {                \
    test::Release(block);                                                    \
  }

namespace test = takeaway::test;
REPLACE_OPERATORS(new, delete)
REPLACE_OPERATORS(new[], delete[])
