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
        copy_(operation.route()),
        is_blas_(std::holds_alternative<backend::Level3>(operation.what) ||
                 std::holds_alternative<backend::Level1>(operation.what) ||
                 std::holds_alternative<backend::Lapack>(operation.what)),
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
  // A copy may pass unwritten bytes on, but a conversion computes with them.
  [[nodiscard]] bool moves_bits() const {
    const auto* views = std::get_if<backend::Level1>(&operation_.what);
    return views != nullptr ? views->moves_bits() : copy_ != nullptr;
  }
  [[nodiscard]] bool is_pageable(const Use& use) const { return use.memory == ledger_.pageable; }
  [[nodiscard]] bool tracks_writes(const Allocation& memory) const {
    return memory.kind == MemoryKind::device && !memory.released &&
           &memory != ledger_.pageable.get();
  }

  [[nodiscard]] report::Operand operand(const Touch& touch, Index i, bool writes) const {
    return {{call_, touch.role, writes},
            touch.item ? std::optional(*touch.item + i) : std::nullopt};
  }

  static bool is_after_running_function(const Clock& clock) {
    const Call* function = InsideCall::current();
    return function != nullptr && clock.at(*function->track) >= function->tick;
  }

  // The allocation that holds all of it; throws if there is none that this device may use.
  [[nodiscard]] const std::shared_ptr<Allocation>& memory_of(const Touch& touch) const {
    const auto first_item = [&] { return operand(touch, 0, touch.writes); };
    // Element (0, 0) need not be touched, as with a unit diagonal.
    const Range span = touch.hull(0);
    const Address anchor = span.contains(touch.first) ? touch.first : span.begin;
    const auto& memory = ledger_.holding(ledger_.holding(anchor) ? anchor : span.end - 1);
    if (!memory) {
      if (const Arena* arena = machine_.arena_of(anchor)) {
        const auto& below = ledger_.at_or_below(anchor);
        throw Hazard(below && !below->released && arena->holds(below->range.begin)
                         ? report::out_of_bounds(first_item(), *below, span)
                         : report::no_buffer(first_item()));
      }
      if (on_sim() && is_blas_ && copy_ == nullptr) {
        throw Hazard(report::pageable_operand(first_item()));
      }
      return ledger_.pageable;
    }
    // A release comes after the host functions that are queued before it.
    if (memory->released && !is_after_running_function(memory->released_after)) {
      throw Hazard(report::use_after_release(first_item(), *memory, span));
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
    if (touch.reads && !moves_bits() && tracks_writes(*memory)) {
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
          doubt_or_keep(std::move(report), touch.unless_zero);
          return;
        }
      }
    }
  }

  // The read may not happen, or a host function before it may write through another queue.
  void doubt_or_keep(std::function<std::string()> report, IndirectScalar scalar) {
    const bool behind_function = clock_.follows(&Track::functions);
    if (scalar.address == nullptr && !behind_function) {
      unwritten_ = std::move(report);
      return;
    }
    auto dismissed = [=, &writes = ledger_.writes_by_functions,
                      before = ledger_.writes_by_functions] {
      return (behind_function && writes != before) ||
             (scalar.address != nullptr &&
              backend::load_number(scalar.address, scalar.type) == 0.0);
    };
    verdict_.doubts.push_back({std::move(report), std::move(dismissed)});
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

  void check_order(const Use& use) {
    // The last operation of a track that cannot conflict with this one.
    const bool is_host_code = !on_sim() && call_->track->queue->immediate;
    const auto known = [&](const Track& track) {
      return std::max(clock_.at(track), is_pageable(use) || is_host_code ? track.handed_over : 0);
    };
    Allocation& memory = *use.memory;
    for (const Conflict& conflict :
         memory.history.conflicts(*use.ranges, use.access.writes, known)) {
      // What is queued behind the running host function has not begun.
      if (const Call& other = *conflict.earlier.call;
          !other.clock || !is_after_running_function(*other.clock)) {
        unordered([conflict, access = use.access,
                   owner = use.memory] { return report::race(conflict, access, *owner); },
                  other.track, other.tick);
      }
    }
    if (!tracks_writes(memory) || !memory.track || memory.track->queue == call_->track->queue) {
      return;
    }
    for (const auto& [track, tick] : memory.valid_after.entries()) {
      if (known(*track) < tick) {
        unordered([access = use.access,
                   owner = use.memory] { return report::used_too_early(access, *owner); },
                  track, tick);
      }
    }
  }

  // A host function that is queued before this may yet wait for the other work.
  void unordered(std::function<std::string()> report, std::shared_ptr<Track> track, Tick tick) {
    if (!clock_.follows(&Track::functions)) {
      throw Hazard(report());
    }
    verdict_.doubts.push_back({std::move(report), awaited_by_function(std::move(track), tick)});
  }

  void find_steady_source() {
    if (copy_ == nullptr || copy_->staged || !on_sim() || clock_.follows(&Track::opaque)) {
      return;
    }
    const Use& source = verdict_.uses.front();
    const auto synced = [](const Track& track) { return track.synced; };
    if (is_pageable(source) &&
        source.memory->history.conflicts(*source.ranges, false, synced).empty()) {
      verdict_.steady_source = source.ranges;
    }
  }

  void enter() {
    for (const Use& use : verdict_.uses) {
      use.memory->history.add(use.access, use.ranges);
      if (!use.access.writes || !tracks_writes(*use.memory)) {
        continue;
      }
      RangeSet& written = ledger_.written(*use.memory);
      const Use& source = verdict_.uses.front();
      const bool passes_on =
          moves_bits() && tracks_writes(*source.memory) && !clock_.follows(&Track::functions);
      if (passes_on && !is_blas_) {
        pass_on_written(source, use);
      } else if (passes_on && reads_nothing_written()) {
        for (const Range range : *use.ranges) {
          written.erase(range);
        }
      } else if (written.first_gap(hull(use.ranges->front(), use.ranges->back()))) {
        for (const Range range : *use.ranges) {
          written.assign(range, {});
        }
      }
    }
    const auto* custom = std::get_if<backend::Custom>(&operation_.what);
    const auto writes = [](const Use& use) { return use.access.writes; };
    if (InsideCall::current() != nullptr &&
        (custom != nullptr || std::ranges::any_of(verdict_.uses, writes))) {
      ++ledger_.writes_by_functions;
    }
    if (on_sim() && custom != nullptr && !custom->declares &&
        custom->kind != backend::Custom::Kind::host_function) {
      ledger_.write_blindly(device_);
    }
  }

  // A copy of views is not followed element by element: it writes all, unless this holds.
  [[nodiscard]] bool reads_nothing_written() const {
    return std::ranges::all_of(verdict_.uses, [&](const Use& use) {
      return use.access.writes ||
             (tracks_writes(*use.memory) && std::ranges::all_of(*use.ranges, [&](Range range) {
                return ledger_.written(*use.memory).first_gap(range) == range;
              }));
    });
  }

  // A copy's destination is written where its source is. Behind a host function that is not known.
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
  const backend::Route* const copy_;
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
