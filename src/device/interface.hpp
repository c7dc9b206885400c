#pragma once

namespace shoal::backend {

/// The base of what is used through a pointer, and never copied.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

}  // namespace shoal::backend
