#include "cpu/fused/traffic.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace shoal::cpu {

Traffic::Traffic(const ops::Fused& op, const ops::Fused::Bin& bin, std::size_t k)
    : operand_(k), real_size_(math::part_size(op.type)) {
  const ops::Port& port = bin.shape.function->ports[k];
  const math::Layout layout = ops::Round::layout(op, bin, k);
  const Index size = math::size_of(op.type_of(port));
  offsets_.reserve(port.rows * port.cols * size / real_size_);
  for (Index j = 0; j < port.cols; ++j) {
    for (Index i = 0; i < port.rows; ++i) {
      for (Index part = 0; part < size; part += real_size_) {
        offsets_.push_back((i * layout.row_stride + j * layout.col_stride) * size + part);
      }
    }
  }
  order_.resize(offsets_.size());
  std::iota(order_.begin(), order_.end(), 0);
  if (!std::ranges::is_sorted(offsets_)) {
    std::ranges::sort(order_, {}, [&](std::uint32_t number) { return offsets_[number]; });
  }
}

Index Traffic::plan_lines(const ops::Addresses& addresses, int slots) {
  constexpr Index line = 64;
  const Index lowest = offsets_[order_.front()];
  const Index bytes = std::ssize(offsets_) * real_size_;
  dense_ = addresses.is_even() && addresses.stride > 0 &&
           addresses.stride <= std::max(2 * bytes, line) &&
           offsets_[order_.back()] - lowest < addresses.stride;
  if (dense_) {
    for (Index at = 0; at < slots * addresses.stride; at += line) {
      lines_.push_back(lowest + at);
    }
    return std::ssize(lines_);
  }
  // An item may start anywhere in a line, so the last number of a stretch is asked for too.
  for (std::size_t at = 0; at < order_.size(); ++at) {
    const Index offset = offsets_[order_[at]];
    const bool ends = at + 1 == order_.size() || offsets_[order_[at + 1]] - offset >= line;
    if (lines_.empty() || ends || offsets_[order_[at + 1]] - lines_.back() > line) {
      lines_.push_back(offset);
    }
  }
  return std::ssize(lines_) * slots;
}

void Traffic::plan_pieces(std::span<const Cell> inputs, std::span<const Cell> outputs, int slots) {
  cells_.reserve(2 * (inputs.size() + outputs.size()));  // over half of each piece is new
  loads_ = cover(inputs, slots);
  stores_ = cover(outputs, slots);
}

// A piece may overlap the one before it, and may take in numbers of the view that are not needed.
std::vector<Piece> Traffic::cover(std::span<const Cell> cells, int slots) {
  std::vector<Piece> pieces;
  const auto is_needed = [&](std::size_t at) { return cells[order_[at]] != void_cell; };
  for (std::size_t start = 0, end = 0; start < cells.size(); start = end) {
    for (++end;
         end < cells.size() && offsets_[order_[end]] == offsets_[order_[end - 1]] + real_size_;) {
      ++end;
    }
    const std::size_t longest = std::min<std::size_t>(std::bit_floor(end - start), slots);
    for (std::size_t at = start; at < end; ++at) {
      if (!is_needed(at)) {
        continue;
      }
      std::size_t last = std::min(at + longest, end) - 1;
      while (!is_needed(last)) {
        --last;
      }
      const std::size_t length = std::bit_ceil(last + 1 - at);
      const std::size_t first = std::min(at, end - length);
      pieces.push_back(
          {offsets_[order_[first]], static_cast<int>(length), cells_.data() + cells_.size()});
      for (std::size_t i = first; i < first + length; ++i) {
        cells_.push_back(cells[order_[i]]);
      }
      at = last;
    }
  }
  return pieces;
}

Stream Traffic::stream(const ops::Addresses& addresses) const {
  Stream made{
      addresses.base, addresses.stride, addresses.is_listed() ? addresses.list.data() : nullptr,
      loads_,         stores_,          lines_,
      dense_};
  for (int slot = 0; slot < max_slots; ++slot) {
    made.offsets[slot] = detail::wrapping_product(slot, addresses.stride);
  }
  return made;
}

}  // namespace shoal::cpu
