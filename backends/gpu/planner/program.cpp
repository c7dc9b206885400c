// Chooses the kernels for an operation, and lays out its tables.

#include "gpu/planner/program.hpp"

#include "gpu/planner/planner.hpp"
#include "support/math/long_sum.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace shoal::gpu {

using math::ElementType;

namespace {

Action action_of(ops::Level1::Action action) {
  using From = ops::Level1::Action;
  switch (action) {
    case From::copy: break;  // it has kernels of its own
    case From::swap: return Action::swap;
    case From::scale: return Action::scale;
    case From::add: return Action::add;
    case From::rotate: return Action::rotate;
    case From::rotate_modified: return Action::rotate_modified;
    case From::divide: return Action::divide;
    case From::dot: return Action::dot;
    case From::norm: return Action::norm;
    case From::sum: return Action::sum;
    case From::largest: return Action::largest;
  }
  return {};
}

bool has_long_sum(const ops::Level3& op, const ops::Bin& bin) {
  const Index outputs = op.starts.empty() ? 1 : bin.count;
  for (Index output = bin.first; output < bin.first + outputs; ++output) {
    Index room = math::short_sum;
    for (Index i = op.first_product(output); i < op.first_product(output + 1); ++i) {
      if (room -= op.inputs(bin.shape, i).k; room < 0) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

Program plan(const ops::Level3& op) {
  Planner planner(op.type);
  Arguments common;
  common.a = planner.items(op.a);
  common.b = planner.items(op.b);
  common.c = planner.items(op.c);
  common.alpha = planner.scalars(op.alpha);
  common.beta = planner.scalars(op.beta);
  common.starts = planner.table(op.starts);
  common.input_ids = planner.table(op.input_ids);
  std::vector<Inputs> table;
  table.reserve(op.input_table.size());
  for (const ops::Inputs& inputs : op.input_table) {
    table.push_back(for_kernels(inputs));
  }
  common.input_table = planner.table(table);
  common.solves = op.action == ops::Level3::Action::solve;
  common.mirrored = op.mirrored;
  std::vector<Triangles> triangles;
  Traits traits{.sums = !op.starts.empty(), .same_inputs = op.a == op.b};
  for (const ops::Bin& bin : op.bins()) {
    if (const Bin made{for_kernels(bin.shape), bin.first};
        math::is_triangular(bin.shape.a_structure)) {
      triangles.push_back({made, bin.count});
    } else {
      traits.long_sums = has_long_sum(op, bin);
      planner.add_level3(made, bin.count, traits);
    }
  }
  if (!triangles.empty()) {
    plan_triangles(planner, triangles, common);
  }
  return std::move(planner).finish(common);
}

namespace {

// For a kernel that goes element by element.
Index team_for(Index elements) { return elements <= 16 ? 4 : elements <= 512 ? 32 : 256; }

// A short pattern travels in the arguments, and a long one in the table that `add_table` makes.
template <class AddTable>
void set_pattern(Arguments& arguments, const std::string& pattern, const AddTable& add_table) {
  if (pattern.size() <= sizeof arguments.alpha.bits) {
    std::memcpy(arguments.alpha.bits, pattern.data(), pattern.size());
  } else {
    arguments.alpha.list = add_table();
  }
}

}  // namespace

Program plan(const ops::FillViews& op) {
  Planner planner(ElementType::f32);
  Arguments common;
  common.c = planner.items(op.y);
  common.word = static_cast<int>(op.y.word_for(std::ssize(op.value)));
  common.parts = static_cast<int>(std::ssize(op.value) / common.word);
  set_pattern(common, op.value, [&] { return planner.table(op.value); });
  for (const auto& [region, first, count] : op.bins()) {
    const Shape shape{region.m, region.n, region.layout, {}, {}, region.structure};
    const Index team = team_for(region.m * region.n);
    const Index span = team * elements_per_thread;
    planner.add(Kernel::fill_views, team,
                {shape, first, 0, ceil_div(region.m * region.n, span), span}, count);
  }
  return std::move(planner).finish(common);
}

Program plan(const ops::Accumulate& op) {
  Planner planner(op.type);
  Arguments common;
  common.a = planner.items(op.x);
  common.c = planner.items(op.y);
  common.alpha = planner.scalars(op.alpha);
  common.starts = planner.table(op.starts);
  common.layouts = planner.table(op.x_layouts);
  for (const auto& [shape, first, count] : op.bins()) {
    planner.add_by_element(Kernel::accumulate,
                           {{shape.m, shape.n, shape.y, {0, shape.x, {}}}, first}, count);
  }
  return std::move(planner).finish(common);
}

Program plan(const ops::Level1& op) {
  // An item is split only as far as it takes to fill a device, which also bounds the scratch.
  constexpr Index most_partials = 2048;
  constexpr Index least_part = 4096;
  const bool copies = op.action == ops::Level1::Action::copy;
  Planner planner(copies ? ElementType::f32 : op.x_type);
  Arguments common;
  common.a = planner.items(op.x);
  common.b = planner.items(op.y);
  common.c = planner.items(op.results);
  common.alpha = planner.scalars(op.alpha);
  common.beta = planner.scalars(op.beta);
  common.action = action_of(op.action);
  common.x_type = op.x_type;
  common.y_type = op.y_type;
  const Index word = op.is_opaque()
                         ? std::min(op.x.word_for(op.x_size()), op.y.word_for(op.y_size()))
                         : math::part_size(op.x_type);
  common.word = static_cast<int>(word);
  common.parts = static_cast<int>(op.x_size() / word);
  common.y_word = static_cast<int>(op.y_size() / common.parts);

  const bool wide = !op.moves_bits() && (math::is_double(op.x_type) || math::is_double(op.y_type));
  const auto is_long = [](const auto& bin) { return bin.shape.m * bin.shape.n > least_part; };
  Index long_items = 0;
  for (const auto& bin : op.bins()) {
    long_items += is_long(bin) ? bin.count : 0;
  }
  Index partials = 0;
  for (const auto& [pair, first, count] : op.bins()) {
    const Shape shape{pair.m, pair.n, {}, {0, pair.x, pair.y}, {}, {}, pair.conjugate_scalars};
    const Index elements = pair.m * pair.n;
    const Index team = team_for(elements);
    if (op.reduces()) {
      const Index most_parts = std::max<Index>(most_partials / std::max<Index>(long_items, 1), 1);
      const Index span = std::max(least_part, ceil_div(elements, most_parts));
      const Index parts = std::max<Index>(ceil_div(elements, span), 1);
      planner.add(Kernel::reduce, team, {shape, first, 0, parts, span, partials}, count);
      if (parts > 1) {
        planner.add(Kernel::reduce, team, {shape, first, 0, 1, parts, partials}, count, true);
        partials += count * parts;
      }
    } else if (op.moves_bits() && common.parts == 1 && std::abs(pair.x.col_stride) == 1 &&
               std::min(pair.m, pair.n) >= 16) {
      planner.add_tiled(Kernel::transpose, {shape, first}, count);
    } else {
      const Index span = team * elements_per_thread;
      planner.add(!copies ? Kernel::update
                  : wide  ? Kernel::copy_fp64
                          : Kernel::copy,
                  team, {shape, first, 0, ceil_div(elements, span), span}, count);
    }
  }
  return std::move(planner).finish(common, partials * partial_bytes);
}

namespace {

Program program_for(const ops::Fill& fill) {
  Program program;
  Arguments& arguments =
      program.launches.emplace_back(Launch{Kernel::fill, ElementType::f32, {}}).arguments;
  std::string pattern = fill.pattern;
  const Index bytes = fill.count * std::ssize(pattern);
  arguments.word =
      1 << std::countr_zero(address_of(fill.to) | static_cast<std::uintptr_t>(bytes) | 8U);
  while (std::ssize(pattern) % arguments.word != 0) {
    pattern += fill.pattern;
  }
  set_pattern(arguments, pattern, [&] { return program.add_table(pattern); });
  arguments.c.base = static_cast<char*>(fill.to);
  arguments.only_bin.span = std::ssize(pattern) / arguments.word;
  arguments.units = bytes / arguments.word;
  arguments.blocks =
      ceil_div(arguments.units, Index{elements_per_thread} * geometry_of(Kernel::fill).threads);
  return program;
}

Program program_for(const ops::Family auto& op) { return plan(op); }
Program program_for(const ops::Level3List& /*list*/) { return {}; }  // no GPU asks for one
Program program_for(const ops::Copy& /*copy*/) { return {}; }
Program program_for(const ops::Custom& /*custom*/) { return {}; }

}  // namespace

void Program::append(const Program& later) {
  for (Launch launch : later.launches) {
    launch.tables_offset += std::ssize(tables);
    launches.push_back(launch);
  }
  tables.insert(tables.end(), later.tables.begin(), later.tables.end());
  tables.resize(tables.size() + later.scratch_bytes);
}

Program plan(const ops::Operation& operation) {
  return std::visit([](const auto& op) { return program_for(op); }, operation.what);
}

std::string describe(const Program& program) {
  std::string text;
  std::set<Kernel> named;
  for (const Launch& launch : program.launches) {
    if (named.insert(launch.kernel).second) {
      text.append(text.empty() ? "kernels: " : ", ").append(name_of(launch.kernel));
    }
  }
  return text;
}

}  // namespace shoal::gpu
