// Reads the banner and the size line.
#pragma once

#include <cstdint>

#include "lines.hpp"

namespace matrix_market {

enum class Format { coordinate, array };
enum class Field { real, integer, pattern };
enum class Symmetry { general, symmetric, skew };

struct Header {
  Format format = Format::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  std::int64_t entries = 0;    ///< How many the file must list.
  std::int64_t size_line = 0;  ///< The line that says so.
};

/// Leaves `lines` on the size line.
Header read_header(Lines& lines);

}  // namespace matrix_market
