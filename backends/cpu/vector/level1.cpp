#include "cpu/vector/level1.hpp"

#include "cpu/vector/blocks.hpp"
#include "support/host/platform.hpp"
#include "support/math/complex_range.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace shoal::cpu {
namespace {

using ops::Level1;
using Action = Level1::Action;

/// Blocks [begin, end) of a bin, counted over all its items.
struct BlockRange {
  const Level1::Bin& bin;
  Blocks blocks;
  Index begin;
  Index end;
  Index split_before;  ///< How many blocks the earlier bins have in items of several.

  template <class Visit>
  void for_each(const Visit& visit) const {
    Index item = bin.first + begin / blocks.count();
    for (Index unit = begin, index = begin % blocks.count(); unit < end; ++unit) {
      visit(item, blocks.at(item, index), unit);
      if (++index == blocks.count()) {
        index = 0;
        ++item;
      }
    }
  }
};

class BlockSchedule {
 public:
  explicit BlockSchedule(const Level1& op) : op_(op) {
    for (const Level1::Bin& bin : op.bins()) {
      const Blocks blocks(op, bin.shape);
      cost_ += bin.count * blocks.count() * blocks.cost();
      split_blocks_ += blocks.count() > 1 ? bin.count * blocks.count() : 0;
    }
  }

  /// How many blocks belong to items of several.
  [[nodiscard]] Index split_blocks() const { return split_blocks_; }

  void run(backend::Workers& workers, detail::FunctionRef<const BlockRange&> visit) const {
    constexpr Index least_task =
        16'000;  // elements: a few times what it takes to bring in a thread
    const Index threads = workers.threads();
    const Index tasks = std::clamp<Index>(cost_ / least_task, 1, threads > 1 ? 4 * threads : 1);
    const Index share = ceil_div(cost_, tasks);
    const auto task = [&](Index i) { for_each_range(i * share, (i + 1) * share, visit); };
    const bool brief = cost_ < 30 * least_task * threads;
    tasks == 1 ? task(0)
               : workers.parallel(
                     tasks, brief ? backend::Duration::brief : backend::Duration::unknown, task);
  }

  /// The blocks that start at a running cost in [low, high).
  void for_each_range(Index low, Index high, detail::FunctionRef<const BlockRange&> visit) const {
    Index split = 0;
    for (const Level1::Bin& bin : op_.bins()) {
      const Blocks blocks(op_, bin.shape);
      const Index units = bin.count * blocks.count();
      const Index each = blocks.cost();
      const auto unit_at = [&](Index cost) {
        return cost <= 0 ? 0 : cost >= units * each ? units : ceil_div(cost, each);
      };
      if (const BlockRange range{bin, blocks, unit_at(low), unit_at(high), split};
          range.begin < range.end) {
        visit(range);
      }
      split += blocks.count() > 1 ? units : 0;
      low -= units * each;
      high -= units * each;
    }
  }

  void for_each_bin(detail::FunctionRef<const BlockRange&> visit) const {
    for_each_range(0, cost_, visit);
  }

 private:
  const Level1& op_;
  Index cost_ = 0;
  Index split_blocks_ = 0;
};

template <class T>
void update(const Level1& op, const KernelSet<T>& kernels, const BlockRange& range) {
  Lines<T> lines(op, kernels);
  range.for_each([&](Index item, const Block& block, Index /*unit*/) {
    const auto each_line = [&](auto* kernel, const auto&... scalars) {
      lines.for_each(block, [&](Line<T> line, Index) { kernel(line, scalars...); });
    };
    const T alpha = op.alpha.as<T>(item, block.shape.conjugate_scalars);
    switch (op.action) {
      case Action::copy: return each_line(kernels.lines.assign);
      case Action::swap: return each_line(kernels.lines.swap);
      case Action::scale: return each_line(kernels.lines.scale, alpha);
      case Action::add: return alpha != T{0} ? each_line(kernels.lines.add, alpha) : void();
      case Action::rotate: {
        const T beta = op.beta.as<T>(item, block.shape.conjugate_scalars);
        return each_line(kernels.lines.rotate,
                         math::Rotation<T>{alpha, beta, -math::conjugate_if(true, beta), alpha});
      }
      case Action::rotate_modified:
        if (alpha != T{math::no_rotation}) {
          const auto real =
              math::modified_rotation(static_cast<detail::Real<T>*>(op.alpha.indirect[item]));
          each_line(kernels.lines.rotate, math::Rotation<T>{real.xx, real.xy, real.yx, real.yy});
        }
        return;
      case Action::dot:
      case Action::norm:
      case Action::sum:
      case Action::largest: return;  // they go through `reduce`
      case Action::divide:
        for (Index i = 0; i < block.shape.m; ++i) {
          static_cast<T*>(op.results[item])[block.position + i] =
              math::quotient(static_cast<T*>(block.x)[i], static_cast<T*>(block.y)[i]);
        }
    }
  });
}

// Each of these is the state of one reduction over some of an item's elements.

template <class T>
struct Product {
  T sum{0};

  void take(const KernelSet<T>& kernels, const Block& block, Line<T> line, Index /*position*/) {
    T part;
    kernels.lines.dot(line, 0, block.shape.y.conjugate, &part);
    sum += part;
  }
  void take(const Product& later) { sum += later.sum; }
  [[nodiscard]] T result() const { return sum; }
};

template <class T>
struct SizeSum {
  detail::Real<T> sum = 0;

