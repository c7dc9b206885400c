// The race detector catches each kind of planted fault, and passes the kernel once it is mended.

#include "double/detector/fiber_block.hpp"
#include "gpu/kernels/number.hpp"
#include "planted_launch.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstring>

namespace shoal::test {
namespace {

using Block = gpu_double::FiberBlock;
using Pair = gpu::Complex<float>;

constexpr int block_threads = 64;

struct alignas(16) Quad {
  std::array<int, 4> words;
};

struct alignas(16) Memory {
  std::array<int, block_threads> words;
  std::array<char, block_threads> bytes;
  std::array<Pair, block_threads> pairs;
};

Memory global;

/// What the body of a planted kernel is given.
struct Thread {
  Block block;
  Memory& shared;
  int own;
  Index index;  ///< Of the block.
  bool mended;

  void barrier_if_mended() const {
    if (mended) {
      Block::barrier();
    }
  }
  /// As a team's helper would be, it is one line for all of its callers.
  static void sync() { Block::barrier(); }
  [[nodiscard]] const Quad* quad(int word) const {
    return reinterpret_cast<const Quad*>(&shared.words[word]);
  }
};

template <class Body, bool GoesRound = true>
struct Planted {
  static constexpr int threads = block_threads;
  static constexpr bool goes_round = GoesRound;
  using Shared = Memory;

