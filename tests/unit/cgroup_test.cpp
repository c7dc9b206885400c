#include "support/host/cgroup.hpp"

#include "support/host/host_memory.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

namespace shoal::cgroup {
namespace {

namespace fs = std::filesystem;

class Cgroup : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root()); }

  static fs::path root() {
    return fs::path(testing::TempDir()) / ("shoal-cgroup-" + std::to_string(getpid()));
  }

  static void write(const char* file, const char* text) {
    fs::create_directories((root() / file).parent_path());
    std::ofstream(root() / file) << text;
  }
};

TEST_F(Cgroup, NoFilesMeanNoLimit) { EXPECT_EQ(cpu_limit(root()), std::nullopt); }

TEST_F(Cgroup, TheTightestQuotaOfAnyAncestorCountsAndIsRoundedUp) {
  write("proc/self/cgroup", "0::/pod/job\n");
  write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_limit(root()), std::nullopt);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(cpu_limit(root()), 3);
}

TEST_F(Cgroup, VersionOneIsFoundWhenTheContainerHidesItsPath) {
  write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cpu_limit(root()), std::nullopt);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(cpu_limit(root()), 1);
}

TEST_F(Cgroup, GarbageIsNoLimit) {
  write("proc/self/cgroup", "nonsense\n0::/\n");
  write("sys/fs/cgroup/cpu.max", "100000 0\n");
  EXPECT_EQ(cpu_limit(root()), std::nullopt);
}

TEST_F(Cgroup, TheHostsMemoryIsUnknownUntilTheSystemTellsIt) {
  EXPECT_FALSE(host_memory(root()).free || host_memory(root()).total);
  write("proc/meminfo", "MemTotal:  1000 kB\nMemFree: 1 kB\nSwapFree: 0 kB\n");
  EXPECT_EQ(host_memory(root()).total, 1024000);
  EXPECT_EQ(host_memory(root()).free, std::nullopt);
  EXPECT_FALSE(host_memory(root()).oversubscribes);
}

TEST_F(Cgroup, TheHostsMemoryStaysWithinTheTightestContainer) {
  write("proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 500 kB\nSwapFree: 8 kB\n");
  write("proc/self/cgroup", "0::/pod/job\n");
  write("sys/fs/cgroup/pod/job/memory.max", "max\n");
  EXPECT_EQ(host_memory(root()).free, 512000);
  EXPECT_TRUE(host_memory(root()).oversubscribes);

  write("sys/fs/cgroup/pod/job/memory.max", "9000\n");
  EXPECT_EQ(host_memory(root()).total, 9000);
  EXPECT_EQ(host_memory(root()).free, std::nullopt) << "its use is not known";
  write("sys/fs/cgroup/pod/job/memory.current", "5000\n");
  write("sys/fs/cgroup/pod/job/memory.stat", "active_file 7\ninactive_file 2000\n");
  EXPECT_EQ(host_memory(root()).free, 6000);
  write("sys/fs/cgroup/pod/memory.max", "20000\n");
  write("sys/fs/cgroup/pod/memory.current", "19000\n");
  EXPECT_EQ(host_memory(root()).total, 9000);
  EXPECT_EQ(host_memory(root()).free, 1000);
  EXPECT_FALSE(host_memory(root()).oversubscribes);
}

TEST_F(Cgroup, VersionOneLimitsMemoryUnlessItsNumberIsHuge) {
  write("proc/meminfo", "MemTotal: 1000 kB\nMemAvailable: 500 kB\n");
  write("proc/self/cgroup", "4:memory:/docker/1f\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/memory.usage_in_bytes", "9500\n");
  EXPECT_EQ(host_memory(root()).total, 1024000);
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
  EXPECT_EQ(host_memory(root()).total, 9000);
  EXPECT_EQ(host_memory(root()).free, 0);
}

}  // namespace
}  // namespace shoal::cgroup
