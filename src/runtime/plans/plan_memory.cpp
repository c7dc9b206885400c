#include "runtime/plans/plan_memory.hpp"

#include "runtime/devices/registry.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <string>

namespace shoal::runtime {
namespace {

std::string operand_text(const char* call, std::optional<Index> item, const char* role) {
  return item ? formatted("{}: item {}: {}", call, *item, role) : formatted("{}: {}", call, role);
}

}  // namespace

void PlanMemory::begin_call(const char* name, SourceLocation where) {
  call_ = name;
  where_ = where;
  last_ = {};
  of_call_.clear();
}

const PlanMemory::Neighbourhood& PlanMemory::look_up(const void* address) {
  if (last_.range.meets({address_of(address), address_of(address) + 1})) {
    return last_;
  }
  Neighbourhood found{{0, UINTPTR_MAX}, {}};
  bool unasked_pools = false;
  for (DeviceState* device : Registry::instance().open_devices()) {
    device->any_pool_at(address, [&](MemoryPool& pool) {
      MemoryPool::Holding holding = pool.holding(address);
      found.range = {std::max(found.range.begin, holding.begin),
                     std::min(found.range.end, holding.end)};
      found.released |= holding.is_block && !holding.life;
      if (holding.life) {
        found.holdings.push_back(std::move(holding));
      }
      return false;
    });
    unasked_pools |= !device->own_pools().empty();
  }
  if (unasked_pools && found.holdings.empty()) {  // those may have blocks in the gap
    found.range = {};
  }
  return last_ = std::move(found);
}

// Notes each allocation that holds all of it.
bool PlanMemory::fits(const char* role, const ops::Extent& extent) {
  bool any = false;
  for (const MemoryPool::Holding& holding : look_up(extent.view.data).holdings) {
    if (ops::Bytes{holding.begin, holding.begin + holding.requested}.contains(extent.hull())) {
      any = true;
      if (of_call_.empty() || of_call_.back().holding.life != holding.life) {
        of_call_.push_back({holding, call_, role, where_});
      }
    }
  }
  return any;
}

// The items of a strided batch may each have an allocation, but none may leave Shoal's memory.
void PlanMemory::use_items(const char* role, const ops::Extent& extent, std::optional<Index> item,
                           const MemoryPool::Holding& first) {
  if (fits(role, extent)) {
    return;
  }
  if (extent.levels.empty()) {
    const auto offset = [&](std::uintptr_t at) { return static_cast<Index>(at - first.begin); };
    throw InvalidArgument(
        formatted("{} runs past its buffer: it spans the bytes from {} to {} of a buffer of {}",
                  operand_text(call_, item, role), offset(extent.hull().begin),
                  offset(extent.hull().end), byte_count(first.requested)));
  }
  const auto [stride, count] = extent.levels.back();
  ops::Extent inner = extent;
  inner.levels = extent.levels.first(extent.levels.size() - 1);
  for (Index i = 0; i < count; ++i) {
    inner.view.data = displaced(extent.view.data, i * stride * extent.size);
    use_items(role, inner, item.value_or(0) * count + i, first);
  }
}

void PlanMemory::use(const char* role, const ops::Extent& extent, std::optional<Index> item) {
  if (fits(role, extent)) {
    return;
  }
  if (!last_.holdings.empty()) {
    const MemoryPool::Holding first = last_.holdings.front();
    use_items(role, extent, item, first);
  } else if (last_.released) {
    throw InvalidArgument(
        formatted("{} is in a buffer that was released", operand_text(call_, item, role)));
  }
}

void PlanMemory::use(const ops::Operation& operation) {
  if (operation.if_batch([](const auto& /*op*/) {})) {
    return;
  }
  begin_call(operation.name, operation.where);
  operation.for_each_access([&](const ops::Access& access) {
    const auto& [size, rows, cols, layout, structure] = access.area;
    const ops::Addresses& addresses = access.items.addresses;
    std::vector<ops::Repeat> levels(addresses.levels.begin(), addresses.levels.end());
    if (levels.empty() && access.items.count > 1) {
      levels.push_back({addresses.stride, access.items.count});
    }
    for (ops::Repeat& level : levels) {
      level.stride /= size;
    }
    use(access.role, {{addresses.base, rows, cols, layout.row_stride, layout.col_stride},
                      size,
                      ops::Part::all,
                      levels});
  });
}

void PlanMemory::keep_call() {
  for (const Use& used : of_call_) {
    uses_.try_emplace(used.holding.life.get(), used);
  }
  last_ = {};
  of_call_ = {};
}

void PlanMemory::include(const PlanMemory& inner) {
  uses_.insert(inner.uses_.begin(), inner.uses_.end());
}

void PlanMemory::check_alive() const {
  for (const auto& [life, used] : uses_) {
    if (used.holding.life->over.load(std::memory_order_relaxed)) [[unlikely]] {
      throw InvalidArgument(formatted(
          "run: the plan uses a buffer of {} that was released: {} of the {} at {}:{}; a plan "
          "keeps alive only what was allocated while it was made",
          byte_count(used.holding.requested), used.role, used.call, used.where.file_name(),
          used.where.line()));
    }
  }
}

}  // namespace shoal::runtime
