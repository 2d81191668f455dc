// Included in every source of the scratch copy that `mutate` builds, where each
// mutation is a branch on IsMutationActive.
#ifndef TAKEAWAY_TESTS_MODEL_MUTANT_H_
#define TAKEAWAY_TESTS_MODEL_MUTANT_H_

#include <cstdlib>
#include <string>

// Mutations count from 1.
inline bool IsMutationActive(int number) {
  static const int kChosen = std::stoi(std::getenv("TAKEAWAY_MUTANT"));
  return number == kChosen;
}

#endif  // TAKEAWAY_TESTS_MODEL_MUTANT_H_
