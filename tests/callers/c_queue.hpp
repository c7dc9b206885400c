#pragma once

#include "runtime/harness.hpp"

#include <shoal/shoal.h>

namespace shoal::test {

inline testing::AssertionResult succeeds(shoal_status status) {
  return status == SHOAL_SUCCESS ? testing::AssertionSuccess()
                                 : testing::AssertionFailure() << shoal_last_error();
}

inline testing::AssertionResult fails(shoal_status status,
                                      std::initializer_list<std::string_view> words,
                                      shoal_status wanted = SHOAL_INVALID_ARGUMENT) {
  return status == wanted ? mentions(shoal_last_error(), words)
                          : testing::AssertionFailure() << "the status is " << status;
}

/// A queue of the C API on the device under test.
class CQueue : public testing::Test {
 public:
  CQueue() {
    EXPECT_TRUE(succeeds(shoal_device_open(nullptr, &device)));
    EXPECT_TRUE(succeeds(shoal_queue_create(device, SHOAL_ASYNCHRONOUS, &q)));
  }
  ~CQueue() override { shoal_queue_destroy(q); }

 protected:
  shoal_device device = nullptr;
  shoal_queue q = nullptr;
};

}  // namespace shoal::test
