// Planted races and mistakes of lifetime, each beside its corrected twins.

#include "sim/fixture.hpp"

#include <sys/mman.h>

namespace shoal::test {
namespace {

using Races = Sim;

TEST_F(Races, AreReportedWithBothCallsTheBufferTheBytesAndTheFix) {
  Buffer<double> y{first, 100};
  const std::string allocation = line(-1);
  const Action write = [&] { first.fill(y.data() + 10, 20, 1.0); };
  const std::string writer = "fill at " + line(-1) + ", on producer (sim:0), writes";
  const Action read = [&] { second.copy(y.data() + 20, x.data(), 30); };
  const std::string reader = "copy at " + line(-1) + ", on consumer (sim:0), reads";
  EXPECT_TRUE(caught(
      [&] { write(), read(); },
      {"race: two queues", writer, reader, "800 bytes of device memory",
       "allocated at " + allocation, "[160, 240)", "make consumer wait()", "sync() producer"}));
}

TEST_F(Races, NeedAWriteAndEndWithAnyOrdering) {
  const Action read = [&] { first.copy(x.data(), x.data() + 100, 10); };
  const Action write = [&] { first.fill(x.data(), 10, 2.0); };
  const Action then_read = [&] { second.copy(x.data() + 9, x.data() + 200, 1); };
  const Action then_write = [&] { second.fill(x.data() + 9, 1, 3.0); };
  Queue host{Device::host()};
  Queue now{Device::host(), Mode::immediate};
  Queue far{Device::open("sim:1")};
  const auto through = [&](Queue& middle) {
    return [&] {
      middle.wait(first.record());
      second.wait(middle.record());
    };
  };
  const std::vector<Action> orderings{
      [&] { second.wait(first.record()); },
      [&] { first.sync(); },
      [&] { first.record().sync(); },
      [&] { device.sync(); },
      [&] { EXPECT_TRUE(eventually([event = first.record()] { return event.ready(); })); },
      [&] { on_threads(1, [&](int) { first.sync(); }); },
      [&] { second.call([event = first.record()] { event.sync(); }); },
      [&] { now.wait(first.record()); },
      through(host),
      through(far)};

  EXPECT_TRUE(passes([&] { read(), then_read(); }));
  for (const auto& pair : {std::pair{read, then_write}, {write, then_read}, {write, then_write}}) {
    EXPECT_TRUE(caught([&] { pair.first(), pair.second(); }, {"race", "[72, 80)"}));
    for (const Action& order : orderings) {
      EXPECT_TRUE(passes([&] { pair.first(), order(), pair.second(); }))
          << &order - orderings.data();
    }
  }
}

TEST_F(Races, AreDecidedByOrderAndNotByWhatHasRun) {
  const Gate ran;
  Queue third{device};
  const std::vector<Action> near_misses{[&] { first.wait(second.record()); },
                                        [&] { std::ignore = first.record(); },
                                        [&] { std::ignore = first.record().ready(); },
                                        [&] { second.sync(); },
                                        [&] { third.wait(first.record()); },
                                        [&] { Device::open("sim:1").sync(); },
                                        [&] { second.call([] {}); },
                                        [&] {
                                          first.run("polled", on_host([](HostContext&) {}));
                                          std::ignore = first.record().ready();
                                        },
                                        [&] {
                                          first.call([=] { ran.open(); });
                                          EXPECT_TRUE(ran.wait());
                                        },
                                        [&] {
                                          for (int i = 0; i < 3000; ++i) {
                                            first.fill(x.data() + 1 + i % 1000, 1, 0.0);
                                          }
                                        }};
  for (const Action& between : near_misses) {
    const Event too_early = first.record();
    EXPECT_TRUE(caught(
        [&] {
          first.fill(x.data(), 1, 2.0);
          second.wait(too_early);
          between();
          second.fill(x.data(), 1, 3.0);
        },
        {"race"}))
        << &between - near_misses.data();
  }
}

TEST_F(Races, AreFoundBetweenLanesUntilTheJoin) {
  const auto two_writes = [&](Index offset) {
    first.fill(x.data(), 16, 0.0);
    first.fork(2);
    first.fill(x.data(), 8, 2.0);
    first.revolve();
    first.fill(x.data() + offset, 8, 3.0);
    first.join();
    first.fill(x.data(), 16, 4.0);
  };
  EXPECT_TRUE(
      caught([&] { two_writes(7); }, {"two lanes", "lane 1 of producer", "[56, 64)", "join()"}));
  first.join();
  EXPECT_TRUE(passes([&] { two_writes(8); }));

  const Plan racy = first.plan([&] { two_writes(7); });
  EXPECT_TRUE(caught([&] { first.run(racy); }, {"two lanes"}));
  const Plan sound = first.plan([&] { two_writes(8); });
  EXPECT_TRUE(passes([&] { first.run(sound), first.run(sound); }));
  EXPECT_TRUE(caught([&] { first.run(sound), second.fill(x.data(), 1, 0.0); }, {"two queues"}));
}

TEST_F(Races, AreFoundInEveryKindOfMemory) {
  Queue host{Device::host()};
  for (const MemoryKind kind : all_kinds) {
    Buffer<double> y{first, 4, kind};
    for (Queue* other : {&second, &host}) {
      EXPECT_TRUE(caught([&] { first.fill(y.data(), 4, 1.0), other->copy(y.data(), x.data(), 4); },
                         {"race", to_string(kind) + " memory"}));
    }
  }
  Doubles pageable(4);
  EXPECT_TRUE(caught(
      [&] { first.copy(x.data(), pageable.data(), 4), second.copy(x.data(), &pageable[3], 1); },
      {"race", "pageable"}));
}

TEST_F(Races, AreFoundInWhatOperationsDeclare) {
  const OperationPart nothing = on_host([](HostContext&) {});
  const auto after_fill = [&](const auto&... declarations) {
    return [=, this] {
      first.fill(x.data() + 4, 4, 2.0);
      second.run("stencil", nothing, declarations...);
    };
  };
  EXPECT_TRUE(caught(after_fill(reads(x)), {"race", "stencil", "reads a declared input"}));
  EXPECT_TRUE(caught(after_fill(writes(strided(at(0, 1, 1), 7, 2))), {"race", "[56, 64)"}));
  EXPECT_TRUE(passes(after_fill(writes(at(0, 4, 3, 8)), reads(x.span().subspan(8)))));
  EXPECT_TRUE(passes(after_fill()));
}

TEST_F(Races, IncludeIndirectScalars) {
  EXPECT_TRUE(caught(
      [&] {
        first.fill(x.data() + 500, 1, 2.0);
        gemm(second, indirect(x.data() + 500), at(0, 2, 2), at(0, 2, 2), 0, at(10, 2, 2));
      },
      {"race", "reads alpha"}));
}

TEST_F(Races, IncludeAnAllocationThatItsQueueHasNotReached) {
  const auto use_new = [&](bool ordered) {
    first.fork(2);
    first.revolve();
    first.fill(x.data(), 1, 0.0);
    first.join();
    Buffer<double> y{first, 1};
    second.wait(ordered ? first.record() : Event{});
    second.fill(y.data(), 1, 0.0);
    second.sync();
  };
  EXPECT_TRUE(caught([&] { use_new(false); }, {"race", "allocation"}));
  EXPECT_TRUE(passes([&] { use_new(true); }));
}

TEST_F(Races, LeaveTheRefusedCallUndone) {
  EXPECT_TRUE(
      caught([&] { first.fill(x.data(), 1, 2.0), second.fill(x.data(), 2, 3.0); }, {"race"}));
  EXPECT_EQ(download(second, x.data(), 2), (Doubles{2, 1}));
}

using Lifetimes = Sim;

TEST_F(Lifetimes, UseAfterReleaseIsCaughtThoughTheMemoryIsInUseAgain) {
  for (const MemoryKind kind : all_kinds) {
    auto* stale = static_cast<double*>(first.allocate(80, kind));
    EXPECT_TRUE(passes([&] { first.fill(stale, 10, 1.0); }));
    first.deallocate(stale);
    const std::string release = "released at " + line(-1);
    for (int round = 0; round < 100; ++round) {
      EXPECT_NE((Buffer<double>{first, 10, kind}.data()), stale);
    }
    const Buffer<double> successor{first, 10, kind};
    EXPECT_TRUE(
        caught([&] { first.fill(stale, 10, 1.0); }, {"use after release", release, line(0)}));
    EXPECT_TRUE(caught([&] { scale(second, 2, stale + 9, 1); }, {"use after release", "[72, 80)"}));
  }
}

TEST_F(Lifetimes, APlanKeepsOnlyWhatWasAllocatedInIt) {
  Buffer<double> older{first, 4};
  const Plan plan = first.plan([&] {
    const Buffer<double> own = filled(first, 4, 1);
    first.copy(own.data(), older.data(), 4);
  });
  EXPECT_TRUE(passes([&] { first.run(plan); }));
  older = {};
  EXPECT_TRUE(refused([&] { first.run(plan); }, {"released", "the destination"}));
}

TEST_F(Lifetimes, AWorkspaceThatHasGrownIsReleased) {
  double* old = first.workspace<double>(4).data();
  EXPECT_TRUE(
      passes([&] { first.fill(old, 4, 1.0), std::ignore = first.workspace<double>(4000); }));
  EXPECT_TRUE(caught([&] { first.fill(old, 4, 1.0); }, {"use after release"}));
}

TEST_F(Lifetimes, ABufferMustNotGoWhileAnotherQueueUsesIt) {
  const auto borrow = [&](const Action& before_release) {
    Buffer<double> y = filled(first, 10, 1);
    second.wait(first.record());
    second.copy(y.data() + 2, x.data(), 3);
    before_release();
  };
  EXPECT_TRUE(caught([&] { borrow([] {}); }, {"released while another queue", "copy at " + line(-3),
                                              "[16, 40)", "make producer wait()"}));
  borrow([] {});
  EXPECT_TRUE(throws<Hazard>([&] { second.sync(); })) << "whichever is synced first";
  EXPECT_TRUE(caught([&] { borrow([&] { first.call([] {}); }); }, {"released while"}));

  EXPECT_TRUE(passes([&] { borrow([&] { first.wait(second.record()); }); }));
  EXPECT_TRUE(passes([&] { borrow([&] { second.sync(); }); }));
  EXPECT_TRUE(
      passes([&] { borrow([&] { first.call([done = second.record()] { done.sync(); }); }); }));
}

TEST_F(Lifetimes, ABufferMayGoInAHostFunctionOfTheQueueThatUsesIt) {
  EXPECT_TRUE(passes([&] {
    Buffer<double> y = filled(first, 10, 1);
    second.wait(first.record());
    second.copy(y.data(), x.data(), 10);
    second.call([kept = std::move(y)] {});
    second.sync();
  }));
}

TEST_F(Lifetimes, AReleaseThatNoSyncSeesIsLogged) {
  in_fresh_process(
      [&] {
        Queue user{device};
        Queue owner{device};
        Buffer<double> y{owner, 1};
        user.fill(y.data(), 1, 0.0);
        y = {};
        x = {};
      },
      "^shoal: [^\n]*released while another queue[^$]*fix[^\n]*\n$");
}

TEST_F(Lifetimes, ADoubleFreeNamesBothCalls) {
  void* memory = first.allocate(64);
  EXPECT_TRUE(passes([&] { first.deallocate(memory); }));
  const Buffer<char> successor{first, 64};
  EXPECT_TRUE(caught([&] { second.deallocate(memory); },
                     {"double free", "deallocate at " + line(0), "released at " + line(-2)}));
}

using CopySources = Sim;

TEST_F(CopySources, MustNotChangeBeforeTheCopyIsWaitedFor) {
  Doubles host(1024, 5);
  const auto upload = [&](const Action& wait) {
    first.copy(host.data(), x.data(), 1024);
    wait();
    host[1000] += 1;
  };
  EXPECT_TRUE(
      caught([&] { upload([] {}); }, {"pageable source", "copy at " + line(-4), "[8000, 8032)"}));
  EXPECT_TRUE(caught([&] { upload([&] { second.sync(); }); }, {"pageable source"}));
  const Operation declared{"declared", on_host([](HostContext&) {}), reads(x)};
  EXPECT_TRUE(caught([&] { first.run(declared), upload([] {}); }, {"pageable source"}));
  EXPECT_TRUE(passes([&] { upload([&] { first.sync(); }); }));
  EXPECT_TRUE(passes([&] { upload([&] { first.record().sync(); }); }));

  const Plan plan = first.plan([&] { first.copy(host.data(), x.data(), 1); });
  EXPECT_TRUE(passes([&] { host[0] = 8, first.run(plan); }));
  EXPECT_TRUE(caught([&] { first.run(plan), host[0] = 9; }, {"pageable source"}));
}

TEST_F(CopySources, MayBeChangedByWorkThatIsOrdered) {
  double value = 0;
  Queue host{Device::host()};
  const std::vector<Action> writers{
      [&] { first.call([&] { value += 1; }); },
      [&] { first.run("set", on_host([&](HostContext&) { value += 1; })); },
      [&] { first.copy(x.data() + 1, &value, 1); },
      [&] { second.copy(x.data() + 1, &value, 1), first.wait(second.record()); },
      [&] {
        host.wait(first.record());
        host.fill(&value, 1, 1.0);
        first.wait(host.record());
      }};
  for (const Action& write : writers) {
    value = 0;
    EXPECT_TRUE(passes([&] {
      write();
      first.copy(&value, x.data(), 1);
      first.call([&] { value = -1; });
    }));
    EXPECT_EQ(download(first, x.data(), 1), Doubles{1});
  }
}

TEST_F(CopySources, MustNotBeFreedBeforeEither) {
  void* pages = mmap(nullptr, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  first.copy(static_cast<const double*>(pages), x.data(), 1024);
  munmap(pages, 8192);
  EXPECT_TRUE(caught([] {}, {"pageable source", "changed or freed"}));
}

}  // namespace
}  // namespace shoal::test
