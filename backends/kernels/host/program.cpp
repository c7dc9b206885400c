// Chooses the kernels for an operation, and lays out its tables.

#include "kernels/host/program.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace shoal::gpu {
namespace {

using backend::ElementType;
using backend::Shape;

Index power_of_two_above(Index value, Index most) {
  return static_cast<Index>(
      std::bit_ceil(static_cast<std::uint64_t>(std::clamp<Index>(value, 1, most))));
}

class Planner {
 public:
  explicit Planner(ElementType type) : type_(type) {}

  Items items(const backend::Addresses& addresses) {
    return {static_cast<char*>(addresses.base), addresses.stride,
            program_.add_table(addresses.list)};
  }

  Factor factor(const backend::Scalars& scalars) {
    Factor made{scalars.source, false, no_table, items(scalars.indirect)};
    made.is_real = scalars.source == backend::Scalars::Source::indirect &&
                   !backend::is_complex(scalars.indirect_type);
    backend::visit_element(type_, [&]<class T>(T) {
      using Bits = std::conditional_t<sizeof(detail::Real<T>) == 4, std::uint32_t, std::uint64_t>;
      const T constant = backend::number_as<T>(scalars.constant);
      made.bits[0] = std::bit_cast<Bits>(std::real(constant));
      made.bits[1] = std::bit_cast<Bits>(std::imag(constant));
      std::vector<T> values(scalars.list.size());
      std::ranges::transform(scalars.list, values.begin(), backend::number_as<T>);
      made.list = program_.add_table(values);
    });
    return made;
  }

  template <class Range>
  Index table(const Range& entries) {
    return program_.add_table(entries);
  }

  /// Launches that combine come after all others.
  void add(Kernel kernel, Index team, Bin bin, Index count, bool combines = false) {
    Class& own = classes_[{
        combines, kernel,
        geometry_of(kernel).team > 0 ? geometry_of(kernel).team : static_cast<int>(team)}];
    bin.first_unit = own.units;
    own.units += count * bin.parts;
    own.bins.push_back(bin);
  }

  void add_tiled(Kernel kernel, const Shape& shape, Index first, Index count) {
    const Index down = ceil_div(shape.m, geometry_of(kernel).tile);
    add(kernel, 0, {shape, first, 0, down * ceil_div(shape.n, geometry_of(kernel).tile), down},
        count);
  }

  Program finish(const Arguments& common, Index scratch_bytes = 0) && {
    for (const auto& [key, own] : classes_) {
      const auto [combines, kernel, team] = key;
      Arguments& arguments =
          program_.launches.emplace_back(Launch{kernel, type_, common}).arguments;
      arguments.combines = combines;
      arguments.team = team;
      arguments.units = own.units;
      arguments.blocks = ceil_div(own.units, geometry_of(kernel).threads / team);
      arguments.only_bin = own.bins.front();
      arguments.bin_count = std::ssize(own.bins);
      arguments.bins = own.bins.size() > 1 ? program_.add_table(own.bins) : no_table;
    }
    for (Launch& launch : program_.launches) {
      launch.arguments.scratch = std::ssize(program_.tables);
    }
    program_.scratch_bytes = scratch_bytes;
    return std::move(program_);
  }

 private:
  struct Class {
    std::vector<Bin> bins;
    Index units = 0;
  };

  ElementType type_;
  Program program_;
  std::map<std::tuple<bool, Kernel, int>, Class> classes_;
};

// The smallest tile that covers the longer side, unless most of it would be empty.
Kernel multiply_kernel(const Shape& shape) {
  const Index side =
      std::min(std::max(shape.m, shape.n), 2 * std::max<Index>(std::min(shape.m, shape.n), 8));
  return side <= 4    ? Kernel::multiply_4
         : side <= 8  ? Kernel::multiply_8
         : side <= 16 ? Kernel::multiply_16
         : side <= 32 ? Kernel::multiply_32
                      : Kernel::multiply_64;
}

Kernel triangle_kernel(const Shape& shape) {
  return shape.m <= 4                      ? Kernel::triangle_4
         : shape.m <= 8                    ? Kernel::triangle_8
         : shape.n <= 32 && shape.m <= 128 ? Kernel::triangle_16
                                           : Kernel::triangle_wide;
}

void add_column(Planner& planner, const backend::Bin& bin) {
  constexpr Index line = 32;  // elements that are read side by side
  const Shape& shape = bin.shape;
  const Index work = std::min<Index>(shape.m, 4096) * std::clamp<Index>(shape.factors.k, 1, 4096);
  const Index team = work <= 64 ? 8 : work <= 1024 ? 32 : 256;
  const bool by_rows =
      std::abs(shape.factors.a.col_stride) == 1 && std::abs(shape.factors.a.row_stride) != 1;
  const Index ways =
      power_of_two_above(by_rows ? shape.factors.k : shape.factors.k / 16,
                         by_rows ? std::min(team, line) : std::max<Index>(team / line, 1));
  const Index rows = power_of_two_above(shape.m, team / ways);
  planner.add(Kernel::multiply_column, team, {shape, bin.first, 0, ceil_div(shape.m, rows), rows},
              bin.count);
}

}  // namespace

