#pragma once

#include "cpu/fused/generator/machine_code.hpp"

#include <memory>
#include <optional>

namespace shoal::cpu {

/// A tape that is ready to run, with its machine code if it has any.
class LaneProgram {
 public:
  struct Key {
    std::shared_ptr<const ops::Function> function;
    TapeOptions options;
    std::optional<Walk> walk;  ///< If it is to have machine code.

    friend bool operator==(const Key& x, const Key& y) {
      return x.options == y.options && x.walk == y.walk && *x.function == *y.function;
    }
  };

  /// From the process's cache, which keeps those that were last asked for, up to `cache_bytes`.
  static std::shared_ptr<const LaneProgram> of(const Key& key);
  static constexpr Index cache_bytes = Index{8} << 20;

  /// It does without machine code if the system refuses to execute that.
  explicit LaneProgram(const Key& key);

  [[nodiscard]] const Tape& tape() const { return tape_; }
  [[nodiscard]] MachineEntry code() const {
    return code_ ? reinterpret_cast<MachineEntry>(code_->start()) : nullptr;
  }
  [[nodiscard]] Index bytes() const;

 private:
  Tape tape_;
  std::optional<Executable> code_;
};

}  // namespace shoal::cpu