  static void run(const Block& block, Shared& shared, const gpu::Arguments& args, Index index) {
    Body{}(Thread{block, shared, block.thread(), index, args.solves});
  }
};

template <class Body>
void run_body(Body /*body*/, Launch launch = {}) {
  launch_code(gpu_double::code_of<Planted<Body>>, false, launch);
}

template <class Body>
void expect_fault(Body /*body*/, const std::string& report, Launch launch = {}) {
  expect_report(gpu_double::code_of<Planted<Body>>, report, launch);
}

/// The body must give that report as it is, and none when `mended`.
template <class Body>
void expect_caught(const std::string& report, Body body, Launch launch = {}) {
  expect_fault(body, report, launch);
  launch_code(gpu_double::code_of<Planted<Body>>, true, launch);
}

TEST(RaceDetector, CatchesTwoWrites) {
  expect_caught("race: thread 5 writes offset 8 of shared memory, which thread 3 wrote",
                [](const Thread& t) {
                  if (t.own == 3 || t.own == 5) {
                    t.shared.words[t.mended ? t.own : 2] = 1;
                  }
                });
}

TEST(RaceDetector, CatchesAReadAfterAWriteAtEverySize) {
  for (const int size : {1, 8, 16, 32, 64}) {
    expect_caught("race: thread 1 reads offset 0 of shared memory, which thread 0 wrote",
                  [](const Thread& t) {
                    t.shared.words[t.own] = t.own;
                    t.barrier_if_mended();
                    global.words[t.own] = t.shared.words[t.own / 2];
                  },
                  {{size, false}});
    EXPECT_EQ(global.words[63], 31);
  }
}

TEST(RaceDetector, CatchesAWriteAfterAReadThoughTheWriterReadFirstAndLast) {
  expect_caught("race: thread 0 writes offset 0 of shared memory, which thread 31 read",
                [](const Thread& t) {
                  t.shared.words[t.own] = 0;
                  Block::barrier();
                  global.words[t.own] = t.shared.words[0];
                  Block::shuffle(0, 0, 8);
                  t.barrier_if_mended();
                  if (t.own == 0) {
                    ++t.shared.words[0];
                  }
                });
}

TEST(RaceDetector, ASubGroupsBarrierOrdersOnlyItsOwnThreads) {
  const auto reads = [](const Thread& t) {
    t.shared.words[t.own] = t.own;
    Block::sub_group_barrier();
    global.words[t.own] = t.shared.words[t.own % 32];
  };
  // The writer's own read, after the others', must not make the detector forget theirs.
  const auto writes = [](const Thread& t) {
    t.shared.words[t.own] = 0;
    Block::barrier();
    global.words[t.own] = t.shared.words[0];
    Block::sub_group_barrier();
    if (t.own == 63) {
      ++t.shared.words[0];
    }
  };
  run_body(reads, {{64}});
  run_body(writes, {{64}});
  for (const int size : {8, 16, 32}) {
    expect_fault(reads, "race: thread 32 reads offset 0 .* thread 0 wrote in another sub-group",
                 {{size}});
    expect_fault(writes, "race: thread 63 writes offset 0 .* thread 0 read in another sub-group",
                 {{size}});
  }
}

TEST(RaceDetector, AShuffleIsNoBarrier) {
  expect_caught("race: thread 0 reads offset 4 of shared memory, which thread 1 wrote",
                [](const Thread& t) {
                  t.shared.words[t.own] = t.own;
                  Block::shuffle_xor(0, 1);
                  if (t.mended) {
                    Block::sub_group_barrier();
                  }
                  global.words[t.own] = t.shared.words[t.own ^ 1];
                });
}

TEST(RaceDetector, ShufflesStayWithinTheirWidth) {
  for (const int size : {8, 16, 32, 64}) {
    run_body(
        [](const Thread& t) {
          const unsigned next = Block::shuffle(t.own, (t.own + 1) % 4, 4);
          const bool near_first = Block::any_in_sub_group(t.own == 0);
          global.words[t.own] =
              static_cast<int>(Block::shuffle_xor(next, 4)) + (near_first ? 1000 : 0);
        },
        {{size}});
    for (int own = 0; own < block_threads; ++own) {
      ASSERT_EQ(global.words[own], (own ^ 4) / 4 * 4 + (own + 1) % 4 + (own < size ? 1000 : 0));
    }
  }
}

TEST(RaceDetector, AVoteReachesEverySubGroupAndIsThenForgotten) {
  run_body([](const Thread& t) {
    const bool first = Block::any(t.own == 40);
    global.words[t.own] = (first ? 1 : 0) + (Block::any(false) ? 2 : 0);
  });
  EXPECT_EQ(global.words[0], 1);
  EXPECT_EQ(global.words[63], 1);
}

TEST(RaceDetector, TellsTheBytesOfAWordApart) {
  expect_caught("race: thread 1 writes offset 256 of shared memory, which thread 0 wrote",
                [](const Thread& t) {
                  t.shared.bytes[t.mended ? t.own : t.own / 2] = 1;
                  Block::barrier();
                  std::memcpy(&global.words[t.own], &t.shared.bytes[4], 4);
                });
}

TEST(RaceDetector, SeesStructsThatPassThroughCalls) {
  expect_caught("race: thread 1 reads offset 320 of shared memory, which thread 0 wrote",
                [](const Thread& t) {
                  t.shared.pairs[t.own] = gpu::number<Pair>(1, 2);
                  t.barrier_if_mended();
                  global.pairs[t.own] = gpu::negated(t.shared.pairs[0]);
                });
}

TEST(RaceDetector, SeesMemsetAndMemcpy) {
  expect_caught("race: thread 1 reads offset 0 of shared memory, which thread 0 wrote",
                [](const Thread& t) {
                  if (t.own == 0) {
                    std::memset(t.shared.words.data(), 0, 24);
                  }
                  t.barrier_if_mended();
                  if (t.own == 1) {
                    __builtin_memcpy(global.words.data(), t.shared.words.data(), 24);
                  }
                });
}

TEST(RaceDetector, CatchesAReadOfWhatOnlyAnotherBlockWrote) {
  expect_caught("unwritten read: thread 0 reads offset 0 of shared memory",
                [](const Thread& t) {
                  if (t.index == 0 || t.mended) {
                    t.shared.words[t.own] = 1;
                  }
                  if (t.index == 1) {
                    global.words[t.own] = t.shared.words[t.own];
                  }
                },
                {.blocks = 2});
}

TEST(RaceDetector, CatchesAnAccessJustOutsideSharedMemory) {
  expect_caught("out of bounds: thread 63 writes offset 832 of shared memory, which has 832 bytes",
                [](const Thread& t) { t.shared.pairs[t.own + (t.mended ? 0 : 1)] = {}; });
  expect_caught("out of bounds: thread 0 writes offset -4 of shared memory",
                [](const Thread& t) { *(&t.shared.words[t.own] - (t.mended ? 0 : 1)) = 0; });
}

TEST(RaceDetector, ReadPartNeedsOnlyItsRangeWritten) {
  expect_caught("unwritten read: thread 0 reads offset 8 of shared memory", [](const Thread& t) {
    if (t.own == 0) {
      t.shared.words[0] = t.shared.words[1] = 7;
      const Quad part = Block::read_part(t.quad(0), 4, t.mended ? 8 : 99);
      std::memcpy(global.words.data(), &part, sizeof part);
      global.words[4] = Block::read_part(t.quad(0), -8, 4).words[0];
      global.words[5] = Block::read_part(t.quad(0), 12, 0).words[0];
    }
  });
  EXPECT_EQ(std::vector(global.words.begin(), global.words.begin() + 6),
            (std::vector{-1, 7, -1, -1, 7, -1}));
}

TEST(RaceDetector, ReadPartRacesOutsideItsRangeAndMustBeAligned) {
  expect_caught("race: thread 1 writes offset 4 of shared memory, which thread 0 read",
                [](const Thread& t) {
                  t.shared.words[t.own] = 0;
                  t.barrier_if_mended();
                  Block::read_part(t.quad(0), 0, 4);
                });
  expect_caught("misuse: thread 0 reads part of offset 8 .* not aligned to 16 bytes",
                [](const Thread& t) { Block::read_part(t.quad(t.mended ? 4 : 2), 0, 0); });
}

TEST(RaceDetector, AFetchLandsOnlyAtItsAwait) {
  global.words[9] = 42;
  expect_caught("race: thread 0 reads offset 36 of shared memory, which thread 9 is still fetching",
                [](const Thread& t) {
                  Block::fetch(&t.shared.words[t.own], &global.words[t.own]);
                  if (t.mended) {
                    Block::await_fetches();
                  }
                  Block::barrier();
                  global.bytes[t.own] = static_cast<char>(t.shared.words[9]);
                });
  EXPECT_EQ(global.bytes[0], 42);
  expect_caught("race: thread 1 reads offset 0 of shared memory, which thread 0 wrote",
                [](const Thread& t) {
                  Block::fetch(&t.shared.words[t.own], &global.words[t.own]);
                  Block::barrier();
                  Block::await_fetches();
                  t.barrier_if_mended();
                  global.bytes[t.own] = static_cast<char>(t.shared.words[0]);
                });
  expect_caught("missing await: thread 0 ends while it fetches into offset 0", [](const Thread& t) {
    Block::fetch(&t.shared.words[t.own], &global.words[t.own]);
    if (t.mended) {
      Block::await_fetches();
    }
  });
  expect_caught("race: address .* changed while thread 0 fetched it", [](const Thread& t) {
    Block::fetch(&t.shared.words[t.own], &global.words[t.own]);
    global.words[t.own] += t.mended ? 0 : 1;
    Block::await_fetches();
  });
}

TEST(RaceDetector, AFetchGoesFromAlignedGlobalToAlignedSharedMemory) {
  expect_fault([](const Thread&) { Block::fetch(&global.words[1], &global.words[2]); },
               "misuse: thread 0 fetches into what is not shared memory");
  expect_fault([](const Thread& t) { Block::fetch(&t.shared.words[1], &t.shared.words[2]); },
               "misuse: thread 0 fetches from what is not global memory");
  expect_fault(
      [](const Thread& t) {
        Block::fetch(&t.shared.words[1], reinterpret_cast<const int*>(&global.bytes[2]));
      },
      "misuse: thread 0 fetches from address .* not aligned to 4 bytes");
}

TEST(RaceDetector, CatchesTheUseOfWhatTheBlockLacks) {
  const Launch bare{{1, false}};
  expect_fault([](const Thread&) { Block::shuffle(0, 0, 8); }, "misuse: .* a sub-group", bare);
  expect_fault([](const Thread&) { Block::sub_group_barrier(); }, "misuse: .* a sub-group", bare);
  expect_fault([](const Thread& t) { Block::fetch(&t.shared.words[1], &global.words[1]); },
               "misuse: .* fetches", bare);
}

TEST(RaceDetector, CatchesABarrierThatSomeThreadsNeverReach) {
  expect_caught("split barrier: thread 0 waits in barrier at detector_test.cpp:.* 32 has ended",
                [](const Thread& t) {
                  if (t.own < 32 || t.mended) {
                    Block::barrier();
                  }
                });
  const auto halves = [](const Thread& t) {
    if (t.own < 16) {
      Block::shuffle(0, 0, 8);
    }
    Block::barrier();
  };
  run_body(halves, {{16}});
  expect_fault(halves, "split barrier: thread 0 waits in shuffle .* thread 16 waits in barrier");
}

TEST(RaceDetector, CatchesThreadsAtDifferentBarriers) {
  expect_caught(
      "split barrier: thread 0 waits in sub_group_barrier .* 7 waits in sub_group_barrier",
      [](const Thread& t) {
        if (t.own != 7 || t.mended) {  // NOLINT(bugprone-branch-clone): it is the fault
          Block::sub_group_barrier();
        } else {
          Block::sub_group_barrier();
        }
      });
#ifndef __clang__
  expect_caught("split barrier: thread 0 .* thread 32 .* by another path", [](const Thread& t) {
    if (t.own < 32 || t.mended) {
      Thread::sync();
    } else {
      Thread::sync();
    }
  });
#endif
}

TEST(RaceDetector, CatchesARaceInGlobalMemoryWithinABlock) {
  expect_caught("race: thread 1 writes address .* of global memory, which thread 0 read",
                [](const Thread& t) {
                  const int other = global.words[t.own ^ 1];
                  t.barrier_if_mended();
                  if (t.own == 1) {
                    global.words[1] = other;
                  }
                });
}

TEST(RaceDetector, NoBarrierOrdersTwoBlocks) {
  expect_caught("race: thread 0 writes address .* which thread 0 read in another block",
                [](const Thread& t) {
                  t.shared.words[t.own] = global.words[0];
                  Block::barrier();
                  if (t.index == 1 && t.own == 0) {
                    global.words[t.mended ? 1 : 0] = 1;
                  }
                },
                {.blocks = 2});
}

TEST(RaceDetector, AKernelThatDoesNotGoRoundGetsItsWholeGrid) {
  // In a small grid, block 0 would go on to index 7, and its barrier would order the two writes.
  const auto body = [](const Thread& t) {
    if (t.index % 7 == 0) {
      global.words[t.own] = static_cast<int>(t.index);
    }
  };
  run_body(body, {.blocks = 8});
  EXPECT_EQ(global.words[0], 7);
  expect_report(gpu_double::code_of<Planted<decltype(body), false>>, "race: .* in another block",
                {.blocks = 8});
}

TEST(RaceDetector, RecordsWhatEachKernelAsked) {
  const auto asks = [](const Thread& t) { global.words[t.own] = Block::sub_group(); };
  gpu_double::take_record();
  run_body(asks, {{16}});
  const auto record = gpu_double::take_record();
  ASSERT_EQ(record.size(), 1);
  EXPECT_TRUE(record.begin()->second.sub_group);
  EXPECT_FALSE(record.begin()->second.can_fetch);
  EXPECT_EQ(global.words[0], 16);
}

}  // namespace
}  // namespace shoal::test
