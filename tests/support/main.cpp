// The entry point of every test program. SHOAL_DEVICE picks the device under test.

#include <shoal/shoal.hpp>

#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (std::getenv("SHOAL_CPU_ISA") != nullptr) {
    try {
      shoal::Device::host();
    } catch (const shoal::Unavailable& error) {
      std::cout << "skipped: " << error.what() << '\n';
      return 77;  // CTest's SKIP_RETURN_CODE: this processor lacks the instruction set
    }
  }
  return RUN_ALL_TESTS();
}
