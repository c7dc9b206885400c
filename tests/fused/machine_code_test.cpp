// Which way the CPU takes, and what becomes of its machine code.

#include "fused/fixture.hpp"

#include <gmock/gmock.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace {

std::atomic<bool> refuses_code{false};
std::atomic<int> writable_code{0};

}  // namespace

// It takes the place of the C library's, as a system with a strict policy would.
extern "C" int mprotect(void* addr, std::size_t len, int prot) noexcept {
  writable_code += (prot & PROT_EXEC) != 0 && (prot & PROT_WRITE) != 0 ? 1 : 0;
  if (refuses_code && (prot & PROT_EXEC) != 0) {
    errno = EACCES;
    return -1;
  }
  return static_cast<int>(syscall(SYS_mprotect, addr, len, prot));
}

namespace shoal::test {
namespace {

using testing::EndsWith;

/// Squares 64 matrices of ones and adds `number`, and returns what the trace says of it.
std::string way_at(Index n, double number = 1) {
  Queue queue;
  Stack<double> x(queue, n, n, Doubles(64 * n * n, 1));
  const Plan plan = fuse(queue, [&](auto& a) { a = a * a + number; }, x.all());
  const KernelLog log;
  queue.run(plan);
  EXPECT_THAT(x.values(), testing::Each(static_cast<double>(n) + number));
  return log.all().front();
}

const char* best_way() {
  return SHOAL_MACHINE_CODE && Device::host().info().kernels.starts_with("avx")
             ? "machine code"
             : "an item in each lane";
}

bool has_generator() { return best_way() == std::string_view("machine code"); }

/// Of the memory that is executable and belongs to no file.
Index executable_bytes() {
  std::ifstream maps("/proc/self/maps");
  Index bytes = 0;
  for (std::string line; std::getline(maps, line);) {
    std::istringstream fields(line);
    std::uintptr_t begin = 0;
    std::uintptr_t end = 0;
    char dash = 0;
    std::string rights;
    fields >> std::hex >> begin >> dash >> end >> rights;
    EXPECT_FALSE(rights.starts_with("rwx")) << line;
    bytes += rights[2] == 'x' && line.find_first_of("/[") == std::string::npos
                 ? static_cast<Index>(end - begin)
                 : 0;
  }
  return bytes;
}

TEST(Ways, SmallItemsGoIntoLanesAndLargeOnesStepByStep) {
  EXPECT_THAT(way_at(4), EndsWith(best_way()));
  EXPECT_THAT(way_at(150), EndsWith("step by step"));
}

TEST(Ways, TheVariableChoosesAndTheLogTells) {
  in_fresh_process(
      [] {
        setenv("SHOAL_FUSE", "lanes", 1);
        setenv("SHOAL_LOG", "debug", 1);
        EXPECT_THAT(way_at(4), EndsWith("an item in each lane"));
        EXPECT_EQ(executable_bytes(), 0);
      },
      "fuse[^\n]*an item in each lane");
}

TEST(Ways, AMistakeInTheVariableIsNamed) {
  in_fresh_process([] {
    setenv("SHOAL_FUSE", "jit", 1);
    EXPECT_TRUE(refused([] { way_at(4); }, {"SHOAL_FUSE", "\"jit\"", "code, lanes or steps"}));
  });
}

TEST(MachineCode, WhereTheSystemRefusesItTheKernelsServe) {
  refuses_code = true;
  EXPECT_THAT(way_at(5, 0.25), EndsWith("an item in each lane"));
  refuses_code = false;
}

TEST(MachineCode, IsCachedBoundedAndNeverWritable) {
  way_at(6);
  const Index one = executable_bytes();
  EXPECT_EQ(one > 0, has_generator());
  way_at(6);
  EXPECT_EQ(executable_bytes(), one);
  for (int number = 2; number < 150; ++number) {
    way_at(20, number);
  }
  EXPECT_LE(executable_bytes(), Index{8} << 20);
  EXPECT_EQ(writable_code, 0);
}

/// Multiplies a list of matrices of ones, with `shapes` different leading dimensions.
void multiply_list(Queue& queue, Index shapes, Index first_ld = 3, bool from_plan = false) {
  const Buffer<double> inputs = filled(queue, 3 * (first_ld + shapes), 1);
  Buffer<double> outputs = filled(queue, 9 * shapes, 0);
  std::vector<Matrix<const double>> a;
  std::vector<Matrix<double>> c;
  for (Index i = 0; i < shapes; ++i) {
    a.push_back(col_major(inputs.data(), 3, 3, first_ld + i));
    c.push_back(col_major(outputs.data() + 9 * i, 3, 3));
  }
  const auto call = [&] { gemm(queue, 1, a, a, 0, c); };
  from_plan ? queue.run(queue.plan(call)) : call();
  ASSERT_THAT(download(queue, outputs), testing::Each(3));
}

TEST(BlasCode, IsMadeForAShapeThatRecursOrIsPlannedAndForNoOther) {
  for (const bool from_plan : {false, true}) {
    in_fresh_process([from_plan] {
      Queue queue;
      multiply_list(queue, 50);
      EXPECT_EQ(executable_bytes(), 0);
      for (int call = 0; call < (from_plan ? 1 : 300); ++call) {
        multiply_list(queue, 50, 3, from_plan);
      }
      EXPECT_EQ(executable_bytes() > 0, has_generator());
      EXPECT_LT(executable_bytes(), 25 * 4096);  // kernels share their pages
      EXPECT_EQ(writable_code, 0);
      in_child([&] { multiply_list(queue, 60, 3, true); });
    });
  }
}

TEST(BlasCode, OfOldShapesMakesWayButStaysWithItsPlan) {
  in_fresh_process([] {
    Queue queue{Device::host(), Mode::immediate};
    const Buffer<double> ones = filled(queue, 4, 1);
    Buffer<double> sums = filled(queue, 4, 0);
    const std::vector a{col_major(ones.data(), 2, 2)};
    const std::vector c{col_major(sums.data(), 2, 2)};
    const Plan plan = queue.plan([&] { gemm(queue, 1, a, a, 0, c); });
    Index most = 0;
    for (Index round = 0; round < 6; ++round) {
      multiply_list(queue, 5000, 3 + 5000 * round, true);
      most = round == 1 ? 2 * executable_bytes() : most;
    }
    EXPECT_LE(executable_bytes(), most);
    queue.run(plan);
    EXPECT_THAT(download(queue, sums), testing::Each(2));
  });
}

TEST(BlasCode, CanBeTurnedOffByTheUserOrTheSystem) {
  for (const auto& [name, value] : {std::pair("SHOAL_BLAS_CODE", "never"),
                                    {"SHOAL_FUSE", "lanes"},
                                    {"SHOAL_BLAS_CODE", "always"}}) {
    in_fresh_process([variable = name, word = std::string(value)] {
      setenv(variable, word.c_str(), 1);
      refuses_code = word == "always";
      Queue queue;
      multiply_list(queue, 50, 3, true);
      multiply_list(queue, 50);
      EXPECT_EQ(executable_bytes(), 0);
    });
  }
}

TEST(BlasCode, AMistakeInTheVariableIsNamed) {
  in_fresh_process([] {
    setenv("SHOAL_BLAS_CODE", "jit", 1);
    EXPECT_TRUE(refused([] { Queue{}; }, {"SHOAL_BLAS_CODE", "\"jit\"", "always or never"}));
  });
}

TEST(MachineCode, SurvivesAFork) {
  Queue queue;
  Stack<double> x(queue, 3, 3, Doubles(900, 1));
  const Plan plan = fuse(queue, [](auto& a) { a = a * a; }, x.all());
  queue.run(plan);
  queue.sync();
  in_child([&] {
    queue.run(plan);
    EXPECT_THAT(x.values(), testing::Each(27));
    EXPECT_THAT(way_at(7, 0.5), EndsWith(best_way()));
  });
}

}  // namespace
}  // namespace shoal::test
