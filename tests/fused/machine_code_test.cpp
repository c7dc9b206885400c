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
  EXPECT_EQ(one > 0, best_way() == std::string_view("machine code"));
  way_at(6);
  EXPECT_EQ(executable_bytes(), one);
  for (int number = 2; number < 150; ++number) {
    way_at(20, number);
  }
  EXPECT_LE(executable_bytes(), Index{8} << 20);
  EXPECT_EQ(writable_code, 0);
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
