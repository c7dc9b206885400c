#include "cpu/code/executable.hpp"

#include "support/arithmetic.hpp"
#include "support/host/platform.hpp"

#include <cstring>

namespace shoal::cpu {

Executable::Executable(std::span<const std::byte> code) {
  const auto bytes = static_cast<std::size_t>(
      round_up(std::ssize(code), static_cast<Index>(platform::page_size())));
  void* const pages = platform::reserve_pages(bytes, platform::Protection::read_write);
  if (pages == nullptr) {
    return;
  }
  std::memcpy(pages, code.data(), code.size());
  if (!platform::protect_pages(pages, bytes, platform::Protection::read_execute)) {
    platform::unmap_pages(pages, bytes);
    refused_ = true;
    return;
  }
  pages_ = pages;
  bytes_ = bytes;
}

Executable::~Executable() {
  if (pages_ != nullptr) {
    platform::unmap_pages(pages_, bytes_);
  }
}

}  // namespace shoal::cpu
