#include "cuda/routes_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace shoal::bench {
namespace {

using Verdict = std::function<bool(const Cell&)>;

constexpr std::array<Index, 9> threshold_sizes{512, 256, 128, 96, 64, 48, 32, 16, 8};
/// The first and the last order of each size class. The last class has no end, and 384 stands for
/// it.
constexpr std::array<std::array<Index, 2>, 8> size_classes{
    {{3, 4}, {5, 8}, {9, 16}, {17, 32}, {33, 64}, {65, 128}, {129, 256}, {257, 384}}};

bool can_be_routed(const Cell& cell) {
  return !is_complex(cell.type) || cell.routine == Routine::potrf ||
         cell.routine == Routine::potrs || (cell.routine == Routine::gemm && !cell.is_mixed());
}

/// The columns of the first table, at one size. A mixed batch has four orders from that size on.
std::array<Cell, 5> threshold_cells(testkit::Type type, Index size) {
  return {{{.routine = Routine::gemm, .type = type, .order = size, .lone = true},
           {.routine = Routine::gemm, .type = type, .order = size},
           {.routine = Routine::gemm, .type = type, .order = size + 3, .least = size},
           {.routine = Routine::trsm, .type = type, .order = size, .lone = true},
           {.routine = Routine::trsm, .type = type, .order = size}}};
}

/// The least size from which the library wins all the way up.
std::string threshold(testkit::Type type, std::size_t column, const Verdict& library_wins) {
  std::string least = "never";
  for (const Index size : threshold_sizes) {
    if (const Cell cell = threshold_cells(type, size).at(column);
        !can_be_routed(cell) || !library_wins(cell)) {
      break;
    }
    least = std::to_string(size);
  }
  return least;
}

std::string thresholds_table(const Verdict& library_wins) {
  std::string text =
      "// The least size from which cuBLAS is used: the smallest of m, n and k, or the order of a "
      "triangle.\n"
      "// type, gemm of one item, gemm batch, grouped gemm, trsm of one item, trsm batch\n"
      "constexpr std::array<Thresholds, 4> thresholds{{\n";
  for (const testkit::Type type : testkit::blas_types) {
    std::array<std::string, 5> row;
    for (std::size_t column = 0; column < row.size(); ++column) {
      row.at(column) = threshold(type, column, library_wins);
    }
    text += fmt::format("    {{ElementType::{}, {}}},\n", name(type), fmt::join(row, ", "));
  }
  return text + "}};\n";
}

std::string size_classes_table(const Verdict& library_wins) {
  std::string text =
      "// The routes of each size class.\n"
      "// type, largest order, {potrf, potrs, getrf, getrs}\n"
      "constexpr std::array<SizeClass, 32> size_classes{{\n";
  for (const testkit::Type type : testkit::blas_types) {
    for (const auto& orders : size_classes) {
      std::vector<const char*> row;
      for (const Routine routine :
           {Routine::potrf, Routine::potrs, Routine::getrf, Routine::getrs}) {
        const bool wins = std::ranges::all_of(orders, [&](Index order) {
          const Cell cell{routine, type, order};
          return can_be_routed(cell) && library_wins(cell);
        });
        row.push_back(wins ? "library" : "own");
      }
      text += fmt::format("    {{ElementType::{}, {}, {{{}}}}},\n", name(type),
                          orders == size_classes.back() ? "any" : std::to_string(orders.back()),
                          fmt::join(row, ", "));
    }
  }
  return text + "}};\n";
}

}  // namespace

std::vector<Cell> deciding_cells(Routine routine, testkit::Type type) {
  std::vector<Cell> cells;
  routes_tables([&](const Cell& cell) {
    if (cell.routine == routine && cell.type == type) {
      cells.push_back(cell);
    }
    return true;
  });
  return cells;
}

std::string routes_tables(const Verdict& library_wins) {
  const std::string thresholds = thresholds_table(library_wins);
  return thresholds + "\n" + size_classes_table(library_wins);
}

}  // namespace shoal::bench
