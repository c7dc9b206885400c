#include "validation/runner.hpp"

#include <shoal/error.hpp>

#include "validation/lapack_problem.hpp"
#include "validation/vector_problem.hpp"

#include <array>
#include <string>
#include <utility>

namespace shoal::validation {
namespace {

struct Part {
  Bytes Outcome::* image;
  std::byte* Addresses::* address;
};

constexpr std::array parts{Part{&Outcome::alpha, &Addresses::alpha},
                           Part{&Outcome::beta, &Addresses::beta}, Part{&Outcome::a, &Addresses::a},
                           Part{&Outcome::b, &Addresses::b},
                           Part{&Outcome::output, &Addresses::output}};

}  // namespace

Staged::Staged(Queue& queue, const Problem& problem, MemoryKind kind)
    : queue_(queue), before_(untouched(problem)) {
  for (const auto& [image, address] : parts) {
    addresses_.*address = buffers_.emplace_back(queue, (before_.*image).size(), kind).data();
  }
  for (const auto& [image, address] : parts) {
    queue.copy((before_.*image).data(), addresses_.*address, (before_.*image).size());
  }
}

Staged::~Staged() {
  // If a call threw, copies that use this object's host memory may still be pending.
  try {
    queue_.sync();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the exception in flight is the one to report
  }
}

Outcome Staged::fetch() {
  for (const auto& [image, address] : parts) {
    (after_.*image).resize((before_.*image).size());
    queue_.copy(addresses_.*address, (after_.*image).data(), (after_.*image).size());
  }
  queue_.sync();
  return std::exchange(after_, {});
}

namespace {

template <class AnyProblem>
Outcome run_any(Queue& queue, const AnyProblem& problem, RunOptions options) {
  Staged staged{queue, problem, options.kind};
  const auto call = [&] { submit(queue, problem, staged.addresses()); };
  if (options.from_plan) {
    queue.run(queue.plan(call));
  } else {
    call();
  }
  return staged.fetch();
}

template <class AnyProblem>
Failure check_any(Queue& queue, const AnyProblem& problem, RunOptions options) {
  try {
    return verify(problem, run_any(queue, problem, options));
  } catch (const Error& error) {
    return std::string{"the library threw \""} + error.what() + "\"\nin " + describe(problem);
  }
}

}  // namespace

Outcome run(Queue& queue, const Problem& problem, RunOptions options) {
  return run_any(queue, problem, options);
}
Outcome run(Queue& queue, const VectorProblem& problem, RunOptions options) {
  return run_any(queue, problem, options);
}
Outcome run(Queue& queue, const LapackProblem& problem, RunOptions options) {
  return run_any(queue, problem, options);
}
Failure check(Queue& queue, const LapackProblem& problem, RunOptions options) {
  return check_any(queue, problem, options);
}
Failure check(Queue& queue, const Problem& problem, RunOptions options) {
  return check_any(queue, problem, options);
}
Failure check(Queue& queue, const VectorProblem& problem, RunOptions options) {
  return check_any(queue, problem, options);
}

}  // namespace shoal::validation
