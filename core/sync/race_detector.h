// Tells a host program's ThreadSanitizer about the library's synchronisation,
// which it cannot see in an uninstrumented build.
#ifndef TAKEAWAY_CORE_SYNC_RACE_DETECTOR_H_
#define TAKEAWAY_CORE_SYNC_RACE_DETECTOR_H_

#ifdef __SANITIZE_THREAD__
#define TAKEAWAY_THREAD_SANITIZER
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TAKEAWAY_THREAD_SANITIZER
#endif
#endif

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __tsan_acquire(void* address);
[[gnu::weak, gnu::visibility("default")]] void __tsan_release(void* address);
// Never called. Go's race detector lacks it, and has the two above with other
// parameters.
[[gnu::weak, gnu::visibility("default")]] void __tsan_mutex_create(
    void* address, unsigned flags);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace takeaway {

inline bool HasHostRaceDetector() {
#ifdef TAKEAWAY_THREAD_SANITIZER
  return false;  // It sees the real orderings; annotations would hide faults.
#else
  return __builtin_expect(__tsan_mutex_create != nullptr, 0) != 0;
#endif
}

inline void AnnotateAcquire(const void* address) {
  if (HasHostRaceDetector()) __tsan_acquire(const_cast<void*>(address));
}

inline void AnnotateRelease(const void* address) {
  if (HasHostRaceDetector()) __tsan_release(const_cast<void*>(address));
}

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_SYNC_RACE_DETECTOR_H_
