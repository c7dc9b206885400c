// The job of a fill of views: each bin is a segment, whose units are its items.

#include "cpu/job.hpp"
#include "cpu/vector/element_size.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace shoal::cpu {
namespace {

// A region as lines along its smaller stride.
struct RegionLines {
  explicit RegionLines(const ops::Region& region)
      : by_rows(region.m == 1 || (region.n > 1 && std::abs(region.layout.col_stride) <
                                                      std::abs(region.layout.row_stride))),
        whole(region.structure == ops::Structure::general),
        below(region.structure == ops::Structure::unit_triangular ? 1 : 0),
        count(by_rows ? region.m : region.n),
        length(by_rows ? region.n : region.m),
        along(by_rows ? region.layout.col_stride : region.layout.row_stride),
        across(by_rows ? region.layout.row_stride : region.layout.col_stride) {
    if (whole && across == along * length) {
      length *= std::exchange(count, 1);
    }
  }

  /// Calls `visit(offset, elements)` for the filled pieces of the lines in one of `parts`.
  template <class Visit>
  void for_each(Index part, Index parts, const Visit& visit) const {
    const auto range = [&](Index total, bool is_cut) {
      const Index step = is_cut && parts > 1 ? ceil_div(total, parts) : total;
      const Index first = is_cut ? std::min(total, part * step) : 0;
      return std::pair(first, std::min(total, first + step));
    };
    const auto [first_line, last_line] = range(count, count >= 4 * parts);
    const auto [first, last] = range(length, count < 4 * parts);
    for (Index line = first_line; line < last_line; ++line) {
      const Index begin = whole || by_rows ? first : std::max(first, line + below);
      const Index end = whole || !by_rows ? last : std::min(last, line + 1 - below);
      if (begin < end) {
        visit(line * across + begin * along, end - begin);
      }
    }
  }

  bool by_rows;
  bool whole;
  Index below;
  Index count;
  Index length;
  Index along;
  Index across;
};

class FillJob final : public Job {
 public:
  explicit FillJob(const ops::FillViews& op) : op_(op) {
    for (const auto& bin : op.bins()) {
      schedule_.add(bin.count, Schedule::time_of(op.cost(bin), op.type, 0.5),
                    Schedule::Sharing::in_parts);
    }
  }

  void run(backend::Workers& workers) const override {
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& /*scratch*/) {
      with_element_size(std::ssize(op_.value), [&](auto size) { fill(share, size); });
    });
  }

  [[nodiscard]] std::string kernel_name() const override { return "pattern stores"; }

 private:
  template <class Size>
  void fill(const Schedule::Share& share, Size size) const {
    const auto& bin = op_.bins()[share.segment];
    const RegionLines lines(bin.shape);
    const std::string value = op_.value_in(bin.shape);
    const auto store = [size, along = lines.along, from = value.data()](char* __restrict to,
                                                                        Index count) {
      const auto at_stride = [&](auto stride) {
        for (Index i = 0; i < count; ++i) {
          std::memcpy(to + i * stride * size, from, size);
        }
      };
      along == 1 ? at_stride(std::integral_constant<Index, 1>()) : at_stride(along);
    };
    const auto fill_part = [&](Index item, Index part) {
      char* const y = static_cast<char*>(op_.y[bin.first + item]);
      lines.for_each(part, share.parts,
                     [&](Index offset, Index count) { store(y + offset * size, count); });
    };
    for (Index unit = share.begin; unit < share.end; ++unit) {
      share.parts == 1 ? fill_part(unit, 0) : fill_part(unit / share.parts, unit % share.parts);
    }
  }

  const ops::FillViews& op_;
  Schedule schedule_;
};

}  // namespace

void prepare(const ops::FillViews& op, Isa /*isa*/, Prepared& prepared) {
  prepared.make<FillJob>(op);
}

}  // namespace shoal::cpu
