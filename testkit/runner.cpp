#include "testkit/runner.hpp"

#include <shoal/error.hpp>

#include <string>
#include <utility>

namespace shoal::testkit {

Staged::Staged(Queue& queue, const Problem& problem, MemoryKind kind)
    : queue_(queue), scalars_{problem.alpha.device_bytes(), problem.beta.device_bytes()} {
  std::vector<const Bytes*> images;
  images.reserve(problem.operands.size() + scalars_.size());
  for (const Operand& operand : problem.operands) {
    images.push_back(&operand.memory);
  }
  images.insert(images.end(), {&scalars_.front(), &scalars_.back()});
  // All is allocated first: if that throws, no destructor waits for the copies.
  for (const Bytes* image : images) {
    addresses_.push_back(buffers_.emplace_back(queue, image->size(), kind).data());
  }
  for (std::size_t i = 0; i < images.size(); ++i) {
    queue.copy(images[i]->data(), addresses_[i], images[i]->size());
  }
}

Staged::~Staged() {
  // If a call threw, copies that use host memory may still be pending.
  try {
    queue_.sync();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the exception in flight is the one to report
  }
}

Outcome Staged::fetch() {
  fetched_.images.resize(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    fetched_.images[i].resize(buffers_[i].size());
    queue_.copy(addresses_[i], fetched_.images[i].data(), buffers_[i].size());
  }
  queue_.sync();
  return std::exchange(fetched_, {});
}

Outcome run(Queue& queue, const Problem& problem, RunOptions options) {
  Staged staged{queue, problem, options.kind};
  const auto call = [&] { submit(queue, problem, staged.addresses()); };
  options.from_plan ? queue.run(queue.plan(call)) : call();
  return staged.fetch();
}

Failure check(Queue& queue, const Problem& problem, RunOptions options) {
  try {
    return verify(problem, run(queue, problem, options));
  } catch (const Error& error) {
    return std::string{"the library threw \""} + error.what() + "\"\nin " + describe(problem);
  }
}

}  // namespace shoal::testkit
