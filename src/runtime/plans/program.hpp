#pragma once

#include "runtime/queue/command.hpp"

#include <array>
#include <memory>
#include <variant>
#include <vector>

namespace shoal::runtime {

/// What one lane does in a run of a plan.
struct Program {
  /// Starts the other lanes. This lane's own share follows, up to a `Join`.
  struct Fork {
    std::vector<Program> branches;
  };
  struct Join {};
  /// Does what the next `steps` steps do, unless somebody has to hear of each.
  struct Chain {
    Launch whole;
    std::size_t steps;
  };
  using Nested = std::shared_ptr<const Program>;
  using Step = std::variant<Launch, Fork, Join, Nested, Chain>;

  std::vector<Step> steps;
  /// Whether it holds closures that run on a helper thread. They are destroyed there too.
  bool needs_helper = false;
};

/// How deep plans may run each other, the outermost included.
inline constexpr int most_plan_depth = 100;

/// Goes through the steps of a program, and of those that it runs.
class ProgramWalk {
 public:
  void enter(const Program& program) {
    frames_[depth_++] = {program.steps.data(), program.steps.data() + program.steps.size()};
  }

  /// Never a `Nested`; null at the end.
  [[nodiscard]] const Program::Step* current() {
    while (depth_ > 0) {
      Frame& frame = frames_[depth_ - 1];
      if (frame.next == frame.end) {
        --depth_;
      } else if (const auto* nested = std::get_if<Program::Nested>(frame.next)) {
        ++frame.next;
        enter(**nested);
      } else {
        return frame.next;
      }
    }
    return nullptr;
  }

  void advance(std::size_t steps = 1) { frames_[depth_ - 1].next += steps; }

 private:
  struct Frame {
    const Program::Step* next;
    const Program::Step* end;
  };

  int depth_ = 0;
  std::array<Frame, most_plan_depth> frames_;
};

/// Lets the device run each stretch of its own work as one, such as a CUDA graph.
void chain_launches(Program& program, backend::Device& device);

}  // namespace shoal::runtime
