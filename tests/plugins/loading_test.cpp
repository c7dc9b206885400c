#include "runtime/harness.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace shoal::test {
namespace {

TEST(Plugins, ABrokenOneIsReportedAndPassedOver) {
  for (const auto& fault : {std::pair{"missing", "is not there"},
                            {"truncated", "does not load"},
                            {"anonymous", "is no plugin"},
                            {"stale", "of version 0.0.0"},
                            {"throwing", "planted"}}) {
    in_fresh_process([&] {
      setenv("SHOAL_PLUGIN_DIR", (std::string{FAULTY_PLUGINS "/"} + fault.first).c_str(), 1);
      unsetenv("SHOAL_DEVICE");
      EXPECT_TRUE(mentions(backends().at(static_cast<std::size_t>(DeviceType::cuda)).reason,
                           {fault.second}));
      EXPECT_TRUE(throws<Unavailable>([] { Device::open("cuda"); }, {"cuda:0", fault.second}));
      EXPECT_EQ(Device::best(), Device::host());
    });
  }
}

TEST(Plugins, NoVendorLibraryIsLoadedUntilItIsAskedFor) {
  Queue queue{Device::host()};
  EXPECT_TRUE(multiplies(queue));
  std::ostringstream maps;
  maps << std::ifstream{"/proc/self/maps"}.rdbuf();
  EXPECT_TRUE(mentions(maps.str(), {"libshoal.so"}));
  for (const char* library :
       {"libshoal-", "libcud", "libcublas", "libamdhip", "libsycl", "libOpenCL"}) {
    EXPECT_FALSE(mentions(maps.str(), {library}));
  }
}

}  // namespace
}  // namespace shoal::test
