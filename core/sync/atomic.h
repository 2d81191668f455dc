// Atomics, fences and futex waits. The model checker names a replacement for
// native_atomic.h in TAKEAWAY_ATOMIC_HEADER.
#ifndef TAKEAWAY_CORE_SYNC_ATOMIC_H_
#define TAKEAWAY_CORE_SYNC_ATOMIC_H_

#ifdef TAKEAWAY_ATOMIC_HEADER
#include TAKEAWAY_ATOMIC_HEADER
#else
#include "core/sync/native_atomic.h"
#endif

#endif  // TAKEAWAY_CORE_SYNC_ATOMIC_H_
