#pragma once

#include <algorithm>
#include <memory>
#include <vector>

namespace shoal::ops {

/// A list that most operations lack, in the space of one pointer. A queued operation passes from
/// one core to another, and each of its cache lines adds to the cost of a small call.
template <class T>
class RareList {
 public:
  RareList() = default;
  RareList(std::vector<T> list)
      : list_(list.empty() ? nullptr : std::make_unique<std::vector<T>>(std::move(list))) {}
  RareList(const RareList& other)
      : list_(other.list_ ? std::make_unique<std::vector<T>>(*other.list_) : nullptr) {}
  RareList(RareList&&) noexcept = default;
  RareList& operator=(RareList other) noexcept {
    list_.swap(other.list_);
    return *this;
  }
  ~RareList() = default;

  [[nodiscard]] bool empty() const { return !list_; }
  [[nodiscard]] std::size_t size() const { return list_ ? list_->size() : 0; }
  [[nodiscard]] const T* begin() const { return list_ ? list_->data() : nullptr; }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  const T& operator[](std::size_t i) const { return (*list_)[i]; }

  friend bool operator==(const RareList& x, const RareList& y) { return std::ranges::equal(x, y); }

 private:
  std::unique_ptr<const std::vector<T>> list_;
};

}  // namespace shoal::ops
