#include "runtime/trace/describe.hpp"

#include "support/format.hpp"

#include <shoal/device.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace shoal::runtime {
namespace {

using math::Structure;

// The values that one size takes in a batch.
class Spread {
 public:
  void add(Index value) {
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
  }

  [[nodiscard]] std::string text() const {
    return least_ >= most_ ? formatted("{}", most_) : formatted("{}..{}", least_, most_);
  }

 private:
  Index least_ = std::numeric_limits<Index>::max();
  Index most_ = 0;
};

double multiply_adds(const ops::Shape& shape, Index k) {
  const auto m = static_cast<double>(shape.m);
  const auto n = static_cast<double>(shape.n);
  const double elements = math::is_triangular(shape.a_structure)    ? m * n / 2
                          : shape.c_structure != Structure::general ? m * (m + 1) / 2
                                                                    : m * n;
  return elements * static_cast<double>(k);
}

void describe_blas(const ops::Level3& op, OperationRecord& record) {
  Spread m;
  Spread n;
  Spread k;
  for (const ops::Bin& bin : op.bins()) {
    const ops::Shape& shape = bin.shape;
    record.items += bin.count;
    m.add(shape.right_side ? shape.n : shape.m);
    n.add(shape.right_side ? shape.m : shape.n);
    const Index end = op.first_product(bin.first + bin.count);
    for (Index product = op.first_product(bin.first), alike = 0; product < end; product += alike) {
      alike = op.input_ids.empty() ? end - product : 1;
      const Index depth = op.inputs(shape, product).k;
      k.add(depth);
      record.flops += static_cast<double>(alike) * multiply_adds(shape, depth);
    }
  }
  record.flops *= (math::is_complex(op.c_type) ? 8 : 2) * (op.mirrored ? 2 : 1);
  record.shapes =
      formatted("{} m={} n={} k={}", math::name_of(op.c_type), m.text(), n.text(), k.text());
}

void describe_blas(const ops::Lapack& op, OperationRecord& record) {
  Spread m;
  Spread n;
  for (const auto& [system, first, count] : op.bins()) {
    m.add(system.m);
    n.add(system.n);
    record.flops += static_cast<double>(count) * op.arithmetic(system);
  }
  record.items = op.items();
  record.flops *= math::is_complex(op.type) ? 8 : 2;
  record.shapes = formatted("{} m={} n={}", math::name_of(op.type), m.text(), n.text());
}

std::optional<DeviceId> owner_id(const void* address) {
  const auto owner = owner_of(address);
  return owner ? std::optional(owner->device.id()) : std::nullopt;
}

void describe_blas(const ops::Level1& op, OperationRecord& record) {
  using Action = ops::Level1::Action;
  Spread length;
  double elements = 0;
  for (const auto& [shape, first, count] : op.bins()) {
    length.add(shape.m * shape.n / (op.many_bins.empty() ? op.items / count : 1));
    elements += static_cast<double>(shape.m * shape.n) * static_cast<double>(count);
  }
  record.items = op.items;
  record.shapes =
      formatted("{}{}{} n={}", math::name_of(op.x_type), op.x_type != op.y_type ? " to " : "",
                op.x_type != op.y_type ? math::name_of(op.y_type) : "", length.text());
  if (op.action == Action::copy) {
    record.kind = OperationKind::copy;
    record.bytes = static_cast<Index>(elements) * math::size_of(op.y_type);
    record.from = owner_id(op.x[0]);
    record.to = owner_id(op.y[0]);
  } else if (op.action != Action::swap && op.action != Action::largest) {
    const double each =
        op.writes_x()                                                                       ? 6
        : op.action == Action::add || op.action == Action::dot || op.action == Action::norm ? 2
                                                                                            : 1;
    const bool by_parts = op.action == Action::norm || op.action == Action::sum;
    record.flops = elements * each * (!math::is_complex(op.x_type) ? 1 : by_parts ? 2 : 4);
  }
}

}  // namespace

OperationRecord describe(const backend::Work& work, const backend::Device& device) {
  using Kind = ops::Custom::Kind;
  OperationRecord record;
  record.name = work.operation.name;
  record.where = work.operation.where;
  std::visit(ops::Overloaded{[&](const ops::Level3& op) { describe_blas(op, record); },
                             [&](const ops::Level1& op) { describe_blas(op, record); },
                             [&](const ops::Lapack& op) { describe_blas(op, record); },
                             [&](const ops::Copy& copy) {
                               record.kind = OperationKind::copy;
                               record.bytes = copy.bytes;
                               record.from = owner_id(copy.from);
                               record.to = owner_id(copy.to);
                             },
                             [&](const ops::Fill& fill) {
                               record.kind = OperationKind::fill;
                               record.bytes = fill.count * std::ssize(fill.pattern);
                               record.to = owner_id(fill.to);
                             },
                             [&](const ops::Custom& custom) {
                               const bool function = custom.kind == Kind::host_function;
                               record.kind =
                                   function ? OperationKind::host_function : OperationKind::custom;
                               record.kernel = function ? "the user's host function"
                                               : custom.kind == Kind::native
                                                   ? "the user's native body"
                                                   : "the user's host body";
                             }},
             work.operation.what);
  if (record.kernel.empty()) {
    const ops::Ends* ends = work.operation.ends();
    record.kernel = ends != nullptr && ends->staged ? "through the host" : device.kernel_name(work);
  }
  return record;
}

}  // namespace shoal::runtime
