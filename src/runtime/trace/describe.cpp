#include "runtime/trace/describe.hpp"

#include "support/format.hpp"

#include <shoal/device.hpp>

#include <algorithm>
#include <string_view>
#include <vector>

namespace shoal::runtime {
namespace {

// The values that one size takes in a batch.
struct Spread {
  std::string_view name;
  Index least;
  Index most;
};

template <ops::Family Op>
void describe_batch(const Op& op, OperationRecord& record) {
  std::vector<Spread> spreads;
  for (const auto& bin : op.bins()) {
    record.flops += op.cost(bin).flops;
    op.sizes(bin, [&](const char* name, Index value) {
      const auto known = std::ranges::find(spreads, name, &Spread::name);
      Spread& spread =
          known != spreads.end() ? *known : spreads.emplace_back(Spread{name, value, value});
      spread = {name, std::min(spread.least, value), std::max(spread.most, value)};
    });
  }
  record.items = op.items;
  const ops::Nature nature = op.nature();
  record.shapes = math::name_of(nature.type);
  if (nature.output_type != nature.type) {
    record.shapes += formatted(" to {}", math::name_of(nature.output_type));
  }
  for (const auto& [name, least, most] : spreads) {
    record.shapes += least == most ? formatted(" {}={}", name, most)
                                   : formatted(" {}={}..{}", name, least, most);
  }
}

Index elements_of(const ops::Area& area) {
  if (area.structure == ops::Structure::general) {
    return area.rows * area.cols;
  }
  const Index rows = area.rows - (area.structure == ops::Structure::unit_triangular ? 1 : 0);
  const Index cols = std::min(rows, area.cols);
  return rows * cols - cols * (cols - 1) / 2;
}

// Of a copy or a fill.
void describe_traffic(const ops::Operation& operation, OperationRecord& record) {
  const void* from = nullptr;
  const void* to = nullptr;
  operation.for_each_access([&](const ops::Access& access) {
    const void* const first = access.items.addresses[access.items.first];
    from = from == nullptr && ops::is_read(access.use) ? first : from;
    if (ops::is_written(access.use)) {
      to = to == nullptr ? first : to;
      record.bytes += access.items.count * elements_of(access.area) * access.area.size;
    }
  });
  const auto owner_id = [](const void* address) {
    const auto owner = address != nullptr ? owner_of(address) : std::nullopt;
    return owner ? std::optional(owner->device.id()) : std::nullopt;
  };
  record.from = owner_id(from);
  record.to = owner_id(to);
}

std::string kernel_of(const backend::Work& work, const backend::Device& device) {
  using Kind = ops::Custom::Kind;
  if (const auto* custom = std::get_if<ops::Custom>(&work.operation.what)) {
    switch (custom->kind) {
      case Kind::host_function: return "the user's host function";
      case Kind::host_kernel: return "the user's host body";
      case Kind::native: return "the user's native body";
    }
  }
  const ops::Ends* ends = work.operation.ends();
  return ends != nullptr && ends->staged ? "through the host" : device.kernel_name(work);
}

}  // namespace

OperationRecord describe(const backend::Work& work, const backend::Device& device) {
  OperationRecord record;
  record.name = work.operation.name;
  record.where = work.operation.where;
  record.kind = work.operation.nature().kind;
  record.kernel = kernel_of(work, device);
  work.operation.if_batch([&](const auto& op) { describe_batch(op, record); });
  if (record.kind == OperationKind::copy || record.kind == OperationKind::fill) {
    describe_traffic(work.operation, record);
  }
  return record;
}

}  // namespace shoal::runtime