  void take(const KernelSet<T>& kernels, const Block& /*block*/, Line<T> line, Index /*position*/) {
    sum += kernels.lines.sum_sizes(line.x, line.count);
  }
  void take(const SizeSum& later) { sum += later.sum; }
  [[nodiscard]] auto result() const { return sum; }
};

template <class T>
struct Norm {
  using Squares = math::Squares<detail::Real<T>>;
  Squares squares;

  // A line whose plain sum is out of range is read again, from the cache, and scaled.
  void take(const KernelSet<T>& kernels, const Block& /*block*/, Line<T> line, Index /*position*/) {
    // What underflows in a line must be lost in its sum's rounding.
    constexpr auto least = Squares::least * Squares::least * (1U << 20U);
    const auto sum = [&](auto scale) {
      return kernels.lines.sum_squares(line.x, line.count, scale);
    };
    const auto plain = sum(detail::Real<T>{1});
    if (plain > Squares::most * Squares::most) {
      squares.large += sum(Squares::down);
    } else if (plain < least) {
      squares.small += sum(Squares::up);
    } else {
      squares.medium += plain;
    }
  }
  void take(const Norm& later) { squares.add(later.squares); }
  [[nodiscard]] auto result() const { return squares.root(); }
};

template <class T>
struct Largest {
  math::Magnitude<detail::Real<T>> size{-1, 0};
  Index position = -1;

  // The kernel finds the piece that holds it, and only that is searched. It cannot rank the sizes
  // that overflow, so a piece with one of those is searched at once.
  void take(const KernelSet<T>& kernels, const Block& /*block*/, Line<T> line, Index start) {
    constexpr Index piece = 256;
    if (start == 0) {
      *this = {math::magnitude_of(line.x[0]), 0};  // no later size compares above a NaN
    }
    Index found = -1;
    for (Index i = 0; i < line.count; i += piece) {
      const Index count = std::min(piece, line.count - i);
      const auto most = kernels.lines.largest_size(line.x + i, count);
      if (std::isinf(most)) {
        for (Index j = i; j < i + count; ++j) {
          take({math::magnitude_of(line.x[j]), start + j});
        }
        found = -1;
      } else if (most > size.sum) {
        size = {most, 0};
        found = i;
      }
    }
    if (found >= 0) {
      const auto is_it = [&](T value) { return math::magnitude_of(value).sum == size.sum; };
      position = start + (std::find_if(line.x + found, line.x + line.count, is_it) - line.x);
    }
  }
  void take(const Largest& later) { *this = later.size > size ? later : *this; }
  [[nodiscard]] Index result() const { return position; }
};

template <class State, class T>
void reduce(const Level1& op, const KernelSet<T>& kernels, backend::Workers& workers) {
  const auto finish = [&](Index item, const State& state) {
    *static_cast<decltype(state.result())*>(op.results[item]) = state.result();
  };
  const BlockSchedule schedule(op);
  std::vector<State> parts(schedule.split_blocks());
  schedule.run(workers, [&](const BlockRange& range) {
    Lines<T> lines(op, kernels);
    range.for_each([&](Index item, const Block& block, Index unit) {
      State state;
      lines.for_each(
          block, [&](Line<T> line, Index position) { state.take(kernels, block, line, position); });
      range.blocks.count() == 1 ? finish(item, state)
                                : void(parts[range.split_before + unit] = state);
    });
  });
  if (parts.empty()) {
    return;
  }
  schedule.for_each_bin([&](const BlockRange& range) {
    const Index count = range.blocks.count();
    for (Index i = 0; count > 1 && i < range.bin.count; ++i) {
      State* const own = &parts[range.split_before + i * count];
      for (Index step = 1; step < count; step *= 2) {  // pairwise, for a small error
        for (Index left = 0; left + step < count; left += 2 * step) {
          own[left].take(own[left + step]);
        }
      }
      finish(range.bin.first + i, own[0]);
    }
  });
}

template <class T>
void run_level1(const Level1& op, const KernelSet<T>& kernels, backend::Workers& workers) {
  switch (op.action) {
    case Action::dot: return reduce<Product<T>>(op, kernels, workers);
    case Action::norm: return reduce<Norm<T>>(op, kernels, workers);
    case Action::sum: return reduce<SizeSum<T>>(op, kernels, workers);
    case Action::largest: return reduce<Largest<T>>(op, kernels, workers);
    case Action::copy:
    case Action::swap:
    case Action::scale:
    case Action::add:
    case Action::rotate:
    case Action::rotate_modified:
    case Action::divide:
      BlockSchedule(op).run(workers, [&](const BlockRange& range) { update(op, kernels, range); });
  }
}

}  // namespace

void compute(const Level1& op, Isa isa, backend::Workers& workers) {
  const platform::StandardFloatMode float_mode;
  if (op.x_type == op.y_type && math::is_element(op.x_type)) {
    math::visit_element(op.x_type,
                        [&]<class T>(T) { run_level1(op, *kernel_set<T>(isa), workers); });
    return;
  }
  const ConvertKernel convert = convert_kernel(isa, op.x_type, op.y_type);
  BlockSchedule(op).run(workers, [&](const BlockRange& range) {
    range.for_each([&](Index, const Block& block, Index) {
      convert(block.shape.m, block.shape.n, block.x, block.shape.x, block.y, block.shape.y);
    });
  });
}

}  // namespace shoal::cpu
