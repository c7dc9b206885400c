#include "sim/checks/entry.hpp"

#include "sim/checks/footprint.hpp"

#include <algorithm>

namespace shoal::sim {
namespace {

// A copy of views is not followed element by element: it writes all, unless this holds.
bool reads_nothing_written(Ledger& ledger, std::span<const Use> uses) {
  return std::ranges::all_of(uses, [&](const Use& use) {
    return use.access.writes ||
           (use.memory->tracks_writes() && std::ranges::all_of(*use.ranges, [&](Range range) {
              return ledger.written(*use.memory).first_gap(range) == range;
            }));
  });
}

// A copy's destination is written where its source is.
void pass_on_written(Ledger& ledger, const Use& source, const Use& destination) {
  const Range from = source.ranges->front();
  const Range to = destination.ranges->front();
  Ranges parts;
  ledger.written(*source.memory).for_each(from, [&](Range part, std::monostate) {
    parts.push_back(part.moved(to.begin - from.begin));
  });
  RangeSet& written = ledger.written(*destination.memory);
  written.erase(to);
  for (const Range part : parts) {
    written.assign(part, {});
  }
}

void note_written(Ledger& ledger, const ops::Operation& operation, const Call& call,
                  std::span<const Use> uses, const Use& output) {
  RangeSet& written = ledger.written(*output.memory);
  // Behind a host function it is not known what is written of the source.
  const bool passes_on = moves_bits(operation.nature()) && uses.front().memory->tracks_writes() &&
                         !call.clock.follows(Sort::function);
  if (passes_on && output.in_place) {
    return;
  }
  if (passes_on && std::holds_alternative<ops::Copy>(operation.what)) {
    pass_on_written(ledger, uses.front(), output);
  } else if (passes_on && reads_nothing_written(ledger, uses)) {
    for (const Range range : *output.ranges) {
      written.erase(range);
    }
  } else if (written.first_gap(hull_of(*output.ranges))) {
    for (const Range range : *output.ranges) {
      written.assign(range, {});
    }
  }
}

}  // namespace

void enter(Ledger& ledger, const ops::Operation& operation, const Call& call,
           std::span<const Use> uses) {
  for (const Use& use : uses) {
    use.memory->history.add(use.access, use.ranges);
  }
  for (const Use& use : uses) {
    try {
      if (use.access.writes && use.memory->tracks_writes()) {
        note_written(ledger, operation, call, uses, use);
      }
    } catch (...) {
      use.memory->count_as_written();
      throw;
    }
  }
  const auto* custom = std::get_if<ops::Custom>(&operation.what);
  const auto writes = [](const Use& use) { return use.access.writes; };
  if (InsideCall::current() != nullptr &&
      (custom != nullptr || std::ranges::any_of(uses, writes))) {
    ++ledger.writes_by_functions;
  }
  if (const DeviceId device = call.queue().device;
      device.type == DeviceType::sim && custom != nullptr && !custom->declares &&
      custom->kind != ops::Custom::Kind::host_function) {
    ledger.write_blindly(device);
  }
}

}  // namespace shoal::sim
