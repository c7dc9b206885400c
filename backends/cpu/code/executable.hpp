#pragma once

#include "cpu/simd/kernel_set.hpp"

#include <cstddef>
#include <span>

namespace shoal::cpu {

/// Whether machine code can be generated for an instruction set.
bool has_generator(Isa isa);

/// Owns pages of machine code. They are written first, and only then made executable.
class Executable {
 public:
  /// It is empty if the system has no pages for the code, or refuses to execute it.
  explicit Executable(std::span<const std::byte> code);
  Executable(const Executable&) = delete;
  Executable& operator=(const Executable&) = delete;
  ~Executable();

  /// Null if it is empty.
  [[nodiscard]] void* start() const { return pages_; }
  [[nodiscard]] Index bytes() const { return static_cast<Index>(bytes_); }
  [[nodiscard]] bool was_refused() const { return refused_; }

 private:
  void* pages_ = nullptr;
  std::size_t bytes_ = 0;
  bool refused_ = false;
};

}  // namespace shoal::cpu
