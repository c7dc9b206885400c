#include "sim/checks/inspection.hpp"

#include "sim/checks/footprint.hpp"
#include "sim/checks/locator.hpp"
#include "sim/reports/report.hpp"

#include <shoal/error.hpp>

#include <map>
#include <tuple>
#include <utility>

namespace shoal::sim {
namespace {

class Inspection {
 public:
  Inspection(Machine& machine, const ops::Operation& operation,
             const std::shared_ptr<const Call>& call, const Clock& before)
      : ledger_(machine.ledger),
        operation_(operation),
        nature_(operation.nature()),
        is_copy_(nature_.kind == OperationKind::copy),
        on_sim_(call->queue().device.type == DeviceType::sim),
        call_(call),
        clock_(before),
        locator_(machine, call, is_copy_) {}

  Verdict run() && {
    // All bounds come first: listing the bytes of an absurd size would take all the memory there
    // is.
    bool meets_sim = on_sim_;
    for_each_touch(operation_, Coverage::outline, [&](const Touch& touch) {
      meets_sim |= !locator_.memory_of(touch)->is_pageable();
    });
    // The queues of other devices are followed only where they meet sim's memory.
    if (!meets_sim) {
      return {};
    }
    for_each_touch(operation_, Coverage::all, [&](const Touch& touch) { gather(touch); });
    // What the user's own code declares may overlap.
    const bool declared = std::holds_alternative<ops::Custom>(operation_.what);
    for (const Use& use : verdict_.uses) {
      if (const auto twice = normalise(*use.ranges); twice && !declared && use.access.writes) {
        refuse_overlap(use, use, *twice);
      }
    }
    declared ? leave_updates_to_outputs() : check_outputs_against_inputs();
    for (const Use& use : verdict_.uses) {
      check_order(use);
    }
    if (unwritten_) {
      throw Hazard(unwritten_());
    }
    return std::move(verdict_);
  }

 private:
  void gather(const Touch& touch) {
    const auto& memory = locator_.memory_of(touch);
    if (memory->is_pageable()) {
      if (!is_copy_) {
        return;
      }
      locator_.check_mapped(touch);
    }
    const auto [entry, is_new] =
        use_index_.try_emplace({memory.get(), touch.role, touch.writes}, verdict_.uses.size());
    if (is_new) {
      verdict_.uses.push_back({memory, {call_, touch.role, touch.writes}, touch.in_place});
    }
    touch.list(*verdict_.uses[entry->second].ranges);
    if (touch.reads && memory->tracks_writes() && !moves_bits(nature_)) {
      check_written(touch, memory);
    }
  }

  void check_written(const Touch& touch, const std::shared_ptr<Allocation>& memory) {
    const RangeSet& written = ledger_.written(*memory);
    if (unwritten_ || !written.first_gap(touch.hull())) {
      return;
    }
    for (Index i = 0; i < (touch.stride == 0 ? 1 : touch.count); ++i) {
      for (const Range range : touch.pattern.ranges()) {
        if (const auto gap = written.first_gap(range.moved(touch.address(i)))) {
          auto report = [reader = locator_.operand(touch, i, false), memory, bytes = *gap] {
            return report::unwritten(reader, *memory, bytes);
          };
          doubt_or_keep(std::move(report), touch.unless_zero);
          return;
        }
      }
    }
  }

  // The read may not happen, or a host function before it may write through another queue.
  void doubt_or_keep(std::function<std::string()> report, IndirectScalar scalar) {
    const bool behind_function = clock_.follows(Sort::function);
    if (scalar.address == nullptr && !behind_function) {
      unwritten_ = std::move(report);
      return;
    }
    auto dismissed = [=, &writes = ledger_.writes_by_functions,
                      before = ledger_.writes_by_functions] {
      return (behind_function && writes != before) ||
             (scalar.address != nullptr && math::load_number(scalar.address, scalar.type) == 0.0);
    };
    verdict_.doubts.push_back({std::move(report), std::move(dismissed)});
  }

