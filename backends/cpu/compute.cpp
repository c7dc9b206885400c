#include "cpu/compute.hpp"

#include "cpu/isa.hpp"
#include "cpu/linalg/lapack.hpp"
#include "cpu/multiply/bin_runner.hpp"
#include "cpu/schedule.hpp"
#include "cpu/thread_scratch.hpp"
#include "cpu/vector/level1.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"

#include <algorithm>
#include <cstring>

namespace shoal::cpu {
namespace {

template <class T>
void run_share(Driver<T> driver, const ops::Level3& op, const Schedule::Share& share) {
  BinRunner<T> runner(driver, op, share.bin.shape);
  if (share.parts == 1) {
    runner.run(share.bin.first + share.begin, share.bin.first + share.end);
    return;
  }
  for (Index unit = share.begin; unit < share.end; ++unit) {
    runner.run(share.bin.first + unit / share.parts, Part{unit % share.parts, share.parts});
  }
}

// One product that is over before its cost could be estimated.
bool is_tiny(const ops::Level3& op) {
  const ops::Shape& shape = op.only_bin.shape;
  return op.many_bins.empty() && op.only_bin.count == 1 &&
         std::max({shape.m, shape.n, shape.inputs.k}) <= 16;
}

template <class T>
void run(const ops::Level3& op, const KernelSet<T>& kernels, backend::Workers& workers) {
  const platform::StandardFloatMode float_mode;
  const int threads = workers.threads();
  if (is_tiny(op)) {
    const ThreadScratch scratch;
    run_share<T>({kernels, *scratch}, op, {op.only_bin, 1, 0, 1});
    return;
  }
  const Schedule schedule(op, threads);
  const bool from_memory = Lookahead::pays(schedule.bytes());
  workers.parallel(schedule.tasks(), schedule.duration(), [&](Index task) {
    const ThreadScratch scratch;
    schedule.for_each_share(task, [&](const Schedule::Share& share) {
      run_share<T>({kernels, *scratch, from_memory}, op, share);
    });
  });
}

// Calls `piece(first, count)` on ranges of `count` elements that are each worth a thread.
template <class Piece>
void in_pieces(backend::Workers& workers, Index count, Index size, const Piece& piece) {
  constexpr Index least_bytes = Index{256} << 10;
  const Index step = std::max(ceil_div(least_bytes, size), ceil_div(count, workers.threads()));
  workers.parallel(ceil_div(count, step), backend::Duration::unknown,
                   [&](Index i) { piece(i * step, std::min(step, count - i * step)); });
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

void run(const ops::Custom& custom, backend::Workers& workers) {
  const platform::StandardFloatMode float_mode;
  custom.run(&workers, nullptr);
}

}  // namespace

std::string kernel_name(const ops::Operation& operation, Isa isa) {
  if (std::holds_alternative<ops::Level1>(operation.what)) {
    return formatted("{} lines", name_of(isa));
  }
  if (const auto* lapack = std::get_if<ops::Lapack>(&operation.what)) {
    return kernel_name(*lapack, isa);
  }
  const auto* op = std::get_if<ops::Level3>(&operation.what);
  if (op == nullptr) {
    return std::holds_alternative<ops::Copy>(operation.what) ? "memcpy" : "pattern stores";
  }
  const auto bins = op->bins();
  const bool blocked = std::ranges::any_of(
      bins, [](const ops::Bin& bin) { return !is_small(bin.shape, bin.shape.inputs); });
  return formatted("{} {} tiles{}", name_of(isa),
                   math::is_triangular(bins.front().shape.a_structure) ? "triangular" : "multiply",
                   blocked ? ", cache-blocked" : "");
}

void compute(const ops::Operation& operation, Isa isa, backend::Workers& workers) {
  std::visit(ops::Overloaded{[&](const ops::Level3& op) {
                               math::visit_element(op.c_type, [&]<class T>(T) {
                                 run(op, *kernel_set<T>(isa), workers);
                               });
                             },
                             [&](const ops::Level1& op) { compute(op, isa, workers); },
                             [&](const ops::Lapack& op) { compute(op, isa, workers); },
                             [&](const auto& other) { run(other, workers); }},
             operation.what);
}

}  // namespace shoal::cpu
