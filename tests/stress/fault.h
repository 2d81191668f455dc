// Makes the library's requests for a resource fail. The program that uses this
// replaces operator new, and is linked with --wrap for the calls in fault.cc.
#ifndef TESTS_STRESS_FAULT_H_
#define TESTS_STRESS_FAULT_H_

#include <cstdint>

namespace takeaway::test {

enum class Resource : uint8_t { kMemory, kThread, kDescriptor };

// Lets `success_count` requests from any thread succeed, and fails the next; if
// `persistent`, every later one fails too.
void ArmFault(Resource resource, int64_t success_count, bool persistent);
void DisarmFault();
// Since ArmFault.
bool HasFaultFired();

// What the process holds from operator new and from mmap.
struct ResourceUsage {
  int64_t allocations;
  int64_t mapped_pages;
};
ResourceUsage GetResourceUsage();

}  // namespace takeaway::test

#endif  // TESTS_STRESS_FAULT_H_
