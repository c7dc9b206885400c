// The host touches memory that pending work uses, where no page can be protected.

#include "sim/fixture.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cmath>

namespace shoal::test {
namespace {

template <class Values>
bool is_poison(const Values& values) {
  return std::ranges::all_of(values, [](auto value) { return std::isnan(value); });
}

using EarlyReads = Sim;

TEST_F(EarlyReads, OfAPageableDestinationFindPoison) {
  Doubles host(1000, 5);
  first.copy(x.data(), host.data() + 1, 998);
  EXPECT_TRUE(is_poison(std::span(host).subspan(1, 998)));
  EXPECT_EQ(host.front() + host.back(), 10);
  first.sync();
  EXPECT_EQ(std::ranges::count(host, 1), 998);

  std::vector<float> narrow(3);
  std::vector<half> halves(3);
  std::vector<bf16> brains(3);
  convert(first, at(0, 3, 1), column(narrow.data(), 3));
  convert(first, at(0, 3, 1), column(halves.data(), 3));
  convert(first, at(0, 3, 1), column(brains.data(), 3));
  EXPECT_TRUE(is_poison(std::array<float, 3>{narrow[1], halves[1], brains[1]}));
  first.sync();
}

TEST_F(EarlyReads, FindTheOldContentsWherePendingWorkStillReadsThem) {
  Doubles host{5, 6, 7};
  first.copy(host.data(), x.data(), 2);
  scale(first, 2, x.data(), 3);
  first.copy(x.data(), host.data(), 3);
  EXPECT_EQ(host[0] + host[1], 11);
  EXPECT_TRUE(std::isnan(host[2]));
  first.sync();
  EXPECT_EQ(host, (Doubles{10, 12, 2}));
}

TEST_F(EarlyReads, OfPinnedAndUnifiedResultsFindPoison) {
  for (const MemoryKind kind : {MemoryKind::pinned, MemoryKind::unified}) {
    Buffer<double> y = filled(first, 3, 5, kind);
    first.sync();
    dot(first, at(0, 8, 1), at(0, 8, 1), y.span().first(1));
    scale(first, 2, y.data() + 1, 1);
    EXPECT_TRUE(is_poison(y.span().first(2)));
    EXPECT_EQ(y.data()[2], 5);
    EXPECT_EQ(download(first, y), (Doubles{8, 10, 5}));
  }
}

TEST_F(EarlyReads, FindPoisonBehindABodyWhichItselfDoesNot) {
  for (const bool declares : {false, true}) {
    double value = 5;
    const OperationPart body = on_host([&, data = x.data()](HostContext&) { *data = 2 * value; });
    declares ? first.run("twice", body, writes(at(0, 1, 1))) : first.run("twice", body);
    first.copy(x.data(), &value, 1);
    EXPECT_TRUE(std::isnan(value));
    first.sync();
    EXPECT_EQ(value, 10);
  }
}

TEST_F(EarlyReads, FindPoisonOnlyOnceTheHostFunctionsBeforeAreOver) {
  double value = 5;
  double seen = 0;
  const Hold hold{first};
  first.call([&] { seen = value; });
  first.copy(x.data(), &value, 1);
  const Event copied = first.record();
  EXPECT_EQ(value, 5);
  hold.release();
  second.wait(copied);
  second.sync();
  EXPECT_EQ(seen, 5);
  EXPECT_EQ(value, 1);
}

TEST_F(EarlyReads, LeaveNoPoisonIfTheWorkIsSkipped) {
  Doubles host{5, 0};
  Buffer<double> y = filled(first, 8192, 6, MemoryKind::pinned);
  double source = 0;
  first.sync();
  first.copy(&source, x.data(), 1);
  first.copy(x.data(), host.data(), 1);
  first.copy(x.data(), &host[1], 1);
  first.fill(y.data(), 1, 7.0);
  first.fill(y.data(), 8192, 7.0);
  source = 1;
  EXPECT_TRUE(throws<Hazard>([&] { first.sync(); }));
  EXPECT_EQ(host, (Doubles{5, 0}));
  EXPECT_EQ(download(first, y), Doubles(8192, 6));
}

using Destinations = Sim;

TEST_F(Destinations, ThatHaveBeenReusedAreReportedAndLeftAlone) {
  for (const int successor : {0, -1}) {
    std::vector<int> host(200);
    EXPECT_TRUE(caught(
        [&] {
          first.copy(static_cast<const void*>(x.data()), static_cast<void*>(host.data()), 800),
              std::ranges::fill(host, successor);
        },
        {"pageable destination", "copy at " + line(0), "[0, 800)", "changed or freed"}));
    EXPECT_EQ(host, Ints(200, successor));
  }
}

TEST_F(Destinations, AreWatchedBehindOtherWorkOnThem) {
  Doubles host(4, 5);
  const Action download = [&] { first.copy(x.data(), host.data(), 4); };
  const std::vector<Action> earlier{download, [&] { first.copy(x.data(), host.data(), 2); },
                                    [&] { first.copy(host.data(), x.data(), 4); },
                                    [&] { first.run(on_host([](HostContext&) {})); }};
  for (const Action& before : earlier) {
    EXPECT_TRUE(passes([&] { before(), download(); }));
    EXPECT_TRUE(caught([&] { before(), download(), host[3] = 9; }, {"changed"}));
    host[3] = 5;
  }
}

TEST_F(Destinations, ThatHaveBeenUnmappedAreReported) {
  void* pages = mmap(nullptr, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  first.copy(x.data(), static_cast<double*>(pages), 1024);
  munmap(pages, 8192);
  EXPECT_TRUE(caught([] {}, {"pageable destination", "changed or freed"}));
}

using PinnedMemory = Sim;

TEST_F(PinnedMemory, MustNotChangeUnderPendingWorkHoweverSmall) {
  for (const MemoryKind kind : {MemoryKind::pinned, MemoryKind::unified}) {
    Buffer<double> y = filled(first, 512, 2, kind);
    first.sync();
    double* const data = y.data();
    const Action upload = [&] { first.copy(data, x.data(), 511); };
    EXPECT_TRUE(caught([&] { upload(), data[510] += 1; },
                       {"the host changed", "reads the source", to_string(kind), "4088)"}));
    EXPECT_TRUE(passes([&] { upload(), data[511] += 1; }));
    EXPECT_TRUE(passes([&] { upload(), first.record().sync(), data[0] += 1; }));
    EXPECT_TRUE(passes([&] { first.call([=] { data[0] += 1; }), upload(); }));
    EXPECT_TRUE(passes([&] { first.run(on_host([=](HostContext&) { data[0] += 1; })), upload(); }));
    EXPECT_TRUE(passes([&] { scale(first, 2, data, 10), upload(); }));
    EXPECT_TRUE(
        caught([&] { scal(first, indirect(data), at(0, 4, 1)), *data += 1; }, {"reads alpha"}));
    EXPECT_TRUE(caught([&] { first.fill(data, 2, 1.0), data[1] = 3; }, {"writes the destination"}));
  }
}

TEST_F(PinnedMemory, IsWatchedOnBothSidesOfItsWholePages) {
  Buffer<double> y = filled(first, 10'000, 2, MemoryKind::pinned);
  Buffer<double> own{first, 10'000};
  first.sync();
  for (const Index i : {1, 9998}) {
    EXPECT_TRUE(caught([&] { first.copy(y.data() + 1, own.data(), 9998), y.data()[i] += 1; },
                       {"the host changed"}));
  }
}

}  // namespace
}  // namespace shoal::test
