#include "routines/fenced_memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace shoal::testkit {
namespace {

Index round_up(Index value, Index unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

FencedMemory::FencedMemory(const Bytes& image, Index run_bytes, Edge edge, Index min_pitch)
    : page_(sysconf(_SC_PAGESIZE)),
      run_bytes_(run_bytes),
      runs_(image.empty() ? 0 : std::ssize(image) / run_bytes),
      open_bytes_(round_up(run_bytes, page_)),
      padding_(edge == Edge::last_byte ? open_bytes_ - run_bytes : 0),
      pitch_(round_up(min_pitch, page_) + open_bytes_ + page_) {
  void* mapping =
      mmap(nullptr, mapped_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::system_error{errno, std::generic_category(), "mmap"};
  }
  mapping_ = static_cast<std::byte*>(mapping);
  protect(PROT_READ | PROT_WRITE);
  for (Index run = 0; run < runs_; ++run) {
    std::copy_n(&image[run * run_bytes_], run_bytes_, data() + run * pitch_);
  }
}

FencedMemory::~FencedMemory() { munmap(mapping_, mapped_bytes()); }

void FencedMemory::protect(int protection) const {
  for (Index run = 0; run < runs_; ++run) {
    if (mprotect(mapping_ + page_ + run * pitch_, open_bytes_, protection) != 0) {
      throw std::system_error{errno, std::generic_category(), "mprotect"};
    }
  }
}

Bytes FencedMemory::image() const {
  Bytes joined(runs_ * run_bytes_);
  for (Index run = 0; run < runs_; ++run) {
    std::copy_n(data() + run * pitch_, run_bytes_, &joined[run * run_bytes_]);
  }
  return joined;
}

}  // namespace shoal::testkit
