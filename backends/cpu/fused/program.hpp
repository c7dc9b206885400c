#pragma once

#include "cpu/fused/tape/tape.hpp"

#include <memory>
#include <vector>

namespace shoal::cpu {

/// A tape that is ready to run, with its machine code if it has any.
class LaneProgram {
 public:
  struct Key {
    std::shared_ptr<const ops::Function> function;
    TapeOptions options;
    Isa isa;
    bool wants_code;

    friend bool operator==(const Key& x, const Key& y) {
      return x.options == y.options && x.wants_code == y.wants_code && *x.function == *y.function;
    }
  };

  /// From the process's cache, which keeps those that were last asked for, up to `cache_bytes`.
  static std::shared_ptr<const LaneProgram> of(const Key& key);
  static constexpr Index cache_bytes = Index{8} << 20;

  /// It does without machine code if the system refuses to execute that.
  explicit LaneProgram(const Key& key);
  LaneProgram(const LaneProgram&) = delete;
  LaneProgram& operator=(const LaneProgram&) = delete;
  ~LaneProgram();

  [[nodiscard]] const Tape& tape() const { return tape_; }
  [[nodiscard]] std::span<const Section> sections() const { return sections_; }
  [[nodiscard]] bool has_code() const { return pages_ != nullptr; }
  [[nodiscard]] Index bytes() const;

 private:
  void install_code(const Key& key);

  Tape tape_;
  std::vector<Section> sections_;
  void* pages_ = nullptr;
  std::size_t page_bytes_ = 0;
};

}  // namespace shoal::cpu
