#pragma once

#include "ops/blas/fill.hpp"
#include "ops/family.hpp"
#include "ops/fused/function.hpp"
#include "support/math/first_failure.hpp"

#include <cstdint>
#include <memory>
#include <vector>

namespace shoal::ops {

/// The items of a bin have one function, and in each operand one layout.
struct FusedShape {
  std::shared_ptr<const Function> function;
  std::vector<Layout> layouts;
};

/// A function of one item, for each item of a batch. All of an item is read before any of it is
/// written, so an output may have the very elements of an input. The outputs of an item that fails
/// are NaN, and it adds nothing to those that are summed.
struct Fused : Binned<FusedShape> {
  struct Operand {
    const char* name = "";
    Addresses addresses = {};  ///< By item. Of a summed one, they are the outputs that it targets.
    bool summed = false;
    /// Of a summed one: each output that anything is added to, once.
    Binned<Region> outputs = {};
    Addresses output_addresses = {};
  };

  Fused() {}  // NOLINT(*-use-equals-default): a variant would clear all of it first, and slowly

  ElementType type = ElementType::f32;
  bool has_info = false;
  bool is_plan = false;  ///< Whether `fuse` made it, to be run often. It then repays compiling.
  std::vector<Operand> operands;
  Addresses info;
  /// A `FirstFailure`, which a run lowers if it can. Null if nothing can fail, or if it `has_info`.
  std::uint64_t* first_failure = nullptr;
  void* workspace = nullptr;  ///< The device's memory, as much as its backend has asked for.

  [[nodiscard]] Index number(Index item) const { return order.empty() ? item : order[item]; }
  [[nodiscard]] bool can_fail() const;
  [[nodiscard]] ElementType type_of(const Port& port) const {
    return port.real ? math::real_type(type) : type;
  }
  /// For a device that computes on the host. Any thread may call it.
  void note_failure(Index item, std::int32_t code) const;

  [[nodiscard]] Nature nature() const { return {OperationKind::blas, true, type}; }
  void accesses(const Bin& bin, VisitAccess visit) const;
  [[nodiscard]] Cost cost(const Bin& bin) const;
  static void sizes(const Bin& bin, VisitSize visit);
};

}  // namespace shoal::ops
