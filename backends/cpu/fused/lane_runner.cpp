// A fused function with one item in each slot of a vector.

#include "cpu/fused/program.hpp"
#include "cpu/fused/runner.hpp"
#include "cpu/fused/traffic.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

namespace shoal::cpu {
namespace {

template <class R>
class LaneRunner final : public Runner {
  static constexpr Index most_cell_bytes = Index{4} << 20;
  static constexpr Index lead_bytes = 4096;  // of the prefetching
  static constexpr Index listed_items = 2048;

 public:
  LaneRunner(const ops::Fused& op, const ops::Fused::Bin& bin, Isa isa, bool wants_code,
             bool from_memory)
      : op_(op), function_(*bin.shape.function), kernels_(*lane_kernels<R>(isa)) {
    LaneProgram::Key key{bin.shape.function, {&kernels_, {}, 0}, isa, wants_code};
    own_.reserve(op.operands.size());
    for (std::size_t k = 0; k < op.operands.size(); ++k) {
      const ops::Port& port = function_.ports[k];
      key.options.conjugates.push_back(ops::Round::layout(op, bin, k).conjugate);
      if (port.is_used()) {
        Traffic& traffic = (port.shared ? shared_ : own_).emplace_back(op, bin, k);
        if (from_memory && !port.shared && !op.operands[k].summed) {
          lines_ += traffic.plan_lines(op.operands[k].addresses, kernels_.slots);
        }
      }
    }
    key.options.lines = lines_;
    program_ = LaneProgram::of(key);
    for (Traffic& traffic : own_) {
      const Tape::Port& port = tape().ports[traffic.operand()];
      traffic.plan_pieces(port.inputs, port.outputs, kernels_.slots);
    }
    item_time_ = static_cast<double>(tape().operations) * 4 / kernels_.slots +
                 op.cost({bin.shape, bin.first, 1}).bytes;
  }

  [[nodiscard]] bool fits() const { return tape().bytes + lines_ * 8 <= most_cell_bytes; }
  [[nodiscard]] Way way() const override { return program_->has_code() ? Way::code : Way::lanes; }
  [[nodiscard]] Grain grain() const override { return {kernels_.slots, item_time_}; }

  void run(const ops::Round& round, Index first, Index end, backend::Workers& /*workers*/,
           Scratch& scratch) const override {
    Scratch::Frame frame(scratch);
    auto* const cells = frame.take<std::byte>(tape().bytes);
    R* const scalars = frame.take<R>(tape().shared_bytes / tape().cell_bytes);
    compute_shared(round, cells, scalars);

    std::vector<ops::Addresses> addresses(own_.size());
    const std::span streams(frame.take<Stream>(std::ssize(own_)), own_.size());
    const auto failed = [&](Index item, std::int32_t code) { spoil(round, first + item, code); };
    const Index ahead = kernels_.slots * ceil_div(lead_bytes, std::max<Index>(lines_, 1) * 64);
    const Bundles bundles{streams,
                          program_->sections(),
                          cells,
                          scalars,
                          frame.take<const void*>(lines_),
                          lines_ > 0 ? ahead : 0,
                          tape().failure,
                          failed};
    for (; first < end; first += listed_items) {
      const Index count = std::min(listed_items, end - first);
      const Index listed = std::min(count + bundles.ahead, end - first);
      for (std::size_t i = 0; i < own_.size(); ++i) {
        addresses[i] = round.addresses(own_[i].operand(), first, listed);
        std::construct_at(&streams[i], own_[i].stream(addresses[i]));
      }
      clear_info(first, count);
      kernels_.run(bundles, count, listed);
    }
  }

 private:
  [[nodiscard]] const Tape& tape() const { return program_->tape(); }

  void compute_shared(const ops::Round& round, std::byte* cells, R* scalars) const {
    const auto splat = [&](Cell cell, R value) {
      std::fill_n(reinterpret_cast<R*>(cells + cell), kernels_.slots, value);
    };
    splat(void_cell, 0);
    for (const auto& [cell, value] : tape().constants) {
      splat(cell, static_cast<R>(value));
    }
    for (const Traffic& traffic : shared_) {
      const void* const item = op_.operands[traffic.operand()].addresses[round.first];
      const std::vector<Cell>& inputs = tape().ports[traffic.operand()].inputs;
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i] != void_cell) {
          splat(inputs[i], *static_cast<const R*>(displaced(item, traffic.offsets()[i])));
        }
      }
    }
    const std::vector<std::uint32_t>& prologue = tape().prologue;
    kernels_.interpret({prologue.data(), prologue.data() + prologue.size()}, cells, nullptr);
    for (Index cell = 0; program_->has_code() && cell < tape().shared_bytes;
         cell += tape().cell_bytes) {
      *scalars++ = *reinterpret_cast<const R*>(cells + cell);
    }
  }

  void clear_info(Index first, Index count) const {
    if (op_.has_info && op_.info.is_even() && op_.info.stride == sizeof(std::int32_t)) {
      std::fill_n(static_cast<std::int32_t*>(op_.info[first]), count, 0);
    } else if (op_.has_info) {
      for (Index item = first; item < first + count; ++item) {
        *static_cast<std::int32_t*>(op_.info[item]) = 0;
      }
    }
  }

  void spoil(const ops::Round& round, Index item, std::int32_t code) const {
    if (op_.has_info) {
      *static_cast<std::int32_t*>(op_.info[item]) = code;
    }
    op_.note_failure(item, code);
    for (const Traffic& traffic : own_) {
      if (const std::size_t k = traffic.operand(); function_.ports[k].is_written()) {
        const void* const output = round.addresses(k, item, 1)[0];
        for (const Index offset : traffic.offsets()) {
          *static_cast<R*>(displaced(output, offset)) =
              op_.operands[k].summed ? 0 : std::numeric_limits<R>::quiet_NaN();
        }
      }
    }
  }

  const ops::Fused& op_;
  const ops::Function& function_;
  const LaneKernels& kernels_;
  std::shared_ptr<const LaneProgram> program_;
  std::vector<Traffic> own_;  // of the operands that differ from item to item
  std::vector<Traffic> shared_;
  Index lines_ = 0;
  double item_time_ = 0;
};

}  // namespace

std::unique_ptr<Runner> make_lane_runner(const ops::Fused& op, const ops::Fused::Bin& bin, Isa isa,
                                         bool wants_code, bool from_memory) {
  const auto make = [&]<class R>(R) -> std::unique_ptr<Runner> {
    auto runner = std::make_unique<LaneRunner<R>>(op, bin, isa, wants_code, from_memory);
    return runner->fits() ? std::move(runner) : nullptr;
  };
  return math::is_double(op.type) ? make(double{}) : make(float{});
}

}  // namespace shoal::cpu
