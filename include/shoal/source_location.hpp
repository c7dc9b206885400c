#pragma once

#include <cstdint>
#include <version>

#ifdef __cpp_lib_source_location
#include <source_location>
#endif

namespace shoal {

/// Where a call was made. It stands in for `std::source_location`, which clang 14 lacks, and
/// converts from it, so that a wrapper can pass its own caller's location on.
class SourceLocation {
 public:
  /// An unknown location.
  constexpr SourceLocation() noexcept = default;

#ifdef __cpp_lib_source_location
  /// The same place as `where`.
  constexpr SourceLocation(const std::source_location& where) noexcept
      : file_(where.file_name()), line_(where.line()) {}
#endif

  /// As a default argument, the location of the caller.
  static constexpr SourceLocation current(const char* file = __builtin_FILE(),
                                          std::uint32_t line = __builtin_LINE()) noexcept {
    SourceLocation where;
    where.file_ = file;
    where.line_ = line;
    return where;
  }

  /// The file as the compiler was given it; empty if unknown.
  [[nodiscard]] constexpr const char* file_name() const noexcept { return file_; }
  /// The line, from 1; 0 if unknown.
  [[nodiscard]] constexpr std::uint32_t line() const noexcept { return line_; }

 private:
  const char* file_ = "";
  std::uint32_t line_ = 0;
};

}  // namespace shoal
