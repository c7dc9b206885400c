#pragma once

#include <shoal/detail/mpi_calls.hpp>

#include <array>
#include <exception>

namespace shoal::detail::mpi {

/// An error, or none, as it travels between ranks.
struct Report {
  enum class Kind : std::int32_t {
    none,
    other,
    invalid_argument,
    unavailable,
    unsupported,
    out_of_memory,
    device_error,
    hazard
  };

  Kind kind = Kind::none;
  int origin = nobody;  ///< If it is one that the ranks have had already: whose it was.
  std::array<char, 2040> text{};

  Report() = default;
  explicit Report(const std::exception_ptr& failure, const Transport* ranks = nullptr);

  /// Throws it as an error of `rank`. `known_in` is the communicator in which every rank does so.
  [[noreturn]] void raise(const char* call, int rank, std::exception_ptr own,
                          std::optional<int> known_in) const;
};

/// Whether every rank of the communicator has thrown this already.
bool is_known_in(const std::exception_ptr& failure, const Transport& ranks);

/// A rank's first failure in one call. It must go on with the call's messages all the same.
class Attempts {
 public:
  /// Does nothing after a failure.
  template <class Step>
  void run(const Step& step) noexcept {
    if (!failure_) {
      always(step);
    }
  }

  template <class Step>
  void always(const Step& step) noexcept {
    try {
      step();
    } catch (...) {
      failure_ = failure_ ? failure_ : std::current_exception();
    }
  }

  [[nodiscard]] const std::exception_ptr& failure() const noexcept { return failure_; }

 private:
  std::exception_ptr failure_;
};

}  // namespace shoal::detail::mpi
