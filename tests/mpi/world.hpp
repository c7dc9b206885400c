// Every rank runs every test, so none may leave one early: these use EXPECT alone.
#pragma once

#include <shoal/mpi.hpp>

#include "runtime/harness.hpp"

#include <cstdlib>
#include <optional>

namespace shoal::test {

/// Sets a variable until its scope ends.
class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) {
      before_ = before;
    }
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

/// The ranks' place, which is found once.
const mpi::Placement& placement();

class World : public testing::Test {
 protected:
  World() {
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    last = size - 1;
  }

  /// Memory of some kind, or pageable, that holds `values` once the queue has run. On sim a call
  /// that did not wait for the queue would find NaN, or fault.
  template <class T>
  T* pending(std::optional<MemoryKind> kind, const std::vector<T>& values) {
    const auto source = std::make_shared<Buffer<T>>(queue, values.size(), MemoryKind::pinned);
    std::ranges::copy(values, source->data());
    const auto pageable = std::make_shared<std::vector<T>>(kind ? 0 : values.size());
    const auto buffer = std::make_shared<Buffer<T>>(queue, kind ? values.size() : 0,
                                                    kind.value_or(MemoryKind::device));
    T* const data = kind ? buffer->data() : pageable->data();
    queue.copy(source->data(), data, values.size());
    kept_.insert(kept_.end(), {source, pageable, buffer});
    return data;
  }

  /// Device memory for all, then a mix that differs from rank to rank, then the host's for all.
  [[nodiscard]] std::vector<std::optional<MemoryKind>> kinds() const {
    return {MemoryKind::device,
            rank % 4 == 0 ? std::nullopt
                          : std::optional(all_kinds.at(rank % 4 == 3 ? 3 : rank % 4 - 1)),
            std::nullopt};
  }

  void TearDown() override { queue.sync(); }

  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  int size = 1;
  int last = 0;
  Queue queue{placement().device};

 private:
  std::vector<std::shared_ptr<void>> kept_;
};

/// `count` numbers from `first` on.
inline Doubles run_of(double first, Index count) {
  Doubles values(count);
  std::ranges::generate(values, [&] { return first++; });
  return values;
}

}  // namespace shoal::test
