#include "api/batch/groups.hpp"

#include "api/batch/call.hpp"
#include "api/blaspp/arguments.hpp"
#include "ops/lowering/operand_check.hpp"

#include <algorithm>
#include <vector>

namespace shoal::batch {
namespace {

using detail::ElementType;
using detail::Form;
using detail::Operand;
using detail::Routine;
using detail::Values;
using detail::View;

/// From this many items a group is worth a call of its own, which needs no list of views.
constexpr Index long_group = 64;

View at(View view, const void* pointer) {
  view.data =
      pointer != nullptr ? displaced(pointer, static_cast<Index>(address_of(view.data))) : nullptr;
  return view;
}

/// A group's operand. Most lists of pointers are evenly spaced, and then no item needs a check of
/// its own.
Operand group_operand(View shape, ElementType type, const void* pointers, Index count,
                      detail::Repeat& repeat) {
  const auto address = [&](Index i) { return ops::read_entry<std::uintptr_t>(pointers, i); };
  const std::uintptr_t step = count > 1 ? address(1) - address(0) : 0;
  std::uintptr_t uneven = 0;
  for (Index i = 2; i < count; ++i) {
    uneven |= address(i) - address(i - 1) - step;
  }
  const auto bytes = static_cast<Index>(step);
  const Index size = math::size_of(type);
  if (uneven != 0 || bytes % size != 0 || count == 0 || address(0) == 0 ||
      address(count - 1) == 0) {
    return {shape, pointers, count, Form::gathered, type};
  }
  shape.data = ops::read_entry<const void*>(pointers, 0);
  repeat = {bytes / size, count};
  return {shape, &repeat, 1, Form::strided, type};
}

/// One call of Shoal's. At first all items have the scalars and options of one group.
struct Batch {
  Batch(Routine which, ElementType type, const Group& group)
      : routine(which),
        count(group.operands),
        alpha(blaspp::values_of({group.alpha, type})),
        beta(blaspp::values_of({group.beta, type})),
        side{&group.side},
        uplo{&group.uplo},
        diag{&group.diag} {}

  void submit() const {
    detail::Call call{routine,
                      {},
                      {operands.data(), &operands[1], count > 2 ? &operands[2] : nullptr},
                      {&alpha, beta.data != nullptr ? &beta : nullptr}};
    call.side = &side;
    call.uplo = &uplo;
    call.diag = &diag;
    compute(call);
  }

  /// Shoal refuses outputs that meet each other or an input, where MKL computes something. Such
  /// items run one after another, each on copies of its inputs.
  void run(Index items) const {
    try {
      submit();
    } catch (const InvalidArgument&) {
      if (has_null(items)) {
        throw;
      }
      for (Index i = 0; i < items; ++i) {
        run_apart(i);
      }
    }
  }

  [[nodiscard]] bool has_null(Index items) const {
    for (Index i = 0; i < items; ++i) {
      for (std::size_t k = 0; k < count; ++k) {
        const View view = ops::item_view(operands[k], i);
        const bool used = k + 1 == count || !ops::known_zero(alpha, i);
        if (view.data == nullptr && !ops::is_empty(view) && used) {
          return true;
        }
      }
    }
    return false;
  }

  void run_apart(Index i) const {
    Batch one = *this;
    const ElementType type = alpha.type;
    for (Values* scalars : {&one.alpha, &one.beta}) {
      *scalars = blaspp::values_of({ops::scalar_address(*scalars, i), type});
    }
    for (Values* option : {&one.side, &one.uplo, &one.diag}) {
      *option = {displaced(option->data, option->per_item ? i * Index{sizeof(Side)} : 0)};
    }
    std::array<std::vector<char>, 2> copies;
    for (std::size_t k = 0; k < count; ++k) {
      const Operand given = blaspp::lone(ops::item_view(operands[k], i), type);
      one.operands[k] = given;
      if (k + 1 < count && !ops::known_zero(alpha, i)) {
        const View& view = given.first;
        copies[k].resize(view.rows * view.cols * math::size_of(type));
        one.operands[k].first = col_major<const void>(copies[k].data(), view.rows, view.cols);
        compute({Routine::copy, {}, {&given, &one.operands[k]}});
      }
    }
    one.submit();
  }

