#include <shoal/buffer.hpp>
#include <shoal/queue.hpp>

#include "testkit/checks/device_check.hpp"
#include "testkit/random.hpp"
#include "testkit/runner.hpp"
#include "testkit/text.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace shoal::testkit {
namespace {

constexpr std::array kinds{MemoryKind::device, MemoryKind::unified, MemoryKind::unified_host,
                           MemoryKind::pinned};

using Words = std::vector<std::uint16_t>;

// Odd, and more than a megabyte, so that a copy in vectors or in chunks has a remainder.
constexpr Index word_count = 600'011;

Words random_words(std::uint64_t seed) {
  Random random{seed};
  Words words(word_count);
  std::ranges::generate(words, [&] { return static_cast<std::uint16_t>(random.bits()); });
  return words;
}

Failure compare(std::span<const std::uint16_t> found, const Words& expected,
                std::string_view after) {
  const auto [wrong, right] = std::ranges::mismatch(found, expected);
  if (wrong == found.end()) {
    return std::nullopt;
  }
  return concat("after ", after, ", element ", wrong - found.begin(), " is ", *wrong, ", not ",
                *right);
}

Failure check_kind(const Device& device, MemoryKind kind) {
  const Words source = random_words(1);
  Words found(word_count);
  Queue queue{device};
  Buffer<std::uint16_t> buffer{queue, word_count, kind};
  if (reinterpret_cast<std::uintptr_t>(buffer.data()) % 256 != 0) {
    return "the memory is not aligned to 256 bytes";
  }

  if (kind == MemoryKind::device) {
    queue.copy(source.data(), buffer.data(), word_count);
  } else {
    std::ranges::copy(source, buffer.data());
  }
  Words expected = source;
  std::fill_n(&expected[3], 1001, 0xBEEF);
  queue.fill(buffer.data() + 3, 1001, 0xBEEF);
  queue.copy(buffer.data(), found.data(), word_count);
  queue.sync();
  if (Failure failure = compare(found, expected, "a fill and a copy to the host")) {
    return failure;
  }
  if (kind != MemoryKind::device) {
    if (Failure failure =
            compare(buffer.span(), expected, "a fill, as the host sees it in place")) {
      return failure;
    }
  }
  Recipe recipe = Recipe{routine_named("gemm"), Type::f32, 1}.resize({9, 7, 5}, 3);
  recipe.alpha.form = ScalarForm::indirect_span;
  return check(queue, generate(recipe), {.kind = kind});
}

/// Sends words through `near` on `device` and `far` on `peer`, each shifted off alignment.
Failure check_copy(const Device& device, MemoryKind near, const Device& peer, MemoryKind far) {
  // Data of its own for each pair, or recycled memory would hide a copy that did nothing.
  const Words source = random_words(static_cast<std::uint64_t>(near) * kinds.size() +
                                    static_cast<std::uint64_t>(far) + (device == peer ? 100 : 200));
  Words found(word_count);
  Queue peer_queue{peer};
  Buffer<std::uint16_t> second{peer_queue, word_count + 3, far};
  peer_queue.sync();
  Queue queue{device};
  Buffer<std::uint16_t> first{queue, word_count + 1, near};
  Buffer<std::uint16_t> third{queue, word_count, near};

  queue.copy(source.data(), first.data() + 1, word_count);
  queue.copy(first.data() + 1, second.data() + 3, word_count);
  queue.copy(second.data() + 3, third.data(), word_count);
  queue.copy(third.data(), found.data(), word_count);
  queue.sync();
  return compare(found, source,
                 concat("copies from ", to_string(near), " memory to ", to_string(far),
                        " memory on ", to_string(peer.id()), " and back"));
}

Failure check_copies(const Device& device, const Device& peer) {
  for (const MemoryKind near : kinds) {
    for (const MemoryKind far : kinds) {
      if (Failure failure = check_copy(device, near, peer, far)) {
        return failure;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<DeviceCheck> memory_checks() {
  std::vector<DeviceCheck> checks;
  checks.reserve(kinds.size() + 2);
  for (const MemoryKind kind : kinds) {
    checks.push_back({"memory", to_string(kind),
                      [kind](const Device& device) { return check_kind(device, kind); }});
  }
  checks.push_back({"copies", "between kinds",
                    [](const Device& device) { return check_copies(device, device); }});
  checks.push_back({"copies", "between devices", [](const Device& device) {
                      const Device reference = Device::open(DeviceId::reference());
                      return check_copies(device, device == reference ? Device::host() : reference);
                    }});
  return checks;
}

}  // namespace shoal::testkit
