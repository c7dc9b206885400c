// Calls whose operands lie between pages that fault when they are touched.
#pragma once

#include "routines/fenced_memory.hpp"
#include "routines/fixture.hpp"

#include <sys/mman.h>

#include <array>

namespace shoal::testkit {

using Edge = FencedMemory::Edge;
inline constexpr std::array both_edges{Edge::first_byte, Edge::last_byte};

struct Fences {
  Edge edge = Edge::last_byte;
  /// Around every column, or row, of a packed strided batch, instead of around the whole operand.
  bool around_lines = false;
  Index min_pitch = 0;
  int input_protection = PROT_READ;
};

testing::AssertionResult agrees_between_fences(EveryRoutine& test, Recipe recipe,
                                               const Fences& fences);

#define REQUIRE_HOST_POINTERS()                               \
  if (const DeviceType on = queue().device().id().type;       \
      on != DeviceType::cpu && on != DeviceType::reference) { \
    GTEST_SKIP() << "guard pages need a device on the host";  \
  }

}  // namespace shoal::testkit
