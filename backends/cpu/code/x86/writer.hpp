#pragma once

#include <xbyak/xbyak.h>

#include <cstddef>
#include <new>
#include <vector>

namespace shoal::cpu {

/// Xbyak would make its buffer executable. The code is copied out of it instead.
struct PlainMemory : Xbyak::Allocator {
  [[nodiscard]] bool useProtect() const override { return false; }
  std::uint8_t* alloc(std::size_t bytes) override {
    std::uint8_t* const memory = Allocator::alloc(bytes);
    return memory != nullptr ? memory : throw std::bad_alloc();
  }
};

/// What every generator of x86-64 code writes with. The code must run at any address.
class CodeWriter : PlainMemory, public Xbyak::CodeGenerator {
 public:
  explicit CodeWriter(std::size_t expected_bytes)
      : CodeGenerator(expected_bytes, Xbyak::AutoGrow, static_cast<PlainMemory*>(this)) {}

  /// Xbyak's own `align` goes by the address of its buffer.
  void pad_to(std::size_t multiple) {
    while (getSize() % multiple != 0) {
      int3();
    }
  }

  std::vector<std::byte> finished_code() {
    ready();
    const auto* const bytes = reinterpret_cast<const std::byte*>(getCode());
    return {bytes, bytes + getSize()};
  }
};

}  // namespace shoal::cpu
