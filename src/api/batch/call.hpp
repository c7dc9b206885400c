#pragma once

#include "api/batch/entries.hpp"

#include <shoal/detail/call.hpp>
#include <shoal/detail/function.hpp>

// How a call of libshoal-batch runs, and how it says that it could not.
namespace shoal::batch {

int run_blas(const detail::BatchBlasCall& call) noexcept;
int run_lu(const detail::BatchLuCall& call) noexcept;

/// Runs it on the CPU before it returns.
void compute(const detail::Call& call);

/// Returns false if the body threw, whose message has then gone to standard error.
bool attempt(const char* routine, detail::FunctionRef<> body) noexcept;

/// Counts a routine's parameters from 1, and keeps the place of the first that is wrong.
class Parameters {
 public:
  Parameters& next(bool valid = true) {
    ++place_;
    wrong_ = wrong_ == 0 && !valid ? place_ : wrong_;
    return *this;
  }

  /// 0 if all are right.
  [[nodiscard]] int wrong() const { return wrong_; }

 private:
  int place_ = 0;
  int wrong_ = 0;
};

}  // namespace shoal::batch
