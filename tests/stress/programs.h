// Any string of bytes read as a program over the C API, and checked call by
// call against a simple model.
#ifndef TESTS_STRESS_PROGRAMS_H_
#define TESTS_STRESS_PROGRAMS_H_

#include <cstdint>
#include <span>

namespace takeaway::test {

class Choices {
 public:
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }

  // A number below `bound`, which is at most 256; 0 once the bytes run out.
  uint32_t NextBelow(uint32_t bound) {
    if (empty()) return 0;
    const uint32_t byte = bytes_.front();
    bytes_ = bytes_.subspan(1);
    return byte % bound;
  }

  bool NextOneIn(uint32_t bound) { return NextBelow(bound) == bound - 1; }

 private:
  std::span<const uint8_t> bytes_;
};

void RunQueueProgram(Choices& choices);
void RunExecutorProgram(Choices& choices);
void RunWaitProgram(Choices& choices);

inline void RunProgram(std::span<const uint8_t> bytes) {
  Choices choices(bytes);
  switch (choices.NextBelow(8)) {
    case 6:
      return RunWaitProgram(choices);
    case 7:
      return RunExecutorProgram(choices);
    default:
      return RunQueueProgram(choices);
  }
}

}  // namespace takeaway::test

#endif  // TESTS_STRESS_PROGRAMS_H_
