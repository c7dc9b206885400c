#include "api/self_test.hpp"

#include "runtime/devices/device_state.hpp"
#include "runtime/queue/own_queue.hpp"
#include "support/format.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

#include <shoal/buffer.hpp>
#include <shoal/error.hpp>
#include <shoal/lapack.hpp>
#include <shoal/level1.hpp>
#include <shoal/level3.hpp>
#include <shoal/plan.hpp>
#include <shoal/queue.hpp>

#include <vector>

namespace shoal::runtime {
namespace {

// A lower triangle of ones, L, has whole numbers in L L^T, in that one's Cholesky factor and at
// each step between. Two sizes make a mixed batch, whose descriptors have to be uploaded.
void run_self_test(const Device& device) {
  constexpr Index ld = 20;
  constexpr Index size = 2 * ld * ld;
  const auto items = [](float* data) {
    return std::vector{col_major(data, 3, 3, ld), col_major(data + ld * ld, ld, ld)};
  };
  std::vector<float> lower(size);
  std::vector<float> found(size);
  std::vector<float> expected(size);
  for (const Matrix<float>& item : items(lower.data())) {
    const Index first = item.data - lower.data();
    for (Index j = 0; j < item.cols; ++j) {
      for (Index i = 0; i < item.rows; ++i) {
        lower[first + i + j * ld] = i >= j ? 1 : 0;
        expected[first + i + j * ld] = i <= j ? 1 : 0;
      }
    }
  }

  Queue queue{device, device.allocator()};  // so the shared pools show nothing of it
  queue.set_name("self-test");
  Buffer<float> l{queue, size};
  Buffer<float> a{queue, size};
  Buffer<float> factor{queue, size};
  Buffer<std::int32_t> info{queue, 2};
  queue.copy(lower.data(), l.data(), size);
  const Plan plan = queue.plan([&] {
    queue.fill(a.data(), size, 0);
    gemm(queue, 1, items(l.data()), transposed(items(l.data())), 0, items(a.data()));
    queue.copy(a.data(), factor.data(), size);
    potrf(queue, Uplo::lower, items(factor.data()), info.span());
  });
  queue.run(plan);
  queue.fork(2);
  queue.revolve();
  trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 1, items(factor.data()), items(a.data()));
  queue.join();
  queue.copy(a.data(), found.data(), size);
  queue.sync();
  if (found != expected) {
    throw DeviceError("a product, its Cholesky factor and a solve with that gave a wrong result");
  }
}

}  // namespace

bool is_untested_on_hardware(DeviceType type) {
  return type != DeviceType::cpu && type != DeviceType::reference && type != DeviceType::sim;
}

// Threads that come at once each run it, so that none holds a lock while the device works.
bool passes_self_test(const Device& device) {
  std::atomic<Verdict>& verdict = detail::Access::state(device)->self_test;
  if (verdict.load() == Verdict::none) {
    try {
      const InsideQueue own_place(
          &verdict);  // even in a parallel body: a GPU's queue needs no pool
      run_self_test(device);
      verdict.store(Verdict::passed);
      logging::write(logging::Level::info,
                     formatted("{} passed its self-test", to_string(device.id())));
    } catch (const OutOfMemory& error) {  // it may be full only for now
      logging::write(logging::Level::info, error.what());
    } catch (const Error& error) {
      verdict.store(Verdict::failed);
      warn(formatted("{0} failed its self-test and is passed over (`shoal check --device {0} "
                     "--json` makes a report)",
                     to_string(device.id())),
           error.what());
    }
  }
  return verdict.load() == Verdict::passed;
}

}  // namespace shoal::runtime