  // What an operation declares both ways is no longer listed as an input.
  void leave_updates_to_outputs() {
    std::map<const Allocation*, const Ranges*> outputs;
    for (const Use& use : verdict_.uses) {
      if (use.access.writes) {
        outputs.emplace(use.memory.get(), use.ranges.get());
      }
    }
    for (const Use& use : verdict_.uses) {
      if (const auto output = outputs.find(use.memory.get());
          !use.access.writes && output != outputs.end()) {
        subtract(*use.ranges, *output->second);
      }
    }
    std::erase_if(verdict_.uses, [](const Use& use) { return use.ranges->empty(); });
  }

  void check_outputs_against_inputs() const {
    // The index is sorted by allocation.
    for (auto entry = use_index_.begin(); entry != use_index_.end(); ++entry) {
      const Use& output = verdict_.uses[entry->second];
      if (!output.access.writes) {
        continue;
      }
      for (auto other = use_index_.lower_bound({output.memory.get(), {}, false});
           other != use_index_.end() && std::get<0>(other->first) == output.memory.get(); ++other) {
        const Use& input = verdict_.uses[other->second];
        if (const auto shared =
                other != entry ? first_overlap(*output.ranges, *input.ranges) : std::nullopt) {
          refuse_overlap(output, input, *shared);
        }
      }
    }
  }

  [[noreturn]] void refuse_overlap(const Use& first, const Use& second, Range bytes) const {
    const auto items_of = [&](const Use& use) {
      std::vector<report::Operand> items;
      for_each_touch(operation_, Coverage::all, [&](const Touch& touch) {
        for (Index i = 0;
             std::string_view(touch.role) == use.access.role && i < touch.count && items.size() < 2;
             ++i) {
          if (touch.hull(i).contains(bytes.begin) &&
              std::ranges::any_of(touch.pattern.ranges(), [&](Range range) {
                return range.moved(touch.address(i)).contains(bytes.begin);
              })) {
            items.push_back(locator_.operand(touch, i, touch.writes));
          }
        }
      });
      return items;
    };
    throw Hazard(report::overlap(items_of(first).at(0),
                                 items_of(second).at(&first == &second ? 1 : 0), *first.memory,
                                 bytes));
  }

  void check_order(const Use& use) {
    const Allocation& memory = *use.memory;
    const bool is_host_code = !on_sim_ && call_->queue().immediate;
    const Known known{{&clock_, 1}, memory.is_pageable() || is_host_code};
    for (const Conflict& conflict :
         memory.history.conflicts(*use.ranges, use.access.writes, known)) {
      // What is queued behind the running host function has not begun.
      if (const Call& other = *conflict.earlier.call; !is_after_running_code(other.clock)) {
        unordered([conflict, access = use.access,
                   owner = use.memory] { return report::race(conflict, access, *owner); },
                  other.clock.track(), other.tick());
      }
    }
    if (!memory.tracks_writes() || !memory.track || memory.track->queue.get() == &call_->queue()) {
      return;
    }
    memory.valid_after.for_each_operation_beyond(
        known, [&](const std::shared_ptr<Track>& track, Tick tick) {
          unordered([access = use.access,
                     owner = use.memory] { return report::used_too_early(access, *owner); },
                    track, tick);
        });
  }

  // A host function that is queued before this may yet wait for the other work.
  void unordered(std::function<std::string()> report, std::shared_ptr<Track> track, Tick tick) {
    if (!clock_.follows(Sort::function)) {
      throw Hazard(report());
    }
    verdict_.doubts.push_back({std::move(report), awaited_by_function(std::move(track), tick)});
  }

  Ledger& ledger_;
  const ops::Operation& operation_;
  const ops::Nature nature_;
  const bool is_copy_;
  const bool on_sim_;
  const std::shared_ptr<const Call>& call_;
  const Clock& clock_;
  Locator locator_;

  Verdict verdict_;
  std::map<std::tuple<const Allocation*, std::string_view, bool>, std::size_t> use_index_;
  // Kept for last: a race or an overlap may be the cause.
  std::function<std::string()> unwritten_;
};

}  // namespace

Verdict inspect(Machine& machine, const ops::Operation& operation,
                const std::shared_ptr<const Call>& call, const Clock& before) {
  return Inspection(machine, operation, call, before).run();
}

}  // namespace shoal::sim
