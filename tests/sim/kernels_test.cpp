// The body of a custom operation is held to what it declares. The faults are in process_test.cpp.

#include "sim/fixture.hpp"

#include <algorithm>

namespace shoal::test {
namespace {

OperationPart storing(double* to, Index count) {
  return on_host([=](HostContext&) { std::fill_n(to, count, 7.0); });
}

using Kernels = Sim;

TEST_F(Kernels, MustNotWritePastTheEndOfABuffer) {
  for (const MemoryKind kind : all_kinds) {
    Buffer<double> y{first, 100, kind};
    EXPECT_TRUE(passes([&] { first.run("fits", storing(y.data(), 100), writes(y)); }));
    EXPECT_TRUE(caught([&] { first.run("long", storing(y.data(), 101), writes(y)); },
                       {"out of bounds", "long at " + line(0), "800 bytes of", "within [800, "}));
    EXPECT_TRUE(
        caught([&] { first.run("far", storing(y.data() + 500, 1), writes(y)); }, {"past the end"}));
    EXPECT_TRUE(caught([&] { first.run("undeclared", storing(y.data(), 102)); },
                       {"out of bounds", "undeclared at " + line(0), "800 bytes of"}));
  }
}

TEST_F(Kernels, MustNotWriteWhatTheyDeclareOnlyAsRead) {
  for (const MemoryKind kind : all_kinds) {
    for (const Index count : {3, 5000}) {
      Buffer<double> y = filled(first, count, 1, kind);
      const auto second_element = y.span().subspan(1, 1);
      EXPECT_TRUE(passes(
          [&] { first.run("op", storing(y.data() + 1, 1), reads(y), writes(second_element)); }));
      EXPECT_TRUE(caught(
          [&] { first.run("op", storing(y.data() + 1, 2), reads(y), writes(second_element)); },
          {"declared only as read", "op at " + line(0), to_string(kind)}));
    }
  }
}

TEST_F(Kernels, MustNotBeGivenPageableMemory) {
  Doubles host(4);
  const OperationPart nothing = on_host([](HostContext&) {});
  EXPECT_TRUE(caught([&] { first.run("op", nothing, reads(std::span(host))); },
                     {"pageable", "reads a declared input"}));
  EXPECT_TRUE(caught([&] { first.run("op", nothing, writes(std::span(host))); },
                     {"pageable", "writes a declared output"}));
  EXPECT_TRUE(caught([&] { first.fill(host.data(), 4, 1.0); }, {"pageable", "fill at"}));
  Queue cpu{Device::host()};
  EXPECT_TRUE(passes([&] { cpu.run("op", nothing, writes(std::span(host))), cpu.sync(); }));
}

TEST_F(Kernels, MayWriteANeighbourThatAnAllocatorPutsBehindABuffer) {
  void* const slab = device.allocator()->allocate(4096, MemoryKind::device);
  {
    Queue own{device, std::make_shared<BumpAllocator>(slab)};
    Buffer<double> y{own, 10};
    Buffer<double> z{own, 10};
    own.run("both", storing(z.data(), 10), writes(y, z));
    own.run("undeclared", storing(y.data(), 10));
    EXPECT_EQ(download(own, z), Doubles(10, 7));
  }
  device.allocator()->deallocate(slab, 4096, MemoryKind::device);
}

}  // namespace
}  // namespace shoal::test
