#include "sim/inspection.hpp"

#include "sim/footprint.hpp"
#include "sim/report.hpp"

#include <shoal/error.hpp>

#include <map>
#include <tuple>
#include <utility>

namespace shoal::sim {
namespace {

class Inspection {
 public:
  Inspection(Machine& machine, const backend::Operation& operation,
             const std::shared_ptr<const Call>& call, const Clock& clock)
      : machine_(machine),
        ledger_(machine.ledger),
        operation_(operation),
        copy_(std::get_if<backend::Copy>(&operation.what)),
        is_blas_(std::holds_alternative<backend::Level3>(operation.what)),
        call_(call),
        device_(call->track->queue->device),
        clock_(clock) {}

  Verdict run() && {
    for_each_touch(operation_, [&](const Touch& touch) { gather(touch); });
    // The queues of other devices are followed only where they meet sim's memory.
    if (!on_sim() &&
        std::ranges::all_of(verdict_.uses, [&](const Use& use) { return is_pageable(use); })) {
      return {};
    }
    for (const Use& use : verdict_.uses) {
      if (const auto twice = normalise(*use.ranges); twice && is_blas_ && use.access.writes) {
        refuse_overlap(use, use, *twice);
      }
    }
    if (is_blas_) {
      check_outputs_against_inputs();
    }
    for (const Use& use : verdict_.uses) {
      check_order(use);
    }
    if (unwritten_) {
      throw Hazard(unwritten_());
    }
    find_steady_source();
    enter();
    return std::move(verdict_);
  }

 private:
  [[nodiscard]] bool on_sim() const { return device_.type == DeviceType::sim; }
  [[nodiscard]] bool is_pageable(const Use& use) const { return use.memory == ledger_.pageable; }
  [[nodiscard]] bool tracks_writes(const Allocation& memory) const {
    return memory.kind == MemoryKind::device && &memory != ledger_.pageable.get();
  }

  [[nodiscard]] report::Operand operand(const Touch& touch, Index i, bool writes) const {
    return {{call_, touch.role, writes},
            touch.item ? std::optional(*touch.item + i) : std::nullopt};
  }

  // The allocation that holds all of it; throws if there is none that this device may use.
  [[nodiscard]] const std::shared_ptr<Allocation>& memory_of(const Touch& touch) const {
    const auto first_item = [&] { return operand(touch, 0, touch.writes); };
    const auto& memory = ledger_.holding(touch.first);
    if (!memory) {
      if (const Arena* arena = machine_.arena_of(touch.first)) {
        const auto& below = ledger_.at_or_below(touch.first);
        throw Hazard(below && !below->released && arena->holds(below->range.begin)
                         ? report::out_of_bounds(first_item(), *below, touch.hull(0))
                         : report::no_buffer(first_item()));
      }
      if (on_sim() && is_blas_) {
        throw Hazard(report::pageable_operand(first_item()));
      }
      return ledger_.pageable;
    }
    if (memory->released) {
      throw Hazard(report::use_after_release(first_item(), *memory, touch.hull(0)));
    }
    if (copy_ == nullptr && memory->kind == MemoryKind::device && memory->device != device_) {
      throw Hazard(report::foreign_operand(first_item(), *memory));
    }
    const auto inside = [&](Index i) {
      return !touch.hull(i).empty() && memory->range.contains(touch.hull(i));
    };
    for (Index i = inside(0) && inside(touch.count - 1) ? touch.count : 0; i < touch.count; ++i) {
      if (!inside(i)) {
        throw Hazard(
            report::out_of_bounds(operand(touch, i, touch.writes), *memory, touch.hull(i)));
      }
    }
    return memory;
  }

  void gather(const Touch& touch) {
    const auto& memory = memory_of(touch);
    if (memory == ledger_.pageable && !on_sim() && copy_ == nullptr) {
      return;
    }
    const auto [entry, is_new] =
        use_index_.try_emplace({memory.get(), touch.role, touch.writes}, verdict_.uses.size());
    if (is_new) {
      verdict_.uses.push_back({memory, {call_, touch.role, touch.writes}});
    }
    touch.list(*verdict_.uses[entry->second].ranges);
    if (touch.reads && copy_ == nullptr && tracks_writes(*memory)) {
      check_written(touch, memory);
    }
  }

  void check_written(const Touch& touch, const std::shared_ptr<Allocation>& memory) {
    const RangeSet& written = ledger_.written(*memory);
    if (unwritten_ || !written.first_gap(touch.hull())) {
      return;
    }
    for (Index i = 0; i < touch.count; ++i) {
      for (const Range range : touch.pattern.ranges) {
        if (const auto gap = written.first_gap(range.moved(touch.address(i)))) {
          auto report = [reader = operand(touch, i, false), memory, bytes = *gap] {
            return report::unwritten(reader, *memory, bytes);
          };
          if (touch.unless_zero.address == nullptr) {
            unwritten_ = std::move(report);
          } else {
            verdict_.doubts.push_back({.report = std::move(report), .scalar = touch.unless_zero});
          }
          return;
        }
      }
    }
  }

