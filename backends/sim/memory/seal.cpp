#include "sim/memory/seal.hpp"

#include "support/host/platform.hpp"

#include <array>
#include <cstring>
#include <mutex>
#include <utility>

namespace shoal::sim {
namespace {

constexpr Index block_bytes = 4096;

// Words of 0xfffd are a NaN in every floating-point format, and negative as integers. All ones
// would be too, but an array of -1 that had taken the memory's place would then pass for poison.
constexpr auto poison_block = [] {
  std::array<unsigned char, block_bytes + 1> block{};
  for (std::size_t i = 0; i < block.size(); ++i) {
    block[i] = i % 2 == 0 ? 0xfd : 0xff;
  }
  return block;
}();

// Visits the bytes block by block, with the poison that belongs there.
template <class Visit>
void for_each_block(const Ranges& ranges, const Visit& visit) {
  for (const Range range : ranges) {
    for (Address begin = range.begin; begin < range.end; begin += block_bytes) {
      visit(Range{begin, std::min(range.end, begin + block_bytes)}, &poison_block[begin % 2]);
    }
  }
}

bool is_all_zero(Range range) {
  const auto* bytes = static_cast<const char*>(to_pointer(range.begin));
  return bytes[0] == 0 && std::memcmp(bytes, bytes + 1, range.size() - 1) == 0;
}

}  // namespace

Seal::Seal(Ranges steady, Ranges poisoned, bool pageable)
    : steady_(std::move(steady)), poisoned_(std::move(poisoned)), pageable_(pageable) {}

Range Seal::unmapped() const noexcept {
  const auto mapped = [](Range range) {
    return platform::is_mapped(to_pointer(range.begin), range.size());
  };
  const Range all = hull(hull_of(steady_.ranges()), hull_of(poisoned_));
  const bool whole =
      !pageable_ || mapped(all) ||
      (std::ranges::all_of(steady_.ranges(), mapped) && std::ranges::all_of(poisoned_, mapped));
  return whole ? Range{} : all;
}

void Seal::put_on() {
  if (state_ != State::fresh) {
    return;
  }
  if (changed_ = unmapped(); !changed_.empty()) {
    state_ = State::lifted;
    return;
  }
  // Most results go into fresh arrays, and a copy of those would double their memory for nothing.
  if (!std::ranges::all_of(poisoned_, is_all_zero)) {
    for (const Range range : poisoned_) {
      const auto* bytes = static_cast<const char*>(to_pointer(range.begin));
      contents_.insert(contents_.end(), bytes, bytes + range.size());
    }
  }
  steady_.take();
  for_each_block(poisoned_, [](Range block, const void* poison) {
    std::memcpy(to_pointer(block.begin), poison, block.size());
  });
  state_ = State::on;
}

void Seal::lift() noexcept {
  if (std::exchange(state_, State::lifted) != State::on) {
    return;
  }
  const std::vector<char> contents = std::move(contents_);
  if (changed_ = unmapped(); !changed_.empty()) {
    return;
  }
  changed_ = steady_.changed();
  for_each_block(poisoned_, [&](Range block, const void* poison) {
    if (std::memcmp(to_pointer(block.begin), poison, block.size()) != 0) {
      changed_ = hull(changed_, block);
    }
  });
  if (!changed_.empty()) {
    return;
  }
  for (Index done = 0; const Range range : poisoned_) {
    contents.empty() ? std::memset(to_pointer(range.begin), 0, range.size())
                     : std::memcpy(to_pointer(range.begin), &contents[done], range.size());
    done += range.size();
  }
}

// A forked child has none of its parent's work, and may have freed the memory of that.
std::vector<Seal*>& SealsBehindKernels::list_of(bool pageable) {
  if (std::exchange(generation_, process_generation()) != process_generation()) {
    on_pageable_.clear();
    on_buffers_.clear();
  }
  return pageable ? on_pageable_ : on_buffers_;
}

void SealsBehindKernels::put_on(Seal& seal) {
  const std::lock_guard lock(mutex_);
  if (running_ == 0 && seal.state_ == Seal::State::fresh) {
    std::vector<Seal*>& list = list_of(seal.pageable_);
    seal.place_ = list.size();
    list.push_back(&seal);
    seal.put_on();
  }
}

void SealsBehindKernels::take_back(Seal& seal) noexcept {
  const std::lock_guard lock(mutex_);
  if (std::vector<Seal*>& list = list_of(seal.pageable_);
      seal.place_ < list.size() && list[seal.place_] == &seal) {
    list[seal.place_] = list.back();
    list[seal.place_]->place_ = seal.place_;
    list.pop_back();
  }
}

void SealsBehindKernels::kernel_starts(bool declares) noexcept {
  const std::lock_guard lock(mutex_);
  ++running_;
  for (const bool pageable : {true, false}) {
    if (std::vector<Seal*>& list = list_of(pageable); pageable || !declares) {
      std::ranges::for_each(list, &Seal::lift);
      list.clear();
    }
  }
}

void SealsBehindKernels::kernel_ends() noexcept {
  const std::lock_guard lock(mutex_);
  --running_;
}

}  // namespace shoal::sim
