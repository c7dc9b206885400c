#include "gpu/planner/planner.hpp"

#include "gpu/kernels/dialect.hpp"

#include <algorithm>
#include <bit>

namespace shoal::gpu {
namespace {

Scalars::Source source_of(const ops::Scalars& scalars) {
  switch (scalars.source) {
    case ops::Scalars::Source::constant: break;
    case ops::Scalars::Source::listed: return Scalars::Source::listed;
    case ops::Scalars::Source::indirect: return Scalars::Source::indirect;
  }
  return Scalars::Source::constant;
}

Index power_of_two_above(Index value, Index most) {
  return static_cast<Index>(
      std::bit_ceil(static_cast<std::uint64_t>(std::clamp<Index>(value, 1, most))));
}

// The smallest tile that covers the longer side, unless most of it would be empty.
Kernel multiply_kernel(const Shape& shape, bool long_sums) {
  const Index side =
      std::min(std::max(shape.m, shape.n), 2 * std::max<Index>(std::min(shape.m, shape.n), 8));
  if (long_sums) {
    return side <= 32 ? Kernel::multiply_long_16 : Kernel::multiply_long_64;
  }
  return side <= 4    ? Kernel::multiply_4
         : side <= 8  ? Kernel::multiply_8
         : side <= 16 ? Kernel::multiply_16
         : side <= 32 ? Kernel::multiply_32
                      : Kernel::multiply_64;
}

}  // namespace

Items Planner::items(const ops::Addresses& addresses) {
  std::vector<Level> levels;
  levels.reserve(addresses.levels.size());
  for (const auto [stride, count] : addresses.levels) {
    levels.push_back({stride, count});
  }
  return {static_cast<char*>(addresses.base), addresses.stride,
          levels.empty() ? program_.add_table(addresses.list) : program_.add_table(levels),
          addresses.is_listed() ? 1 : static_cast<int>(levels.size())};
}

Scalars Planner::scalars(const ops::Scalars& scalars) {
  Scalars made{source_of(scalars), false, 0, no_table, items(scalars.indirect)};
  made.is_real =
      scalars.source == ops::Scalars::Source::indirect && !math::is_complex(scalars.indirect_type);
  math::visit_element(type_, [&]<class T>(T) {
    using Bits = std::conditional_t<sizeof(detail::Real<T>) == 4, std::uint32_t, std::uint64_t>;
    const T constant = math::number_as<T>(scalars.constant);
    made.bits[0] = std::bit_cast<Bits>(std::real(constant));
    made.bits[1] = std::bit_cast<Bits>(std::imag(constant));
    std::vector<T> values(scalars.list.size());
    std::ranges::transform(scalars.list, values.begin(), math::number_as<T>);
    made.list = program_.add_table(values);
  });
  return made;
}

Scalars Planner::constant(double value) {
  ops::Scalars given;
  given.constant = value;
  return scalars(given);
}

void Planner::add(Kernel kernel, Index team, Bin bin, Index count, bool combines) {
  const int fixed_team = geometry_of(kernel).team;
  Class& own = classes_[{combines, kernel, fixed_team > 0 ? fixed_team : static_cast<int>(team)}];
  bin.first_unit = own.units;
  own.units += count * bin.parts;
  own.bins.push_back(bin);
}

void Planner::add(const lean::Choice& choice, Index first, Index count) {
  LeanClass& own = lean_classes_[choice.kernel];
  own.kind = choice.kind;
  own.bins.push_back(choice.bin);
  own.items.emplace_back(first, count);
}

void Planner::add_tiled(Kernel kernel, Bin bin, Index count) {
  bin.span = ceil_div(bin.shape.m, geometry_of(kernel).tile);
  bin.parts = bin.span * ceil_div(bin.shape.n, geometry_of(kernel).tile);
  add(kernel, 0, bin, count);
}

void Planner::add_by_element(Kernel kernel, Bin bin, Index count) {
  const Index elements = bin.shape.m * bin.shape.n;
  const Index team = power_of_two_above(elements, 32);
  bin.parts = ceil_div(elements, team);
  add(kernel, team, bin, count);
}

void Planner::add_column(Bin bin, Index count) {
  constexpr Index line = 32;  // elements that are read side by side
  const Shape& shape = bin.shape;
  const Index work = std::min<Index>(shape.m, 4096) * std::clamp<Index>(shape.inputs.k, 1, 4096);
  const Index team = work <= 64 ? 8 : work <= 1024 ? 32 : 256;
  const bool by_rows =
      std::abs(shape.inputs.a.col_stride) == 1 && std::abs(shape.inputs.a.row_stride) != 1;
  const Index ways =
      power_of_two_above(by_rows ? shape.inputs.k : shape.inputs.k / 16,
                         by_rows ? std::min(team, line) : std::max<Index>(team / line, 1));
  bin.span = power_of_two_above(shape.m, team / ways);
  bin.parts = ceil_div(shape.m, bin.span);
  add(Kernel::multiply_column, team, bin, count);
}

void Planner::add_level3(Bin bin, Index count, const Traits& traits) {
  const bool triangular = math::is_triangular(bin.shape.a_structure);
  if (const auto choice = traits.sums  ? std::nullopt
                          : triangular ? lean::for_triangle(type_, bin, traits.solves)
                                       : lean::for_product(type_, bin, traits.same_inputs)) {
    add(*choice, bin.first, count);
  } else if (triangular) {
    const Kernel kernel = bin.shape.n <= 32 ? Kernel::triangle_16 : Kernel::triangle_wide;
    bin.parts = ceil_div(bin.shape.n, geometry_of(kernel).tile);
    add(kernel, 0, bin, count);
  } else if (bin.shape.n == 1) {
    add_column(bin, count);
  } else {
    add_tiled(multiply_kernel(bin.shape, traits.long_sums), bin, count);
  }
}

void Planner::launch_lean(Kernel kernel, const LeanClass& own, const Arguments& common) {
  const Index most =
      lean::geometry_of(own.kind, static_cast<int>(math::size_of(type_))).items_in_block();
  Arguments arguments = common;
  lean::Work& work = arguments.lean;
  work.only_bin = own.bins.front();
  arguments.has_symmetric_input =
      std::ranges::any_of(own.bins, [](const lean::Bin& bin) { return bin.c.lines > 0; });
  auto [first_item, items] = own.items.front();
  Index blocks = ceil_div(items, most);
  if (own.bins.size() > 1) {
    std::vector<lean::Share> shares;
    static_assert(sizeof(lean::Bin) % sizeof(lean::Share) == 0);
    constexpr Index share_bytes = sizeof(lean::Share);
    Index bin = program_.add_table(own.bins);
    for (const auto& [first, count] : own.items) {
      for (Index done = 0; done < count; done += most) {
        const Index here = std::ssize(program_.tables) + std::ssize(shares) * share_bytes;
        shares.push_back({first + done, static_cast<int>(std::min(most, count - done)),
                          static_cast<int>((bin - here) / share_bytes)});
      }
      bin += sizeof(lean::Bin);
    }
    work.is_listed = true;
    work.shares = program_.add_table(shares);
    blocks = std::ssize(shares);
  }
  for (; blocks > 0; blocks -= most_blocks) {
    arguments.blocks = std::min(blocks, most_blocks);
    work.first = first_item;
    work.count = static_cast<int>(std::clamp<Index>(items, 0, most_blocks * most));
    program_.launches.push_back({kernel, type_, arguments});
    first_item += most_blocks * most;
    items -= most_blocks * most;
    work.shares += most_blocks * Index{sizeof(lean::Share)};
  }
}

void Planner::end_stage(const Arguments& common) {
  for (const auto& [kernel, own] : lean_classes_) {
    launch_lean(kernel, own, common);
  }
  lean_classes_.clear();
  for (const auto& [key, own] : classes_) {
    const auto [combines, kernel, team] = key;
    Arguments& arguments = program_.launches.emplace_back(Launch{kernel, type_, common}).arguments;
    arguments.combines = combines;
    arguments.team = team;
    arguments.units = own.units;
    arguments.blocks = ceil_div(own.units, geometry_of(kernel).threads / team);
    arguments.only_bin = own.bins.front();
    arguments.bin_count = std::ssize(own.bins);
    arguments.bins = own.bins.size() > 1 ? program_.add_table(own.bins) : no_table;
  }
  classes_.clear();
}

Program Planner::finish(const Arguments& common, Index scratch_bytes) && {
  end_stage(common);
  for (Launch& launch : program_.launches) {
    launch.arguments.scratch = std::ssize(program_.tables);
  }
  program_.scratch_bytes = scratch_bytes;
  return std::move(program_);
}

}  // namespace shoal::gpu
