#pragma once

#include "ops/lowering/interner.hpp"
#include "ops/lowering/lowering.hpp"

#include <array>
#include <tuple>

// Takes a call of any routine through its items. A family derives `Rules` from `Lowering`, with
//
//     using Item = LoweredItem<Shape, N>;
//     std::array<Binding, N> bindings();     the output first
//     Item lower_item(const std::array<View, N>&, Index i);     checks item i, and lowers it
//     void finish();                         lowers scalars and spans, once the bins are there
//
// and, if the order of its bins matters, a static `sort_key(shape)`. A uniform strided batch costs
// O(1), nested or not, and any other O(1) for each item.
namespace shoal::ops {

inline void check_memory(const Lowering& lowering, const Request& request,
                         const Surveys* surveys = nullptr) {
  if (!request.check_memory.always && plainly_lie_apart(lowering)) {
    return;
  }
  const CallArguments arguments(lowering, request.operation, surveys);
  if (request.check_memory.always || arguments.lie_close()) [[unlikely]] {
    request.check_memory.run(arguments);
  }
}

template <class Rules, class Shape>
class Driver {
 public:
  Driver(Rules& rules, Binned<Shape>& batch)
      : rules_(rules), batch_(batch), bindings_(rules.bindings()) {}

  void run(const Request& request) {
    const auto finish = [&](const Surveys* surveys) {
      rules_.finish();
      if (batch_.items > 0) {
        check_memory(rules_, request, surveys);
      }
    };
    if (rules_.items() > 0 && !rules_.is_uniform()) {
      const Surveys surveys = lower_mixed();
      finish(&surveys);
      return;
    }
    if (rules_.items() > 0) {
      lower_uniform();
    }
    finish(nullptr);
  }

 private:
  using Item = typename Rules::Item;
  static constexpr std::size_t n = std::tuple_size_v<decltype(Item::offsets)>;
  using Views = std::array<View, n>;

  [[nodiscard]] const Operand& operand(std::size_t k) const {
    return rules_.operand(bindings_[k].operand);
  }

  [[nodiscard]] Views views_of(Index i) const {
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
      return Views{item_view(operand(K), i)...};
    }(std::make_index_sequence<n>());
  }

  void check_address(std::size_t k, const void* address, Index i) const {
    if (address == nullptr && (k == 0 || rules_.reads_inputs(i)) &&
        !is_empty(item_view(operand(k), i))) [[unlikely]] {
      rules_.refuse_null(rules_.name_of(bindings_[k].operand), operand(k), i);
    }
  }

  void lower_uniform() {
    const Index count = rules_.items();
    const Item item = rules_.lower_item(views_of(0), 0);
    if (!item.kept) {
      return;
    }
    bool any_null = false;
    batch_.is_regular = true;
    for (std::size_t k = 0; k < item.used; ++k) {
      any_null |= lower_addresses(operand(k), item.offsets[k], *bindings_[k].addresses);
      batch_.is_regular &= bindings_[k].addresses->is_even();
    }
    for (Index i = 0; any_null && i < count; ++i) {
      for (std::size_t k = 0; k < item.used; ++k) {
        check_address(k, item_address(operand(k), i), i);
      }
    }
    for (const Values* scalars : rules_.call().scalars) {
      batch_.is_regular &= scalars == nullptr || !scalars->per_item || scalars->indirect;
    }
    batch_.only_bin.shape = item.shape;
    batch_.items = batch_.only_bin.count = count;
  }

  Surveys lower_mixed() {
    const Index count = rules_.items();
    std::array<Survey, n> found;
    std::array<Index, n> sizes{};
    std::array<std::vector<void*>, n> addresses;
    for (std::size_t k = 0; k < n; ++k) {
      sizes[k] = element_size(operand(k));
    }
    Interner<Shape> shapes;
    auto shape_ids = list_of<Index>(count, dropped);
    for (Index i = 0; i < count; ++i) {
      const Views views = views_of(i);
      const Item item = rules_.lower_item(views, i);
      if (!item.kept) {
        continue;
      }
      for (std::size_t k = 0; k < n; ++k) {
        if (k < item.used) {
          check_address(k, views[k].data, i);
          if (addresses[k].empty()) [[unlikely]] {
            addresses[k] = list_of<void*>(count);
          }
          found[k].add(views[k], sizes[k]);
          addresses[k][i] = displaced(views[k].data, item.offsets[k] * sizes[k]);
        }
      }
      shape_ids[i] = shapes.intern(item.shape);
    }

    std::vector<Shape> distinct = std::move(shapes).take();
    if constexpr (requires { Rules::sort_key(distinct.front()); }) {
      sort_shapes(distinct, shape_ids, [](const Shape& shape) { return Rules::sort_key(shape); });
    }
    make_bins(distinct, shape_ids, batch_);
    Surveys surveys;
    for (std::size_t k = n; k-- > 0;) {  // of two bindings of one operand, the first is used most
      if (!addresses[k].empty()) {
        bindings_[k].addresses->list = permuted(addresses[k], batch_.order);
      }
      surveys[bindings_[k].operand] = found[k];
    }
    return surveys;
  }

  Rules& rules_;
  Binned<Shape>& batch_;
  const std::array<Binding, n> bindings_;
};

}  // namespace shoal::ops
