// Batches that are too long for the vendor's BLAS, and calls that it turns down.

#include "double/double.hpp"
#include "runtime/harness.hpp"
#include "vendor_test.hpp"

#include <cstdlib>

namespace shoal::test {
namespace {

constexpr int not_supported = is_cuda ? 15 : 2;
constexpr int execution_failed = is_cuda ? 13 : 6;
constexpr Index long_batch = 65535 + 40;

enum class Call : std::uint8_t { strided_gemm, pointer_gemm, grouped_gemm, trsm };

/// Each item is a 2x2 matrix that holds its number. A call that triples it in place shows
/// an item that was done twice or not at all.
testing::AssertionResult triples_each_item(Queue& queue, Call call, Index count) {
  Doubles values(4 * count);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const Index item = i / 4;
    values[i] = static_cast<double>(item + 1);
  }
  const auto b = uploaded(queue, values);
  auto c = uploaded(queue, values);
  const auto identity = uploaded(queue, Doubles{1, 0, 0, 1});
  const auto a = col_major(identity.data(), 2, 2);
  const auto all = strided(col_major(c.data(), 2, 2), 4, count);
  const Index cols_of_odd = call == Call::grouped_gemm ? 1 : 2;
  if (call == Call::strided_gemm) {
    gemm(queue, 2, a, strided(col_major(b.data(), 2, 2), 4, count), 1, all);
  } else if (call == Call::trsm) {
    trsm(queue, Side::left, Uplo::lower, Diag::non_unit, 3, a, all);
  } else {
    std::vector<Matrix<const double>> from;
    std::vector<Matrix<double>> to;
    for (Index i = 0; i < count; ++i) {
      from.push_back(col_major(b.data() + 4 * i, 2, i % 2 == 0 ? 2 : cols_of_odd));
      to.push_back(col_major(c.data() + 4 * i, 2, i % 2 == 0 ? 2 : cols_of_odd));
    }
    gemm(queue, 2, a, from, 1, to);
  }
  const Doubles found = download(queue, c);
  for (Index i = 0; i < std::ssize(values); ++i) {
    const bool in_view = i % 8 < 4 + 2 * cols_of_odd;
    if (found[i] != values[i] * (in_view ? 3 : 1)) {
      return testing::AssertionFailure() << "item " << i / 4 << " has " << found[i];
    }
  }
  return testing::AssertionSuccess();
}

std::vector<Call> calls_of_the_library() {
  return is_cuda
             ? std::vector{Call::strided_gemm, Call::pointer_gemm, Call::grouped_gemm, Call::trsm}
             : std::vector{Call::strided_gemm, Call::pointer_gemm};
}

void with_every_size_routed(const std::function<void(Queue&)>& body) {
  in_fresh_process([&] {
    setenv(is_cuda ? "SHOAL_CUDA_ROUTE" : "SHOAL_HIP_ROUTE", "library", 1);
    Queue queue;
    body(queue);
  });
}

TEST(LibraryDouble, ABatchThatIsLongerThanAGridIsSplit) {
  with_every_size_routed([](Queue& queue) {
    for (const Call call : calls_of_the_library()) {
      const int before = gpu_double::calls("a call of BLAS");
      EXPECT_TRUE(triples_each_item(queue, call, long_batch));
      EXPECT_EQ(gpu_double::calls("a call of BLAS") - before, 2);
    }
  });
}

TEST(LibraryDouble, ShoalsKernelsDoWhatItRefusesAndNoMore) {
  with_every_size_routed([](Queue& queue) {
    for (const Call call : calls_of_the_library()) {
      for (const Index count : {1, 6}) {
        gpu_double::fail_blas_call(0, not_supported);
        EXPECT_TRUE(triples_each_item(queue, call, count));
      }
    }
    gpu_double::fail_blas_call(1, not_supported);
    EXPECT_TRUE(triples_each_item(queue, Call::strided_gemm, long_batch));
  });
}

TEST(LibraryDouble, ACallThatMayHaveBegunIsNotRepeated) {
  with_every_size_routed([](Queue& queue) {
    gpu_double::fail_blas_call(0, execution_failed);
    EXPECT_TRUE(throws<DeviceError>([&] { triples_each_item(queue, Call::strided_gemm, 6); },
                                    {"strided gemm failed"}));
  });
}

TEST(LibraryDouble, AnIdleHandleKeepsNoStream) {
  in_fresh_process([] {
    const DeviceGuard guard{Device::best()};
    for (int round = 0; round < 2; ++round) {
      const UsersStream stream;
      Queue queue = Queue::adopt(Device::best(), stream.get());
      EXPECT_NE(queue.native<VendorContext>().blas_handle(), nullptr);
      EXPECT_NE(queue.native<VendorContext>().sparse_handle(), nullptr);
      EXPECT_TRUE(multiplies(queue, 128));
    }
    EXPECT_EQ(gpu_double::calls("a new handle"), 3);
  });
}

}  // namespace
}  // namespace shoal::test
