#include "ops/aliasing/arguments.hpp"

#include "ops/lowering/lowering.hpp"
#include "ops/operation.hpp"

namespace shoal::ops {
namespace {

Bytes hull_of_batch(const Operand& operand, Index size) {
  return Extent{operand.first, size, Part::all, repeats(operand)}.hull();
}

Bytes hull_of_span(const Values& span, Index size) {
  Bytes hull{address_of(span.data), address_of(span.data) + size};
  hull.repeat(1, span.size, size);
  return hull;
}

Survey survey(const Operand& list, Index size) {
  const void* const entries = list.entries;
  const Index count = list.size;
  Survey found;
  if (list.form == Form::listed) {
    for (Index i = 0; i < count; ++i) {
      found.add(read_entry<View>(entries, i), size);
    }
    return found;
  }
  // In pairs, since a running minimum takes two cycles for each address that it meets.
  const auto at = [entries](Index i) { return read_entry<std::uintptr_t>(entries, i); };
  for (Index i = 0; i < count; i += 2) {
    const std::uintptr_t x = at(i);
    const std::uintptr_t y = at(std::min(i + 1, count - 1));
    found.hull.include({std::min(x, y), std::max(x, y)});
  }
  for (Index i = 0; i < count && found.ascends; ++i) {
    found.ascends = std::exchange(found.last_start, at(i)) < at(i);
  }
  View shape = list.first;
  shape.data = nullptr;
  const Bytes around = hull_of(shape, size);
  found.hull = {found.hull.begin + around.begin, found.hull.end + around.end};
  return found;
}

// A lowered triangle is a lower one. It is the caller's lower one too, unless the lowering has
// transposed or reversed it, which turns the step from the diagonal into the triangle round.
Part part_of(const Area& area, const View& given) {
  if (area.structure == Structure::general) {
    return Part::all;
  }
  const Layout own = layout_of(given, false);
  const bool lower =
      area.layout.row_stride - area.layout.col_stride == own.row_stride - own.col_stride;
  return area.structure == Structure::unit_triangular ? (lower ? Part::below : Part::above)
                                                      : (lower ? Part::lower : Part::upper);
}

}  // namespace

[[gnu::flatten]] bool plainly_lie_apart(const Lowering& lowering) {
  const Signature& signature = lowering.signature();
  const Call& call = lowering.call();
  std::array<Bytes, 5> hulls;
  std::array<bool, 5> written{};
  std::size_t count = 0;
  bool close = false;
  const auto add = [&](Bytes hull, Parameter parameter) {
    for (std::size_t i = 0; i < count; ++i) {
      close |= (parameter.written || written[i]) && hull.meets(hulls[i]);
    }
    hulls[count] = hull;
    written[count++] = parameter.written;
  };
  for (std::size_t i = 0, last = signature.last(); i <= last; ++i) {
    const Operand& operand = lowering.operand(i);
    if (is_list(operand)) {
      return false;
    }
    add(hull_of_batch(operand, element_size(operand)), signature.operands[i]);
  }
  for (std::size_t i = 0; i < call.spans.size() && call.spans[i] != nullptr; ++i) {
    add(hull_of_span(*call.spans[i], call.spans[i]->entry_size), signature.spans[i]);
  }
  const auto is_indirect = [](const Values* values) {
    return values != nullptr && values->indirect;
  };
  return !close && std::ranges::none_of(call.scalars, is_indirect);
}

View Argument::view(Index i) const {
  if (operand != nullptr) {
    return item_view(*operand, i);
  }
  const auto bytes = static_cast<Index>(hull.end - hull.begin);
  return {displaced(nullptr, static_cast<Index>(hull.begin)), bytes / size, 1, 1, 0};
}

// NOLINTNEXTLINE(*-member-init): the list is filled as it grows
CallArguments::CallArguments(const Lowering& lowering, const Operation& operation,
                             const Surveys* surveys)
    : Arguments(lowering), lowering_(lowering), operation_(operation) {
  const Signature& signature = lowering.signature();
  const Call& call = lowering.call();
  std::size_t size = 0;
  const auto add_operand = [&](std::size_t position, Index count) {
    const Operand& operand = lowering.operand(position);
    if (count > 0 && (operand.form == Form::listed || !is_empty(operand.first))) {
      const auto [name, written, replaceable] = signature.operands[position];
      list_[size++] = of_operand(name, operand, count, position, written,
                                 surveys != nullptr ? &(*surveys)[position] : nullptr);
    }
  };
  const auto add_span = [&](const char* name, const Values& span, Index bytes, bool written) {
    if (span.size > 0) {
      list_[size++] = of_span(name, span, bytes, written);
    }
  };
  const std::size_t last = signature.last();
  add_operand(last, lowering.outputs());
  for (std::size_t i = 0; i < last; ++i) {
    add_operand(i, lowering.items());
  }
  for (std::size_t i = 0; i < call.spans.size() && call.spans[i] != nullptr; ++i) {
    const auto [name, written, replaceable] = signature.spans[i];
    add_span(name, *call.spans[i], call.spans[i]->entry_size, written);
  }
  for (std::size_t i = 0; i < call.scalars.size() && call.scalars[i] != nullptr; ++i) {
    if (const Values& scalars = *call.scalars[i]; scalars.indirect) {
      const Index length = i == 0 ? signature.first_scalar_length : 1;
      add_span(signature.scalars[i], scalars, length * math::size_of(scalars.type), false);
    }
  }
  all_ = {list_.data(), size};
}

Argument Arguments::of_operand(const char* name, const Operand& operand, Index count,
                               std::size_t position, bool written, const Survey* known) {
  const Index size = element_size(operand);
  Survey found;
  if (!is_list(operand)) {
    found.hull = hull_of_batch(operand, size);
  } else {
    found = known != nullptr ? *known : survey(operand, size);
    // An item that is not used may be null, and with a negative stride its hull wraps round.
    found.hull.begin =
        found.hull.begin > found.hull.end && found.hull.end > 0 ? 0 : found.hull.begin;
  }
  return {name,    &operand,      operand.form == Form::lone ? 1 : count,
          size,    found.hull,    static_cast<std::uint8_t>(position),
          written, !found.ascends};
}

Argument Arguments::of_span(const char* name, const Values& span, Index size, bool written) {
  return {name, nullptr, 1, size, hull_of_span(span, size), 0, written, false};
}

bool Arguments::lie_close() const {
  bool close = false;
  for (const Argument& output : all()) {
    for (const Argument& other : output.written ? all() : all().first(0)) {
      close |= &other == &output ? output.may_repeat : other.hull.meets(output.hull);
    }
  }
  return close;
}

Index CallArguments::output_of(const Argument& /*output*/, Index i) const {
  const detail::Targets* const targets = lowering_.call().targets;
  return targets != nullptr ? target(*targets, i) : i;
}

Overwriting CallArguments::overwriting(const Argument& output, const Argument& other) const {
  const Signature& signature = lowering_.signature();
  return output.operand != nullptr && other.operand != nullptr &&
                 (signature.element_wise || signature.operands[other.position].replaceable)
             ? Overwriting::same_view
             : Overwriting::never;
}

const Arguments::Parts& CallArguments::parts(std::size_t wanted) const {
  if (parts_) {
    return (*parts_)[wanted];
  }
  std::array<Parts, 4>& all = parts_.emplace(std::array<Parts, 4>{});
  const std::size_t last = lowering_.signature().last();
  operation_.for_each_access([&](const Access& access) {
    if (access.operand == Position::none) {
      return;
    }
    const std::size_t position = access.operand == Position::first    ? 0
                                 : access.operand == Position::second ? 1
                                 : access.operand == Position::third  ? 2
                                                                      : last;
    const Index count = position == last ? lowering_.outputs() : lowering_.items();
    const auto part_at = [&](Index i) {
      return part_of(access.area, item_view(lowering_.operand(position), i));
    };
    const Items& items = access.items;
    if (items.count == count && items.keep_their_order()) {
      all[position].of_all = part_at(0);
      return;
    }
    all[position].by_item.resize(count, Part::none);
    for (Index i = items.first; i < items.end(); ++i) {
      all[position].by_item[items.number(i)] = part_at(items.number(i));
    }
  });
  return all[wanted];
}

bool Arguments::parts_vary() const {
  return std::ranges::any_of(all(), [&](const Argument& argument) {
    return argument.operand != nullptr && !parts(argument.position).by_item.empty();
  });
}

Extent Arguments::item(const Argument& argument, Index i) const {
  Extent extent{argument.view(i), argument.size};
  if (is_empty(extent.view)) {
    extent.part = Part::none;
  } else if (argument.operand != nullptr) {
    const auto& [of_all, by_item] = parts(argument.position);
    extent.part = by_item.empty() ? of_all : by_item[i];
    while (extent.part == Part::none && argument.is_lone() && ++i < std::ssize(by_item)) {
      extent.part = by_item[i];
    }
  }
  return extent;
}

Extent Arguments::whole(const Argument& argument) const {
  Extent all = item(argument, 0);
  if (!argument.is_lone()) {
    all.levels = repeats(*argument.operand);
    for (const Part part : parts(argument.position).by_item) {
      all.part = part == all.part ? part : Part::all;
    }
  }
  return all;
}

}  // namespace shoal::ops
