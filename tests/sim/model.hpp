#pragma once

#include <shoal/shoal.hpp>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace shoal::test {

/// Judges a program by brute force: it keeps every access to every byte, and for each call the set
/// of all that come before it. It shares nothing with sim.
class Model {
 public:
  using Calls = std::bitset<64>;
  /// The words with which the report on each mistake starts.
  using Mistakes = std::set<std::string>;

  struct Memory {
    Index bytes = 0;
    enum class Sort { device, pinned, pageable } sort = Sort::device;
    DeviceId device;
    int queue = -1;
    Calls before_allocation;
    bool released = false;

    struct Access {
      std::size_t call;
      bool writes;
    };
    std::map<Index, std::vector<Access>> accesses;
    std::set<Index> written;
  };

  struct Byte {
    Memory* memory;
    Index offset;
    friend auto operator<=>(const Byte&, const Byte&) = default;
  };

  struct Call {
    enum class Sort { blas, custom, copy, fill } sort = Sort::blas;
    int queue = 0;
    DeviceId device;
    std::vector<Byte> inputs;
    std::vector<Byte> outputs;
    std::vector<Byte> updated;  ///< The outputs that are also read.
  };

  /// What the host has waited for.
  Calls synced;

  [[nodiscard]] Mistakes mistakes_of(const Call& call, Calls before) const {
    before |= synced;
    Mistakes mistakes;
    for (const Byte& byte : call.inputs) {
      judge(call, before, byte, false, mistakes);
      judge_value(call, byte, mistakes);
    }
    for (const Byte& byte : call.updated) {
      judge_value(call, byte, mistakes);
    }
    std::set<Byte> taken(call.inputs.begin(), call.inputs.end());
    for (const Byte& byte : call.outputs) {
      judge(call, before, byte, true, mistakes);
      if (!taken.insert(byte).second && call.sort == Call::Sort::blas) {
        mistakes.insert("overlap");
      }
    }
    return mistakes;
  }

  /// Enters a call that has no mistake, and returns its number.
  std::size_t enter(const Call& call) {
    for (const auto& [memory, offset] : call.inputs) {
      memory->accesses[offset].push_back({count_, false});
    }
    for (std::size_t i = 0; i < call.outputs.size(); ++i) {
      const auto& [memory, offset] = call.outputs[i];
      memory->accesses[offset].push_back({count_, true});
      if (call.sort == Call::Sort::copy && !has_value(call.inputs[i])) {
        memory->written.erase(offset);
      } else {
        memory->written.insert(offset);
      }
    }
    return count_++;
  }

  [[nodiscard]] bool is_in_use(const Memory& memory, const Calls& before) const {
    return std::ranges::any_of(memory.accesses, [&](const auto& byte) {
      return std::ranges::any_of(byte.second, [&](Memory::Access access) {
        return !before[access.call] && !synced[access.call];
      });
    });
  }

 private:
  static bool has_value(const Byte& byte) {
    return byte.memory->sort != Memory::Sort::device || byte.memory->written.contains(byte.offset);
  }

  static void judge_value(const Call& call, const Byte& byte, Mistakes& mistakes) {
    if (call.sort != Call::Sort::copy && !has_value(byte)) {
      mistakes.insert("uninitialised");
    }
  }

  static void judge(const Call& call, const Calls& before, const Byte& byte, bool writes,
                    Mistakes& mistakes) {
    Memory& memory = *byte.memory;
    const auto note = [&](bool found, const char* mistake) {
      if (found) {
        mistakes.insert(mistake);
      }
    };
    const bool own = memory.sort == Memory::Sort::device;
    note(memory.released, "use after release");
    note(byte.offset < 0 || byte.offset >= memory.bytes, "out of bounds");
    note(memory.sort == Memory::Sort::pageable && call.sort != Call::Sort::copy, "a GPU cannot");
    note(own && memory.device != call.device && call.sort != Call::Sort::copy, "another device's");
    note(own && memory.queue != call.queue && (memory.before_allocation & ~before).any(), "race");
    for (const Memory::Access access : memory.accesses[byte.offset]) {
      note((access.writes || writes) && !before[access.call], "race");
    }
  }

  std::size_t count_ = 0;
};

}  // namespace shoal::test
