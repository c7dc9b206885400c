#pragma once

#include "ops/aliasing/extent.hpp"
#include "ops/operation.hpp"
#include "runtime/memory/memory_pool.hpp"

#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace shoal::runtime {

/// The allocations from pools that a plan's calls use. A plan does not own those that are older
/// than it is, so each run asks whether they are still there.
class PlanMemory {
 public:
  // While the plan is made, for each call. One that is refused, and so not kept, leaves no trace.

  void begin_call(const char* name, SourceLocation where);
  /// Throws `InvalidArgument` if it starts in released memory, or runs past the allocation that it
  /// starts in. `item` is its number, if it is one of a list.
  void use(const char* role, const ops::Extent& extent, std::optional<Index> item = {});
  /// All of a copy, a fill or a custom operation. A batch has listed its operands as it was
  /// lowered.
  void use(const ops::Operation& operation);
  void keep_call();

  /// The plan runs another.
  void include(const PlanMemory& inner);

  /// Throws `InvalidArgument` if any has been released.
  void check_alive() const;

 private:
  struct Use {
    MemoryPool::Holding holding;
    const char* call;
    const char* role;
    SourceLocation where;
  };
  /// What the pools say of each address in `range`. A user's allocator may cut its allocations
  /// from another one, so there may be several.
  struct Neighbourhood {
    ops::Bytes range;
    std::vector<MemoryPool::Holding> holdings;
    bool released = false;
  };

  const Neighbourhood& look_up(const void* address);
  bool fits(const char* role, const ops::Extent& extent);
  void use_items(const char* role, const ops::Extent& extent, std::optional<Index> item,
                 const MemoryPool::Holding& first);

  const char* call_ = "";
  SourceLocation where_;
  Neighbourhood last_;
  std::vector<Use> of_call_;
  std::map<const void*, Use> uses_;  // by the address of the life
};

}  // namespace shoal::runtime
