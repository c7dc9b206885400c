// The job of a level-3 operation: each bin is a segment, whose units are its outputs.

#include "cpu/job.hpp"
#include "cpu/multiply/bin_runner.hpp"
#include "support/format.hpp"

#include <algorithm>

namespace shoal::cpu {
namespace {

template <class T>
class Level3Job final : public Job {
 public:
  Level3Job(const ops::Level3& op, Isa isa) : op_(op), kernels_(*kernel_set<T>(isa)) {
    if (is_tiny()) {
      schedule_.add(1, 0);
      return;
    }
    double bytes = 0;
    for (const ops::Bin& bin : op.bins()) {
      const ops::Cost cost = op.cost(bin);
      // Whole, a small output sums its products in registers; in parts it would get other bits.
      const bool sums_in_registers =
          (!op.starts.empty() || op.mirrored) && std::max(bin.shape.m, bin.shape.n) <= small_size;
      schedule_.add(bin.count, Schedule::time_of(cost, op.type, 0.5),
                    sums_in_registers ? Schedule::Sharing::none : Schedule::Sharing::in_parts);
      bytes += cost.bytes;
    }
    from_memory_ = Lookahead::pays(bytes);
  }

  void run(backend::Workers& workers) const override {
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
      const ops::Bin& bin = op_.bins()[share.segment];
      BinRunner<T> runner({kernels_, scratch, from_memory_}, op_, bin.shape);
      if (share.parts == 1) {
        runner.run(bin.first + share.begin, bin.first + share.end);
        return;
      }
      for (Index unit = share.begin; unit < share.end; ++unit) {
        runner.run(bin.first + unit / share.parts, Part{unit % share.parts, share.parts});
      }
    });
  }

  [[nodiscard]] std::string kernel_name() const override {
    const auto bins = op_.bins();
    const bool blocked = std::ranges::any_of(
        bins, [](const ops::Bin& bin) { return !is_small(bin.shape, bin.shape.inputs); });
    return formatted(
        "{} {} tiles{}", name_of(kernels_.isa),
        math::is_triangular(bins.front().shape.a_structure) ? "triangular" : "multiply",
        blocked ? ", cache-blocked" : "");
  }

 private:
  // One product that is over before its time could be estimated.
  [[nodiscard]] bool is_tiny() const {
    const auto& [shape, first, count] = op_.only_bin;
    return count == 1 && std::max({shape.m, shape.n, shape.inputs.k}) <= 16;
  }

  const ops::Level3& op_;
  const KernelSet<T>& kernels_;
  Schedule schedule_;
  bool from_memory_ = false;
};

}  // namespace

void prepare(const ops::Level3& op, Isa isa, Prepared& prepared) {
  math::visit_element(op.type, [&]<class T>(T) { prepared.make<Level3Job<T>>(op, isa); });
}

}  // namespace shoal::cpu
