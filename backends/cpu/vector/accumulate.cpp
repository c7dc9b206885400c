// The job of a summed `axpy`. Its units are outputs, and a few elements of one stay in registers
// while all its terms are added.

#include "cpu/job.hpp"
#include "cpu/simd/targets.hpp"
#include "support/math/long_sum.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace shoal::cpu {
namespace {

/// The elements of an output as lines along its smaller stride.
struct SumLines {
  explicit SumLines(const ops::SumShape& shape, bool terms_differ)
      : by_rows(shape.m == 1 ||
                (shape.n > 1 && std::abs(shape.y.col_stride) < std::abs(shape.y.row_stride))),
        count(by_rows ? shape.m : shape.n),
        length(by_rows ? shape.n : shape.m),
        y(turned(shape.y)),
        x(turned(shape.x)),
        contiguous(!terms_differ && !y.conjugate && !x.conjugate &&
                   (length == 1 || (y.row_stride == 1 && x.row_stride == 1))) {
    if (contiguous && y.col_stride == length && x.col_stride == length) {
      length *= std::exchange(count, 1);
    }
  }

  [[nodiscard]] math::Layout turned(const math::Layout& layout) const {
    return by_rows ? math::Layout{layout.col_stride, layout.row_stride, layout.conjugate} : layout;
  }

  bool by_rows;
  Index count;
  Index length;
  math::Layout y;
  math::Layout x;
  bool contiguous;
};

template <class T>
class AccumulateJob final : public Job {
  using R = detail::Real<T>;
  static constexpr int parts = detail::is_complex<T> ? 2 : 1;
  static constexpr int most = 12 / parts;  // elements in registers
  static constexpr Index lead = 64;        // terms, of the prefetching

 public:
  explicit AccumulateJob(const ops::Accumulate& op) : op_(op) {
    for (const auto& bin : op.bins()) {
      schedule_.add(bin.count, Schedule::time_of(op.cost(bin), op.type, 2),
                    Schedule::Sharing::in_parts);
    }
  }

  void run(backend::Workers& workers) const override {
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
      const auto& bin = op_.bins()[share.segment];
      const SumLines lines(bin.shape, !op_.x_layouts.empty());
      const EvenSplit along(lines.length, most);
      const Index pieces = along.pieces * lines.count;
      if (pieces == 1 && share.parts == 1) {
        adder(lines, lines.length)(op_, lines, 0, 0, bin.first + share.begin,
                                   bin.first + share.end);
        return;
      }
      const Index width = ceil_div(pieces, share.parts);
      for (Index unit = share.begin; unit < share.end; ++unit) {
        const Index output = bin.first + unit / share.parts;
        const Index first = unit % share.parts * width;
        Index piece = first % along.pieces;
        for (Index at = first, line = first / along.pieces; at < std::min(first + width, pieces);
             ++at) {
          adder(lines, along.length(piece))(op_, lines, along.start(piece), line, output,
                                            output + 1);
          if (++piece == along.pieces) {
            piece = 0;
            ++line;
          }
        }
      }
    });
  }

  [[nodiscard]] std::string kernel_name() const override { return "sums in registers"; }

 private:
  using Adder = void (*)(const ops::Accumulate&, const SumLines&, Index, Index, Index, Index);

  [[nodiscard]] Adder adder(const SumLines& lines, Index length) const {
    static constexpr auto all = []<int... N>(std::integer_sequence<int, N...>) {
      return std::array{std::array<Adder, 2>{&add<N + 1, false>, &add<N + 1, true>}...};
    }(std::make_integer_sequence<int, most>());
    const ops::Scalars& alpha = op_.alpha;
    return all[length - 1][lines.contiguous && alpha.source == ops::Scalars::Source::constant &&
                                   alpha.constant.imag() == 0
                               ? 1
                               : 0];
  }

  // The N elements from (i, j) down, of the outputs [first, end).
  template <int N, bool Plain>
  static void add(const ops::Accumulate& op, const SumLines& lines, Index i, Index j, Index first,
                  Index end) {
    const auto offset = [&](const math::Layout& layout, int e) {
      return (i + e) * (Plain ? 1 : layout.row_stride) + j * layout.col_stride;
    };
    const auto factor = static_cast<R>(op.alpha.constant.real());
    void* const* const xs = op.x.list.data();
    const Index last_term = op.starts.back() - 1;
    const auto add_terms = [&](std::array<T, N>& sums, Index term, Index end_term) {
      for (; term < end_term; ++term) {
        const T* const x = static_cast<const T*>(xs[term]);
        if constexpr (Plain) {
          const T* const soon = static_cast<const T*>(xs[std::min(term + lead, last_term)]);
          __builtin_prefetch(soon + offset(lines.x, 0), 0, 2);
          __builtin_prefetch(soon + offset(lines.x, N - 1), 0, 2);
          SHOAL_UNROLL for (int e = 0; e < N; ++e) { sums[e] += x[offset(lines.x, e)] * factor; }
        } else if (const T alpha = op.alpha.as<T>(term, false); alpha != T{0}) {
          const math::Layout layout =
              op.x_layouts.empty() ? lines.x : lines.turned(op.x_layouts[term]);
          for (int e = 0; e < N; ++e) {
            sums[e] +=
                math::scaled(alpha, math::conjugate_if(layout.conjugate, x[offset(layout, e)]));
          }
        }
      }
    };
    const bool conjugate = !Plain && lines.y.conjugate;
    for (Index output = first; output < end; ++output) {
      T* const y = static_cast<T*>(op.y.list[output]);
      std::array<T, N> totals;  // NOLINT(*-member-init)
      SHOAL_UNROLL for (int e = 0; e < N; ++e) {
        totals[e] = math::conjugate_if(conjugate, y[offset(lines.y, e)]);
      }
      const Index start = op.starts[output];
      if (const Index stop = op.starts[output + 1]; stop - start <= math::short_sum) [[likely]] {
        add_terms(totals, start, stop);
      } else {
        std::array<T, N> block{};
        for (Index term = start; term < stop; term += math::sum_block) {
          add_terms(block, term, std::min(term + math::sum_block, stop));
          totals = settled(totals, block);
        }
      }
      SHOAL_UNROLL for (int e = 0; e < N; ++e) {
        y[offset(lines.y, e)] = math::conjugate_if(conjugate, totals[e]);
      }
    }
  }

  template <std::size_t N>
  static std::array<T, N> settled(std::array<T, N> totals, std::array<T, N>& block) {
    for (std::size_t e = 0; e < N * parts; ++e) {
      math::settle(reinterpret_cast<R*>(totals.data())[e], reinterpret_cast<R*>(block.data())[e]);
    }
    return totals;
  }

  const ops::Accumulate& op_;
  Schedule schedule_;
};

}  // namespace

void prepare(const ops::Accumulate& op, Isa /*isa*/, Prepared& prepared) {
  math::visit_element(op.type, [&]<class T>(T) { prepared.make<AccumulateJob<T>>(op); });
}

}  // namespace shoal::cpu
