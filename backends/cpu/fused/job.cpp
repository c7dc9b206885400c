// The job of a fused function: each round is a segment, whose units are bundles or slices.

#include "cpu/job.hpp"

#include "cpu/fused/choice.hpp"
#include "support/format.hpp"

#include <algorithm>

namespace shoal::cpu {
namespace {

class FusedJob final : public Job {
  static constexpr Index staging_bytes = Index{2} << 20;

 public:
  FusedJob(const ops::Fused& op, Isa isa) : isa_(isa) {
    WayChooser chooser(op, isa);
    Index room = 0;
    for (const ops::Fused::Bin& bin : op.bins()) {
      const LaneManner manner = chooser.next(bin);
      auto runner = manner.way == Way::steps ? nullptr : make_lane_runner(op, bin, isa, manner);
      runners_.push_back(runner ? std::move(runner) : make_step_runner(op, bin, isa));
      room = std::max(room,
                      round_length(op, bin, *runners_.back()) * ops::Round::staged_bytes(op, bin));
    }
    staging_.resize(room);
    Index used = 0;
    for (const ops::Fused::Bin& bin : op.bins()) {
      add_rounds(op, bin, *runners_[&bin - op.bins().data()], used);
    }
  }

  void run(backend::Workers& workers) const override {
    for (const Phase& phase : phases_) {
      phase.schedule.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
        const auto& [round, runner] = phase.rounds[share.segment];
        const Index grain = runner->grain().items;
        runner->run(round, round.first + share.begin * grain,
                    round.first + std::min(round.count, share.end * grain), share.workers, scratch);
      });
      for (const auto& addition : phase.additions) {
        addition->job->run(workers);
      }
    }
  }

  [[nodiscard]] std::string kernel_name() const override {
    std::string ways;
    for (const auto& [way, name] :
         {std::pair{Way::code, "machine code"}, std::pair{Way::lanes, "an item in each lane"},
          std::pair{Way::steps, "step by step"}}) {
      if (std::ranges::count(runners_, way, &Runner::way) > 0) {
        ways.append(ways.empty() ? "" : ", ").append(name);
      }
    }
    return formatted("{} {}", name_of(isa_), ways);
  }

 private:
  struct Addition {
    Addition(ops::Accumulate sum, Isa isa) : op(std::move(sum)), job(op, isa) {}

    ops::Accumulate op;
    Prepared job;
  };

  /// Rounds whose summed terms fit the staging together.
  struct Phase {
    Schedule schedule;
    std::vector<std::pair<ops::Round, const Runner*>> rounds;
    std::vector<std::unique_ptr<Addition>> additions;
  };

  static Index round_length(const ops::Fused& op, const ops::Fused::Bin& bin,
                            const Runner& runner) {
    const Index staged = ops::Round::staged_bytes(op, bin);
    const Index fitting = staged == 0 ? bin.count : std::max<Index>(staging_bytes / staged, 1);
    const Index grain = runner.grain().items;
    return std::min(bin.count, staged > 0 && fitting > grain ? fitting / grain * grain : fitting);
  }

  void add_rounds(const ops::Fused& op, const ops::Fused::Bin& bin, const Runner& runner,
                  Index& used) {
    const auto [grain, item_time, sharing] = runner.grain();
    const Index length = round_length(op, bin, runner);
    for (Index first = bin.first; first < bin.end(); first += length) {
      const Index count = std::min(length, bin.end() - first);
      const Index bytes = count * ops::Round::staged_bytes(op, bin);
      if (phases_.empty() || used + bytes > std::ssize(staging_)) {
        phases_.emplace_back();
        used = 0;
      }
      Phase& phase = phases_.back();
      const ops::Round round{&op, &bin, first, count, displaced(staging_.data(), used)};
      used += bytes;
      phase.rounds.emplace_back(round, &runner);
      phase.schedule.add(ceil_div(count, grain), item_time * static_cast<double>(count), sharing);
      for (ops::Accumulate& sum : round.additions()) {
        phase.additions.push_back(std::make_unique<Addition>(std::move(sum), isa_));
      }
    }
  }

  Isa isa_;
  std::vector<std::unique_ptr<Runner>> runners_;  // by bin
  std::vector<Phase> phases_;
  std::vector<std::byte> staging_;  // runs that share it would also share their summed outputs
};

}  // namespace

void prepare(const ops::Fused& op, Isa isa, Prepared& prepared) {
  prepared.make<FusedJob>(op, isa);
}

}  // namespace shoal::cpu
