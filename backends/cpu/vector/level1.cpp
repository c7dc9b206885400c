// The job of a level-1 operation. Its units are blocks, which depend on an item's shape alone, and
// a reduction adds up its blocks in order.

#include "cpu/job.hpp"
#include "cpu/vector/blocks.hpp"
#include "cpu/vector/element_size.hpp"
#include "support/format.hpp"
#include "support/math/complex_range.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

namespace shoal::cpu {
namespace {

using ops::Level1;
using Action = Level1::Action;

/// Blocks [begin, end) of a bin, counted over all its items.
struct BlockRange {
  const Level1& op;
  const Level1::Bin& bin;
  Blocks blocks;
  Index begin;
  Index end;

  template <class Visit>
  void for_each(const Visit& visit) const {
    if (blocks.count() > 1) {
      for (Index unit = begin; unit < end; ++unit) {
        const Index item = bin.first + unit / blocks.count();
        visit(item, blocks.at(item, unit % blocks.count()), unit);
      }
      return;
    }
    std::array<void*, max_run> x;  // NOLINT(*-member-init)
    std::array<void*, max_run> y;  // NOLINT(*-member-init)
    Block whole{bin.shape};
    for (Index first = begin; first < end; first += max_run) {
      const Index count = std::min(max_run, end - first);
      op.x.write_out(bin.first + first, count, x.data());
      op.y.write_out(bin.first + first, count, y.data());
      for (Index r = 0; r < count; ++r) {
        whole.x = x[r];
        whole.y = y[r];
        visit(bin.first + first + r, whole, first + r);
      }
    }
  }
};

template <class T>
void update(const Level1& op, const KernelSet<T>& kernels, const BlockRange& range,
            Scratch& scratch) {
  Lines<T> lines(op, kernels, scratch);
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

// For elements that no kernel has a type for. X may be the very same view as Y.
void copy_opaque(const Block& block, Index bytes) {
  with_element_size(bytes, [&](auto size) {
    const auto [m, n, x, y, conjugate_scalars] = block.shape;
    for (Index j = 0; j < n; ++j) {
      const char* const from = static_cast<char*>(block.x) + j * x.col_stride * size;
      char* const to = static_cast<char*>(block.y) + j * y.col_stride * size;
      if (x.row_stride == 1 && y.row_stride == 1 && m * size >= 64) {
        std::memmove(to, from, m * size);
        continue;
      }
      for (Index i = 0; i < m; ++i) {
        std::memmove(to + i * y.row_stride * size, from + i * x.row_stride * size, size);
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

class Level1Job final : public Job {
 public:
  Level1Job(const Level1& op, Isa isa) : op_(op), type_(op.x_type), isa_(isa) {
    // The kernels of real numbers keep all bits, so they serve any word of their size.
    if (const Index size = op.x_size();
        op.is_opaque() && size >= 4 && op.x.word_for(size) == size && op.y.word_for(size) == size) {
      type_ = size == 4 ? ops::ElementType::f32 : ops::ElementType::f64;
    }
    for (const Level1::Bin& bin : op.bins()) {
      const Index blocks = Blocks(op, bin.shape).count();
      schedule_.add(bin.count * blocks, Schedule::time_of(op.cost(bin), op.x_type, 0.15));
      if (blocks > 1 && op.reduces()) {
        first_states_.resize(op.bins().size());
        first_states_[&bin - op.bins().data()] =
            std::exchange(states_, states_ + bin.count * blocks);
      }
    }
  }

  void run(backend::Workers& workers) const override;

  [[nodiscard]] std::string kernel_name() const override {
    return formatted("{} lines", name_of(isa_));
  }

 private:
  [[nodiscard]] BlockRange range_of(const Schedule::Share& share) const {
    const Level1::Bin& bin = op_.bins()[share.segment];
    return {op_, bin, {op_, bin.shape}, share.begin, share.end};
  }

  template <class T>
  void run(const KernelSet<T>& kernels, backend::Workers& workers) const {
    switch (op_.action) {
      case Action::dot: return reduce<Product<T>>(kernels, workers);
      case Action::norm: return reduce<Norm<T>>(kernels, workers);
      case Action::sum: return reduce<SizeSum<T>>(kernels, workers);
      case Action::largest: return reduce<Largest<T>>(kernels, workers);
      case Action::copy:
      case Action::swap:
      case Action::scale:
      case Action::add:
      case Action::rotate:
      case Action::rotate_modified:
      case Action::divide:
        schedule_.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
          update(op_, kernels, range_of(share), scratch);
        });
    }
  }

  template <class State, class T>
  void reduce(const KernelSet<T>& kernels, backend::Workers& workers) const {
    const auto finish = [&](Index item, const State& state) {
      *static_cast<decltype(state.result())*>(op_.results[item]) = state.result();
    };
    std::vector<State> states(states_);
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
      const BlockRange range = range_of(share);
      Lines<T> lines(op_, kernels, scratch);
      range.for_each([&](Index item, const Block& block, Index unit) {
        State state;
        lines.for_each(block, [&](Line<T> line, Index position) {
          state.take(kernels, block, line, position);
        });
        range.blocks.count() == 1 ? finish(item, state)
                                  : void(states[first_states_[share.segment] + unit] = state);
      });
    });
    for (std::size_t segment = 0; segment < first_states_.size(); ++segment) {
      const Level1::Bin& bin = op_.bins()[segment];
      const Index count = Blocks(op_, bin.shape).count();
      for (Index i = 0; count > 1 && i < bin.count; ++i) {
        State* const own = &states[first_states_[segment] + i * count];
        for (Index step = 1; step < count; step *= 2) {  // pairwise, for a small error
          for (Index left = 0; left + step < count; left += 2 * step) {
            own[left].take(own[left + step]);
          }
        }
        finish(bin.first + i, own[0]);
      }
    }
  }

  const Level1& op_;
  Schedule schedule_;
  // A reduction keeps a state for each block of an item that has several.
  Index states_ = 0;
  std::vector<Index> first_states_;  // by bin
  ops::ElementType type_;            // of the kernels that X goes through
  Isa isa_;
};

// Inside the class, clang would need the templates above before it had read them.
void Level1Job::run(backend::Workers& workers) const {
  if (op_.x_type == op_.y_type && math::is_element(type_)) {
    math::visit_element(type_, [&]<class T>(T) { run(*kernel_set<T>(isa_), workers); });
    return;
  }
  const ConvertKernel convert = convert_kernel(isa_, op_.x_type, op_.y_type);
  schedule_.run(workers, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
    range_of(share).for_each([&](Index, const Block& block, Index) {
      op_.is_opaque()
          ? copy_opaque(block, op_.x_size())
          : convert(block.shape.m, block.shape.n, block.x, block.shape.x, block.y, block.shape.y);
    });
  });
}

}  // namespace

void prepare(const Level1& op, Isa isa, Prepared& prepared) { prepared.make<Level1Job>(op, isa); }

}  // namespace shoal::cpu
