#include "runtime/threads/guest_workers.hpp"

#include "runtime/threads/compute_pool.hpp"
#include "support/fork.hpp"
#include "support/text.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <limits>

namespace shoal::runtime {
namespace {

constexpr int unlimited = std::numeric_limits<int>::max();

// The first number of a list such as "4,2". The variable is another library's, and so is any
// complaint about it.
int limit_in(const char* variable) {
  const std::string text = environment(variable).value_or("");
  const std::int64_t number = parse_integer(text.substr(0, text.find(','))).value_or(0);
  return number > 0 && number < unlimited ? static_cast<int>(number) : unlimited;
}

class GuestWorkers final : public backend::Workers {
 public:
  [[nodiscard]] int threads() const noexcept override {
    if (in_parallel_ != nullptr && in_parallel_() != 0) {
      return 1;
    }
    const int limit = fixed_                    ? unlimited
                      : mkl_limit_ < unlimited  ? mkl_limit_
                      : max_threads_ != nullptr ? max_threads_()
                                                : openmp_limit_;
    return std::clamp(limit, 1, pool_.threads());
  }

  void parallel(Index count, backend::Duration duration, detail::FunctionRef<Index> task) override {
    const int most = count > 1 ? threads() : 1;
    const auto on_pool = [&] {
      if (most == pool_.threads() || count <= most) {
        pool_.parallel(count, duration, task);
        return;
      }
      std::atomic<Index> next = 0;
      pool_.parallel(most, duration, [&](Index /*thread*/) {
        for (Index i = next++; i < count; i = next++) {
          task(i);
        }
      });
    };
    if (most == 1 || !ComputePool::instance().try_run(nullptr, on_pool)) {
      backend::Serial::instance().parallel(count, duration, task);
    }
  }

 private:
  using Query = int();
  // Shoal links no OpenMP, so it asks the program's own, if that has one.
  static Query* openmp(const char* name) {
    return reinterpret_cast<Query*>(dlsym(RTLD_DEFAULT, name));
  }

  backend::Workers& pool_ = ComputePool::workers();
  Query* in_parallel_ = openmp("omp_in_parallel");
  Query* max_threads_ = openmp("omp_get_max_threads");
  bool fixed_ = environment("SHOAL_NUM_THREADS").has_value();
  int mkl_limit_ = limit_in("MKL_NUM_THREADS");
  int openmp_limit_ = limit_in("OMP_NUM_THREADS");
};

}  // namespace

backend::Workers& guest_workers() { return immortal<GuestWorkers>(); }

}  // namespace shoal::runtime
