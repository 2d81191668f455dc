// A doubly linked list whose links live in its elements, so it never allocates.
#ifndef TAKEAWAY_CORE_BASE_INTRUSIVE_LIST_H_
#define TAKEAWAY_CORE_BASE_INTRUSIVE_LIST_H_

#include <cstddef>

namespace takeaway {

// A base of T. `Tag` distinguishes the links when T can be in several lists.
template <typename T, typename Tag = T>
struct ListLinks {
  T* next = nullptr;
  T* previous = nullptr;
};

template <typename T, typename Tag = T>
class IntrusiveList {
 public:
  bool empty() const { return front_ == nullptr; }
  size_t size() const { return size_; }
  T* front() const { return front_; }
  T* back() const { return back_; }

  void PushBack(T* element) {
    GetLinks(element) = {nullptr, back_};
    (back_ != nullptr ? GetLinks(back_).next : front_) = element;
    back_ = element;
    ++size_;
  }

  void Remove(T* element) {
    const auto [next, previous] = GetLinks(element);
    (previous != nullptr ? GetLinks(previous).next : front_) = next;
    (next != nullptr ? GetLinks(next).previous : back_) = previous;
    --size_;
  }

  // Null if the list is empty.
  T* PopFront() {
    T* element = front_;
    if (element != nullptr) Remove(element);
    return element;
  }

 private:
  static ListLinks<T, Tag>& GetLinks(T* element) { return *element; }

  T* front_ = nullptr;
  T* back_ = nullptr;
  size_t size_ = 0;
};

}  // namespace takeaway

#endif  // TAKEAWAY_CORE_BASE_INTRUSIVE_LIST_H_
