// The jobs of copies and fills of bytes, and of the user's host kernels.

#include "cpu/job.hpp"

#include <algorithm>
#include <cstring>

namespace shoal::cpu {
namespace {

// Calls `piece(first, count)` on ranges of `count` elements that are each worth a thread.
template <class Piece>
void in_pieces(backend::Workers& workers, Index count, Index size, const Piece& piece) {
  Schedule schedule;
  schedule.add(1, 1.5 * static_cast<double>(count * size), Schedule::Sharing::in_parts);
  schedule.run(workers, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
    const Index step = ceil_div(count, share.parts);
    if (const Index first = share.begin * step; first < count) {
      piece(first, std::min(share.end * step, count) - first);
    }
  });
}

void run(const ops::Copy& copy, backend::Workers& workers) {
  in_pieces(workers, copy.bytes, 1, [&](Index first, Index bytes) {
    std::memcpy(displaced(copy.to, first), displaced(copy.from, first), bytes);
  });
}

void run(const ops::Fill& fill, backend::Workers& workers) {
  const Index size = std::ssize(fill.pattern);
  in_pieces(workers, fill.count, size, [&](Index first, Index count) {
    auto* const to = static_cast<char*>(displaced(fill.to, first * size));
    const Index bytes = count * size;
    if (fill.pattern.find_first_not_of(fill.pattern[0]) == std::string::npos) {
      std::memset(to, fill.pattern[0], bytes);
      return;
    }
    // What is written so far is the source for the rest, up to a length that stays in L1.
    std::ranges::copy(fill.pattern, to);
    const Index longest = round_up(Index{8} << 10, size);
    for (Index done = size, step = 0; done < bytes; done += step) {
      step = std::min({done, longest, bytes - done});
      std::memcpy(to + done, to, step);
    }
  });
}

void run(const ops::Custom& custom, backend::Workers& workers) { custom.run(&workers, nullptr); }

template <class Op>
class PlainJob final : public Job {
 public:
  PlainJob(const Op& op, const char* name) : op_(op), name_(name) {}

  void run(backend::Workers& workers) const override { cpu::run(op_, workers); }
  [[nodiscard]] std::string kernel_name() const override { return name_; }

 private:
  const Op& op_;
  const char* name_;
};

}  // namespace

void prepare(const ops::Copy& op, Isa /*isa*/, Prepared& prepared) {
  prepared.make<PlainJob<ops::Copy>>(op, "memcpy");
}

void prepare(const ops::Fill& op, Isa /*isa*/, Prepared& prepared) {
  prepared.make<PlainJob<ops::Fill>>(op, "pattern stores");
}

void prepare(const ops::Custom& op, Isa /*isa*/, Prepared& prepared) {
  prepared.make<PlainJob<ops::Custom>>(op, "the user's host body");
}

}  // namespace shoal::cpu