  void check_outputs_against_inputs() const {
    // The index is sorted by allocation, and BLAS has one output.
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
      for_each_touch(operation_, [&](const Touch& touch) {
        for (Index i = 0;
             std::string_view(touch.role) == use.access.role && i < touch.count && items.size() < 2;
             ++i) {
          if (touch.hull(i).contains(bytes.begin) &&
              std::ranges::any_of(touch.pattern.ranges, [&](Range range) {
                return range.moved(touch.address(i)).contains(bytes.begin);
              })) {
            items.push_back(operand(touch, i, touch.writes));
          }
        }
      });
      return items;
    };
    throw Hazard(report::overlap(items_of(first).at(0),
                                 items_of(second).at(&first == &second ? 1 : 0), *first.memory,
                                 bytes));
  }

  // The last operation of a track that cannot conflict with this one.
  [[nodiscard]] Tick known(const Track& track, const Use& use) const {
    // What the queue of a running host function has behind that function has not begun.
    const ThreadOrder* thread = ThreadOrder::find();
    if (thread != nullptr && thread->function != nullptr &&
        thread->function->track->queue == track.queue) {
      return UINT64_MAX;
    }
    return std::max(clock_.at(track), is_pageable(use) ? track.reached : 0);
  }

  void check_order(const Use& use) {
    const auto& memory = use.memory;
    const auto known_here = [&](const Track& track) { return known(track, use); };
    for (const Conflict& conflict :
         memory->history.conflicts(*use.ranges, use.access.writes, known_here)) {
      unordered({[conflict, use] { return report::race(conflict, use.access, *use.memory); },
                 conflict.earlier.call->track, conflict.earlier.call->tick});
    }
    if (tracks_writes(*memory) && memory->track && memory->track->queue != call_->track->queue &&
        known_here(*memory->track) < memory->valid_after) {
      unordered({[use] { return report::used_too_early(use.access, *use.memory); }, memory->track,
                 memory->valid_after});
    }
  }

  // A host function that is queued before this may yet wait for the other work.
  void unordered(Finding finding) {
    if (!clock_.follows(&Track::functions)) {
      throw Hazard(finding.report());
    }
    verdict_.doubts.push_back(std::move(finding));
  }

  void find_steady_source() {
    if (copy_ == nullptr || copy_->staged || !on_sim() || clock_.follows(&Track::opaque)) {
      return;
    }
    const Use& source = verdict_.uses.front();
    const auto synced = [](const Track& track) { return track.synced; };
    if (is_pageable(source) &&
        source.memory->history.conflicts(*source.ranges, false, synced).empty()) {
      verdict_.steady_source = source.ranges->front();
    }
  }

  void enter() {
    for (const Use& use : verdict_.uses) {
      use.memory->history.add(use.access, use.ranges);
      if (!use.access.writes || !tracks_writes(*use.memory)) {
        continue;
      }
      RangeSet& written = ledger_.written(*use.memory);
      if (const Use& source = verdict_.uses.front();
          copy_ != nullptr && tracks_writes(*source.memory)) {
        pass_on_written(source, use);
      } else if (written.first_gap(hull(use.ranges->front(), use.ranges->back()))) {
        for (const Range range : *use.ranges) {
          written.assign(range, {});
        }
      }
    }
    const auto* custom = std::get_if<backend::Custom>(&operation_.what);
    if (on_sim() && custom != nullptr && !custom->declares &&
        custom->kind != backend::Custom::Kind::host_function) {
      ledger_.write_blindly(device_);
    }
  }

  // A copy's destination is written where its source is.
  void pass_on_written(const Use& source, const Use& destination) {
    const Range from = source.ranges->front();
    const Range to = destination.ranges->front();
    Ranges parts;
    ledger_.written(*source.memory).for_each(from, [&](Range part, std::monostate) {
      parts.push_back(part.moved(to.begin - from.begin));
    });
    RangeSet& written = ledger_.written(*destination.memory);
    written.erase(to);
    for (const Range part : parts) {
      written.assign(part, {});
    }
  }

  Machine& machine_;
  Ledger& ledger_;
  const backend::Operation& operation_;
  const backend::Copy* const copy_;
  const bool is_blas_;
  const std::shared_ptr<const Call>& call_;
  const DeviceId device_;
  const Clock& clock_;

  Verdict verdict_;
  std::map<std::tuple<const Allocation*, std::string_view, bool>, std::size_t> use_index_;
  // Kept for last: a race or an overlap may be the cause.
  std::function<std::string()> unwritten_;
};

}  // namespace

Verdict inspect(Machine& machine, const backend::Operation& operation,
                const std::shared_ptr<const Call>& call, const Clock& clock) {
  return Inspection(machine, operation, call, clock).run();
}

}  // namespace shoal::sim