  Routine routine;
  std::size_t count;
  std::array<Operand, 3> operands{};
  Values alpha, beta, side, uplo, diag;
};

/// Lists a scalar or an option item by item, unless all groups agree on it.
template <class Field>
void spread(std::span<const Group> groups, Index size, const Field& field, Values& values,
            std::vector<char>& list) {
  const auto bytes = [&](const Group& group) {
    return std::span(static_cast<const char*>(field(group)), size);
  };
  if (values.data == nullptr || std::ranges::all_of(groups, [&](const Group& group) {
        return std::ranges::equal(bytes(group), bytes(groups[0]));
      })) {
    return;
  }
  for (const Group& group : groups) {
    for (Index i = 0; i < group.size; ++i) {
      list.insert(list.end(), bytes(group).begin(), bytes(group).end());
    }
  }
  values = {list.data(), std::ssize(list) / size, true, false, values.type};
}

void run_listed(Routine routine, ElementType type, std::span<const Group> groups,
                const Addresses& lists, Index items) {
  Batch batch(routine, type, groups[0]);
  std::array<std::vector<View>, 3> views;
  for (std::size_t k = 0; k < batch.count; ++k) {
    views[k].reserve(items);
    for (const Group& group : groups) {
      for (Index i = 0; i < group.size; ++i) {
        views[k].push_back(
            at(group.views[k], ops::read_entry<const void*>(lists[k], std::ssize(views[k]))));
      }
    }
    batch.operands[k] = {{}, views[k].data(), items, Form::listed, type};
  }
  std::array<std::vector<char>, 5> kept;
  const Index size = math::size_of(type);
  spread(groups, size, [](const Group& group) { return group.alpha; }, batch.alpha, kept[0]);
  spread(groups, size, [](const Group& group) { return group.beta; }, batch.beta, kept[1]);
  spread(
      groups, sizeof(Side), [](const Group& group) -> const void* { return &group.side; },
      batch.side, kept[2]);
  spread(
      groups, sizeof(Uplo), [](const Group& group) -> const void* { return &group.uplo; },
      batch.uplo, kept[3]);
  spread(
      groups, sizeof(Diag), [](const Group& group) -> const void* { return &group.diag; },
      batch.diag, kept[4]);
  batch.run(items);
}

}  // namespace

void run_strided(Routine routine, ElementType type, const Group& group, const Addresses& first,
                 const Strides& strides) {
  Batch batch(routine, type, group);
  std::array<detail::Repeat, 3> repeats;
  for (std::size_t k = 0; k < batch.count; ++k) {
    const View view = at(group.views[k], first[k]);
    repeats[k] = {strides[k], group.size};
    const bool shared = strides[k] == 0 && k + 1 < batch.count;
    batch.operands[k] =
        shared ? blaspp::lone(view, type) : Operand{view, &repeats[k], 1, Form::strided, type};
  }
  batch.run(group.size);
}

void run_groups(Routine routine, ElementType type, std::span<const Group> groups,
                const Addresses& lists) {
  Index items = 0;
  bool offsets = false;
  for (const Group& group : groups) {
    items += group.size;
    offsets |=
        std::ranges::any_of(group.views, [](const View& view) { return view.data != nullptr; });
  }
  if (items == 0) {
    return;
  }
  if (offsets || (groups.size() > 1 && items < long_group * std::ssize(groups))) {
    run_listed(routine, type, groups, lists, items);
    return;
  }
  Index first = 0;
  std::array<detail::Repeat, 3> repeats;
  for (const Group& group : groups) {
    Batch batch(routine, type, group);
    for (std::size_t k = 0; k < batch.count; ++k) {
      batch.operands[k] =
          group_operand(group.views[k], type, displaced(lists[k], first * Index{sizeof(void*)}),
                        group.size, repeats[k]);
    }
    batch.run(group.size);
    first += group.size;
  }
}

}  // namespace shoal::batch
