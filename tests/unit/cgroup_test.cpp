#include "support/cgroup.hpp"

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

}  // namespace
}  // namespace shoal::cgroup
