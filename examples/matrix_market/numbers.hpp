// Reads numbers as C, Fortran and MATLAB write them. A bad one fails the current line.
#pragma once

#include <cstdint>
#include <string_view>

#include "lines.hpp"

namespace matrix_market {

/// A finite number, such as 1.5, -.5e3, +1.5D+00 or 1.5-300. `role` names it in a message.
double parse_real(const Lines& lines, std::string_view word, std::string_view role);

/// A whole number, which may be written as a real one, such as 3.0000000e+00.
std::int64_t parse_integer(const Lines& lines, std::string_view word, std::string_view role);

}  // namespace matrix_market