Program plan(const backend::Level3& op) {
  Planner planner(op.c_type);
  Arguments common;
  common.a = planner.items(op.a);
  common.b = planner.items(op.b);
  common.c = planner.items(op.c);
  common.alpha = planner.factor(op.alpha);
  common.beta = planner.factor(op.beta);
  common.starts = planner.table(op.starts);
  common.factor_ids = planner.table(op.factor_ids);
  common.factor_table = planner.table(op.factor_table);
  common.solves = op.action == backend::Level3::Action::solve;
  common.mirrored = op.mirrored;
  for (const backend::Bin& bin : op.bins()) {
    const Shape& shape = bin.shape;
    if (backend::is_triangular(shape.a_structure)) {
      const Kernel kernel = triangle_kernel(shape);
      planner.add(kernel, 0, {shape, bin.first, 0, ceil_div(shape.n, geometry_of(kernel).tile)},
                  bin.count);
    } else if (shape.n == 1) {
      add_column(planner, bin);
    } else {
      planner.add_tiled(multiply_kernel(shape), shape, bin.first, bin.count);
    }
  }
  return std::move(planner).finish(common);
}

Program plan(const backend::Level1& op) {
  // An item is split only as far as it takes to fill a device, which also bounds the scratch.
  constexpr Index most_partials = 2048;
  constexpr Index least_part = 4096;
  const bool copies = op.action == backend::Level1::Action::copy;
  Planner planner(copies ? ElementType::f32 : op.x_type);
  Arguments common;
  common.a = planner.items(op.x);
  common.b = planner.items(op.y);
  common.c = planner.items(op.results);
  common.alpha = planner.factor(op.alpha);
  common.beta = planner.factor(op.beta);
  common.action = op.action;
  common.x_type = op.x_type;
  common.y_type = op.y_type;
  common.word = static_cast<int>(backend::size_of(op.x_type));

  const bool wide =
      !op.moves_bits() && (backend::is_double(op.x_type) || backend::is_double(op.y_type));
  const auto is_long = [](const auto& bin) { return bin.shape.m * bin.shape.n > least_part; };
  Index long_items = 0;
  for (const auto& bin : op.bins()) {
    long_items += is_long(bin) ? bin.count : 0;
  }
  Index partials = 0;
  for (const auto& [pair, first, count] : op.bins()) {
    const Shape shape{pair.m, pair.n, {}, {0, pair.x, pair.y}, {}, {}, pair.conjugate_scalars};
    const Index elements = pair.m * pair.n;
    const Index team = elements <= 16 ? 4 : elements <= 512 ? 32 : 256;
    if (op.reduces()) {
      const Index most_parts = std::max<Index>(most_partials / std::max<Index>(long_items, 1), 1);
      const Index span = std::max(least_part, ceil_div(elements, most_parts));
      const Index parts = std::max<Index>(ceil_div(elements, span), 1);
      planner.add(Kernel::reduce, team, {shape, first, 0, parts, span, partials}, count);
      if (parts > 1) {
        planner.add(Kernel::reduce, team, {shape, first, 0, 1, parts, partials}, count, true);
        partials += count * parts;
      }
    } else if (op.moves_bits() && !backend::is_complex(op.x_type) &&
               std::abs(pair.x.col_stride) == 1 && std::min(pair.m, pair.n) >= 16) {
      planner.add_tiled(Kernel::transpose, shape, first, count);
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

Program plan(const backend::Fill& fill) {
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
  if (pattern.size() <= sizeof arguments.alpha.bits) {
    std::memcpy(arguments.alpha.bits, pattern.data(), pattern.size());
  } else {
    arguments.alpha.list = program.add_table(pattern);
  }
  arguments.c.base = static_cast<char*>(fill.to);
  arguments.only_bin.span = std::ssize(pattern) / arguments.word;
  arguments.units = bytes / arguments.word;
  arguments.blocks =
      ceil_div(arguments.units, Index{elements_per_thread} * geometry_of(Kernel::fill).threads);
  return program;
}

std::string describe(const Program& program) {
  constexpr std::array names{"multiply 4x4",   "multiply 8x8",
                             "multiply 16x16", "multiply 32x32",
                             "multiply 64x64", "multiply column",
                             "triangle 4",     "triangle 8",
                             "triangle 16",    "triangle wide",
                             "update",         "reduce",
                             "copy",           "copy",
                             "transpose",      "fill"};
  std::string text;
  for (const Launch& launch : program.launches) {
    text.append(text.empty() ? "kernels: " : ", ")
        .append(names.at(static_cast<std::size_t>(launch.kernel)));
  }
  return text;
}

}  // namespace shoal::gpu
