#pragma once

#include "ops/ends.hpp"
#include "ops/family.hpp"

#include <shoal/operation.hpp>

#include <functional>
#include <span>
#include <string>

// The operations of a queue that are no batch of matrices.
namespace shoal::ops {

/// Between ranges that do not overlap.
struct Copy {
  const void* from = nullptr;
  void* to = nullptr;
  Index bytes = 0;
  Ends ends = {};
  /// Whether it fills one of the user's allocations. It is set only for a device that
  /// `minds_partial_copies`.
  bool whole = false;

  static Nature nature() { return {OperationKind::copy}; }
  void accesses(VisitAccess visit) const {
    visit({"the source", Use::read, {bytes}, {{displaced(from, 0)}}});
    visit({"the destination", Use::written, {bytes}, {{to}}});
  }
};

/// `count` copies of a pattern of bytes.
struct Fill {
  void* to = nullptr;
  Index count = 0;
  std::string pattern;  ///< A string for its inline storage: every element type fits it.

  static Nature nature() { return {OperationKind::fill}; }
  void accesses(VisitAccess visit) const {
    visit({"the destination", Use::written, {count * std::ssize(pattern)}, {{to}}});
  }
};

/// The user's own code. A backend meets only a `host_kernel`, and only if it computes on the host.
struct Custom {
  enum class Kind : std::uint8_t { host_function, host_kernel, native };

  Kind kind = Kind::host_function;
  /// A host kernel needs the workers, and a native body the stream. It owns the name and extents.
  std::function<void(backend::Workers*, backend::Stream*)> run;
  bool declares = false;
  std::span<const detail::Extent> extents;

  [[nodiscard]] Nature nature() const {
    return {kind == Kind::host_function ? OperationKind::host_function : OperationKind::custom};
  }
  void accesses(VisitAccess visit) const {
    for (const auto& [view, size, count, levels, written] : extents) {
      Addresses addresses;
      addresses.space(displaced(view.data, 0), levels, size);
      visit({written ? "a declared output" : "a declared input",
             written ? Use::written : Use::read,
             {size, view.rows, view.cols, layout_of(view, false)},
             {addresses, 0, count}});
    }
  }
};

}  // namespace shoal::ops
