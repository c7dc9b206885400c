#include "cpu/multiply/lookahead.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::cpu {
namespace {

constexpr Index line_bytes = 64;
constexpr Index piece_bytes = 2048;

}  // namespace

Lookahead::Lookahead(const ops::Level3& op, const ops::Shape& shape, Index begin, Index end)
    : op_(op), end_(op.first_product(end)), product_(op.first_product(begin)), output_(begin) {
  op.accesses({shape, begin, end - begin}, [&](const ops::Access& access) {
    if (access.operand == ops::Position::none) {
      return;
    }
    const auto& [size, rows, cols, layout, structure] = access.area;
    const ops::Addresses& addresses = access.items.addresses;
    const Index down = (rows - 1) * layout.row_stride;
    const Index across = (cols - 1) * layout.col_stride;
    const Index span = std::abs(down) + std::abs(across) + 1;
    const bool shared = addresses.is_even() && addresses.stride == 0;
    operands_[access.operand == ops::Position::first    ? 0
              : access.operand == ops::Position::second ? 1
                                                        : 2] = {
        &addresses, (std::min<Index>(down, 0) + std::min<Index>(across, 0)) * size,
        shared || span > 2 * rows * cols ? 0 : span * size};
  });
  // The caller may have given one matrix as both A and B.
  if (product_ < end_ && op.b[product_] == op.a[product_]) {
    operands_[1].bytes = 0;
  }
  // Tiny items that follow each other are fetched several at a time.
  const auto is_dense = [](const Operand& own) {
    return own.bytes == 0 || (own.addresses->is_even() && own.addresses->stride > 0 &&
                              own.addresses->stride <= 2 * own.bytes);
  };
  if (op.starts.empty() && std::ranges::all_of(operands_, is_dense)) {
    together_ = std::max<Index>(1, piece_bytes / (shape.m * shape.n * math::size_of(op.type)));
  }
  const Index per_product =
      operands_[0].bytes + operands_[1].bytes + (op.starts.empty() ? operands_[2].bytes : 0);
  const Index elements = shape.c_structure == math::Structure::general
                             ? shape.m * shape.n
                             : shape.m * (shape.n + 1) / (op.mirrored ? 1 : 2);
  bytes_per_element_ = ceil_div(per_product, elements) + 1;
}

void Lookahead::reach(Index end, Index count) {
  if (product_ < end - count) {
    product_ = end;
    operand_ = 0;
    left_ = 0;
  }
  limit_ = std::min(end_, end + 2 * count);
}

void fetch_ahead(Lookahead& ahead, Index elements) { ahead.advance(elements); }

void Lookahead::advance(Index elements) {
  for (Index bytes = elements * bytes_per_element_; bytes > 0 && (left_ > 0 || next_operand());) {
    const Index step = round_up(std::min(bytes, left_), line_bytes);
    for (Index at = 0; at < step; at += line_bytes) {
      __builtin_prefetch(displaced(next_, at), 0, 2);
    }
    next_ = static_cast<const char*>(displaced(next_, step));
    left_ -= step;
    bytes -= step;
  }
}

bool Lookahead::next_operand() {
  while (product_ < limit_) {
    const Operand& operand = operands_[operand_];
    const Index count = std::min(together_, end_ - product_);
    Index item = product_;
    bool wanted = operand.bytes > 0;
    if (++operand_ == operands_.size()) {
      output_ = op_.starts.empty() ? product_ : output_;
      while (op_.first_product(output_ + 1) <= product_) {
        ++output_;
      }
      item = output_;
      wanted = wanted && op_.first_product(output_) == product_;
      operand_ = 0;
      product_ += count;
    }
    if (wanted) {
      const void* const first = displaced((*operand.addresses)[item], operand.offset);
      const auto lead = static_cast<Index>(address_of(first) % line_bytes);
      next_ = static_cast<const char*>(displaced(first, -lead));
      left_ = operand.bytes + lead + (count - 1) * operand.addresses->stride;
      return true;
    }
  }
  return false;
}

}  // namespace shoal::cpu
