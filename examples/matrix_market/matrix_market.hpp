// Reads real matrices in the Matrix Market exchange format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <vector>

namespace matrix_market {

/// One element, with indices from 0.
struct Entry {
  std::int64_t row = 0;
  std::int64_t col = 0;
  double value = 0;

  friend bool operator==(const Entry&, const Entry&) = default;
};

struct SparseMatrix {
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  /// By row, then by column; each position at most once; both triangles of a symmetric matrix.
  std::vector<Entry> entries;
};

/// The input cannot be read. `what()` is "NAME: line 12: cause".
class ReadError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads the coordinate and array formats; real, integer and pattern fields; general, symmetric and
/// skew-symmetric storage. Entries at one position are added up, and a pattern's are 1.
/// Memory use follows what the input holds, never what it declares. `name` is for messages.
SparseMatrix read(std::istream& input, const std::string& name);

/// The same, from a file.
SparseMatrix read(const std::filesystem::path& path);

}  // namespace matrix_market
