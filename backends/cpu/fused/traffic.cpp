#include "cpu/fused/traffic.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace shoal::cpu {

Traffic::Traffic(const ops::Fused& op, const ops::Fused::Bin& bin, std::size_t k)
    : operand_(k),
      real_size_(math::part_size(op.type)),
      rows_(bin.shape.function->ports[k].rows),
      parts_(math::size_of(op.type_of(bin.shape.function->ports[k])) / real_size_) {
  const Index cols = bin.shape.function->ports[k].cols;
  const math::Layout layout = ops::Round::layout(op, bin, k);
  offsets_.reserve(rows_ * cols * parts_);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows_; ++i) {
      for (Index part = 0; part < parts_; ++part) {
        offsets_.push_back(((i * layout.row_stride + j * layout.col_stride) * parts_ + part) *
                           real_size_);
      }
    }
  }
  order_.resize(offsets_.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (!std::ranges::is_sorted(offsets_)) {
    std::ranges::sort(order_, {}, [&](std::uint32_t number) { return offsets_[number]; });
  }
  shortest_run_ = std::ssize(order_);
  for (std::size_t start = 0, end = 0; start < order_.size(); start = end) {
    end = end_of_run(start);
    shortest_run_ = std::min(shortest_run_, static_cast<Index>(end - start));
  }

  constexpr Index farthest = Index{1} << 18;
  const ops::Addresses& addresses = op.operands[k].addresses;
  if (op.operands[k].summed) {
    stride_ = std::ssize(offsets_) * real_size_;
  } else if (addresses.is_even() && addresses.stride >= -farthest && addresses.stride <= farthest) {
    stride_ = addresses.stride;
  } else {
    listed_ = true;
  }
}

bool Traffic::is_near() const {
  constexpr Index farthest = Index{1} << 30;
  return offsets_[order_.front()] > -farthest && offsets_[order_.back()] < farthest;
}

std::size_t Traffic::end_of_run(std::size_t start) const {
  std::size_t end = start + 1;
  while (end < order_.size() && offsets_[order_[end]] == offsets_[order_[end - 1]] + real_size_) {
    ++end;
  }
  return end;
}

// A piece may overlap the one before it, and may take in numbers of the view that are not needed.
Cover Traffic::cover(std::span<const Cell> cells, Index longest, Index shortest) const {
  Cover made{{}, std::make_unique<Cell[]>(2 * cells.size())};  // NOLINT(*-c-arrays)
  Cell* next = made.cells.get();
  const auto is_needed = [&](std::size_t at) { return cells[order_[at]] != void_cell; };
  for (std::size_t start = 0, end = 0; start < cells.size(); start = end) {
    end = end_of_run(start);
    const std::size_t most = std::min<std::size_t>(std::bit_floor(end - start), longest);
    for (std::size_t at = start; at < end; ++at) {
      if (!is_needed(at)) {
        continue;
      }
      std::size_t last = std::min(at + most, end) - 1;
      while (!is_needed(last)) {
        --last;
      }
      const std::size_t length = std::max<std::size_t>(std::bit_ceil(last + 1 - at), shortest);
      const std::size_t first = std::min(at, end - length);
      made.pieces.push_back({offsets_[order_[first]], static_cast<int>(length), next});
      for (std::size_t i = first; i < first + length; ++i) {
        *next++ = cells[order_[i]];
      }
      at = first + length - 1;
    }
  }
  return made;
}

void Traffic::add_lines(ops::Part part, std::int32_t stream, Index ahead, int slots,
                        std::vector<CacheLine>& lines) const {
  constexpr Index line = 64;
  std::vector<Index> wanted;
  for (const std::uint32_t number : is_near() ? std::span(order_) : std::span(order_).first(0)) {
    const Index below = number / parts_ % rows_ - number / parts_ / rows_;
    if (part == ops::Part::all || (ops::is_lower(part) ? below >= 0 : below <= 0)) {
      wanted.push_back(offsets_[number]);
    }
  }
  // Items that lie close share their lines, so the bundle is taken as one.
  const int units = listed_ ? slots : 1;
  if (const std::size_t each = wanted.size(); !listed_) {
    for (std::size_t i = 0; i < each * (slots - 1); ++i) {
      wanted.push_back(wanted[i] + stride_);
    }
    std::ranges::sort(wanted);
  }
  // An item may start anywhere in a line, so the last number of a stretch is asked for too, unless
  // the next bundle goes on from there.
  std::vector<Index> asked;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const Index next = at + 1 < wanted.size()    ? wanted[at + 1]
                       : !listed_ && stride_ > 0 ? wanted.front() + slots * stride_
                                                 : wanted[at] + 2 * line;
    if (asked.empty() || next - asked.back() > line || next < wanted[at]) {
      asked.push_back(wanted[at]);
    }
  }
  for (int unit = 0; unit < units; ++unit) {
    for (const Index offset : asked) {
      lines.push_back(listed_ ? CacheLine{stream, static_cast<std::int32_t>(ahead + unit), offset}
                              : CacheLine{stream, CacheLine::from_base, ahead * stride_ + offset});
    }
  }
}

}  // namespace shoal::cpu
