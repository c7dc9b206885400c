// libshoal-batch, linked into a program that has no other BLAS. mkl_test.cpp has every routine.

#include "runtime/harness.hpp"

#include <filesystem>

extern "C" {
int omp_get_thread_num();  // clang-tidy has no omp.h
void omp_set_num_threads(int);
void cblas_dgemm_batch(int, const int*, const int*, const int*, const int*, const int*,
                       const double*, const double**, const int*, const double**, const int*,
                       const double*, double**, const int*, int, const int*);
void cblas_dgemm_batch_strided(int, int, int, int, int, int, double, const double*, int, int,
                               const double*, int, int, double, double*, int, int, int);
void dgetri_oop_batch_strided(const int*, const double*, const int*, const int*, const int*,
                              const int*, double*, const int*, const int*, const int*, int*);
}

namespace shoal::test {
namespace {

constexpr int by_columns = 102;
constexpr int no_trans = 111;

bool squares_ones(int n, int count) {
  const Doubles a(n * n, 1);
  Doubles c(a.size() * count);
  cblas_dgemm_batch_strided(by_columns, no_trans, no_trans, n, n, n, 1, a.data(), n, 0, a.data(), n,
                            0, 0, c.data(), n, n * n, count);
  return c == Doubles(c.size(), n);
}

/// C = A B + C on 2x2 items, in one group.
void accumulate(std::vector<const double*> a, std::vector<const double*> b,
                std::vector<double*> c) {
  const int two = 2;
  const double one = 1;
  const int count = static_cast<int>(c.size());
  cblas_dgemm_batch(by_columns, &no_trans, &no_trans, &two, &two, &two, &one, a.data(), &two,
                    b.data(), &two, &one, c.data(), &two, 1, &count);
}

Index thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(BatchLibrary, InsideAParallelRegionEachThreadComputesAlone) {
  in_fresh_process([] {
    setenv("SHOAL_NUM_THREADS", "4", 1);
    int right = 0;
    Index before = 0;
#pragma omp parallel num_threads(3) reduction(+ : right)
    {
#pragma omp single
      before = thread_count();
      for (int round = 0; round < 5; ++round) {
        right += squares_ones(16 + omp_get_thread_num(), 500) ? 1 : 0;
      }
    }
    EXPECT_EQ(right, 15);
    EXPECT_EQ(thread_count(), before);
    EXPECT_TRUE(squares_ones(32, 2000));
    EXPECT_GT(thread_count(), before);
  });
}

TEST(BatchLibrary, ItKeepsToTheProgramsLimitOfThreads) {
  in_fresh_process([] {
    unsetenv("SHOAL_NUM_THREADS");
    unsetenv("MKL_NUM_THREADS");
    omp_set_num_threads(1);
    const Index before = thread_count();
    EXPECT_TRUE(squares_ones(32, 2000));
    EXPECT_EQ(thread_count(), before);
  });
}

TEST(BatchLibrary, ThreadsThatAreNotOpenMPsShareThePoolAndAChildGoesOn) {
  on_threads(4, [](int thread) { EXPECT_TRUE(squares_ones(20 + thread, 1000)); });
  in_child([] { EXPECT_TRUE(squares_ones(24, 1000)); });
}

TEST(BatchLibrary, OutputsThatMeetAreComputedInOrderAndAsIfInputsWereReadFirst) {
  const Doubles a{1, 2, 3, 4};
  Doubles c(4);
  accumulate({a.data(), a.data()}, {a.data(), a.data()}, {c.data(), c.data()});
  EXPECT_EQ(c, (Doubles{14, 20, 30, 44}));
  c = a;
  accumulate({c.data()}, {c.data()}, {c.data()});
  EXPECT_EQ(c, (Doubles{8, 12, 18, 26}));
}

TEST(BatchLibrary, WithoutAHandlerItPrintsAndWritesNothing) {
  in_fresh_process(
      [] {
        const Doubles a(4, 1);
        Doubles c(8, 7);
        cblas_dgemm_batch_strided(by_columns, no_trans, no_trans, 2, 2, 2, 1, a.data(), 1, 0,
                                  a.data(), 2, 0, 0, c.data(), 2, 4, 1);
        accumulate({a.data(), nullptr}, {a.data(), a.data()}, {c.data(), &c[4]});
        EXPECT_EQ(c, Doubles(8, 7));
      },
      "Parameter 9 was incorrect on entry to cblas_dgemm_batch_strided.*item 1: A.*null");
}

TEST(BatchLibrary, AnInverseReportsItsZeroPivot) {
  const Doubles factors{2, 0};
  const Ints pivots{1, 1};
  Doubles inverses(2);
  Ints info(2, 9);
  const int one = 1;
  const int two = 2;
  dgetri_oop_batch_strided(&one, factors.data(), &one, &one, pivots.data(), &one, inverses.data(),
                           &one, &one, &two, info.data());
  EXPECT_EQ(inverses[0], 0.5);
  EXPECT_EQ(info, (Ints{0, 1}));
}

}  // namespace
}  // namespace shoal::test
