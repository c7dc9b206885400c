#include "cpu/code/x86/fetcher.hpp"

#include <algorithm>
#include <cstdlib>

namespace shoal::cpu {
namespace {

constexpr Index cache_line = 64;

// Bytes that lie in all the cache lines of a matrix or its lower triangle, wherever it starts.
std::vector<std::int32_t> offsets_in(Index rows, Index cols, const math::Layout& layout, bool lower,
                                     Index size) {
  const bool by_rows =
      rows > 1 ? std::abs(layout.row_stride) != 1 : std::abs(layout.col_stride) == 1;
  std::vector<std::pair<Index, Index>> runs;  // the first and the last byte of each
  for (Index j = 0; j < (by_rows ? rows : cols); ++j) {
    const auto place = [&](Index i) {
      return size * (by_rows ? j * layout.row_stride + i * layout.col_stride
                             : i * layout.row_stride + j * layout.col_stride);
    };
    const Index from = place(lower && !by_rows ? j : 0);
    const Index to = place(lower && by_rows ? j : (by_rows ? cols : rows) - 1);
    runs.emplace_back(std::min(from, to), std::max(from, to) + size - 1);
  }
  std::ranges::sort(runs);
  std::vector<std::int32_t> offsets;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    auto [first, last] = runs[i];
    for (; i + 1 < runs.size() && runs[i + 1].first <= last + cache_line; ++i) {
      last = std::max(last, runs[i + 1].second);
    }
    for (; first < last + cache_line; first += cache_line) {
      offsets.push_back(static_cast<std::int32_t>(std::min(first, last)));
    }
  }
  return offsets;
}

}  // namespace

Fetcher::Fetcher(CodeWriter& x86, const ops::CompactStyle& style, const ops::Shape& shape,
                 const Xbyak::Reg64& bases, const Xbyak::Reg64& row)
    : x86_(x86),
      bases_(bases),
      row_(row),
      elements_(shape.c_structure == math::Structure::general ? shape.m * shape.n
                                                              : shape.m * (shape.m + 1) / 2) {
  const auto& [k, a, b] = shape.inputs;
  const Index size = math::size_of(style.type);
  const bool full = shape.c_structure == math::Structure::general;
  offsets_[0] = offsets_in(shape.m, k, a, shape.a_structure != math::Structure::general, size);
  if (!math::is_triangular(shape.a_structure) && (full || style.mirrored)) {
    offsets_[1] = offsets_in(k, shape.n, b, false, size);
  }
  offsets_[2] = offsets_in(shape.m, shape.n, shape.c, !full, size);
  x86.lea(row, x86.ptr[x86.rip + table_]);
}

void Fetcher::write_share(Index elements, Index turns) {
  const auto lines =
      static_cast<Index>(std::max({offsets_[0].size(), offsets_[1].size(), offsets_[2].size()}));
  const Index rows = ceil_div(lines * elements, elements_);
  for (Index row = 0; row < rows; ++row) {
    for (Index i = 0; i < 3; ++i) {
      if (!offsets_[i].empty()) {
        x86_.movsxd(x86_.rax, x86_.dword[row_ + (row * 3 + i) * 4]);
        x86_.add(x86_.rax, x86_.qword[bases_ + i * 8]);
        x86_.prefetcht0(x86_.ptr[x86_.rax]);
      }
    }
  }
  x86_.add(row_, static_cast<std::uint32_t>(rows * 12));
  rows_ += rows * turns;
}

// An operand with fewer lines than there are rows repeats some.
void Fetcher::write_table() {
  x86_.pad_to(cache_line);
  x86_.L(table_);
  for (Index row = 0; row < rows_; ++row) {
    for (const std::vector<std::int32_t>& offsets : offsets_) {
      x86_.dd(offsets.empty() ? 0 : offsets[row * std::ssize(offsets) / rows_]);
    }
  }
}

}  // namespace shoal::cpu
