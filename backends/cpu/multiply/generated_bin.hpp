#pragma once

#include "cpu/code/kernel_finder.hpp"
#include "cpu/multiply/driver.hpp"

#include <optional>

namespace shoal::cpu {

/// Computes outputs of a bin of small items by machine code, if there is any for them. They have
/// one alpha, which is not 0, and one beta.
template <class T>
class GeneratedBin {
  using Extra = KernelMode::Extra;

 public:
  /// For the outputs [begin, end).
  GeneratedBin(Driver<T> driver, const ops::Level3& op, const ops::Shape& shape, Index begin,
               Index end, T alpha, T beta)
      : op_(op), frame_(driver.scratch) {
    const Index products = op.first_product(end) - op.first_product(begin);
    // Code saves some nanoseconds for each item, and a fifth of the arithmetic's time.
    const double saving = static_cast<double>(products) *
                          (3 + static_cast<double>(shape.m * shape.n * shape.inputs.k) / 64);
    constexpr double worth_looking = 200;
    const auto form =
        saving >= worth_looking || KernelCache::is_eager() ? compact(op, shape) : std::nullopt;
    if (!form) {
      return;
    }
    const Index bytes = (shape.m * shape.n + (shape.m + shape.n) * shape.inputs.k) * sizeof(T);
    // The processor cannot foresee listed items, even if they come from its outer caches.
    const bool fetches = driver.from_memory || (op.c.is_listed() && bytes >= 512 &&
                                                bytes * op.items > (Index{256} << 10));
    const Extra extra = !op.starts.empty()           ? Extra::products
                        : fetches && end - begin > 1 ? Extra::ahead
                                                     : Extra::nothing;
    KernelFinder finder({form->style, scale_of(alpha), scale_of(beta), extra, driver.kernels.isa},
                        saving);
    kernel_ = finder.find_or_make(form->sizes, shape, saving);
    if (kernel_ == nullptr) {
      return;
    }
    room_ =
        take_room(frame_, form->style, std::max({shape.m, shape.n, shape.inputs.k}), alpha, beta);
    if (extra == Extra::ahead) {
      lead_ = std::min(max_run, ceil_div(lead_bytes, bytes));
    }
  }

  explicit operator bool() const { return kernel_ != nullptr; }

  /// Returns the first output that it could not do, or `end`.
  [[nodiscard]] Index run(Index begin, Index end) const {
    const ItemKernel kernel = kernel_;
    KernelScalars* const room = room_;
    if (op_.a.is_even() && op_.b.is_even() && op_.c.is_even()) {
      const std::array steps{op_.a.stride, op_.b.stride, op_.c.stride};
      void* a = op_.a[begin];
      void* b = op_.b[begin];
      void* c = op_.c[begin];
      const Index lead = lead_;
      for (; begin < end; ++begin) {
        std::array<const void*, 3> ahead;  // NOLINT(*-member-init): only a lead makes it needed
        if (lead > 0) {
          ahead = {displaced(a, lead * steps[0]), displaced(b, lead * steps[1]),
                   displaced(c, lead * steps[2])};
        }
        if (!kernel(a, b, c, room, &ahead)) {
          break;
        }
        a = displaced(a, steps[0]);
        b = displaced(b, steps[1]);
        c = displaced(c, steps[2]);
      }
      return begin;
    }
    std::array<std::array<void*, 2 * max_run>, 3> written;  // NOLINT(*-member-init)
    while (begin < end) {
      const bool all_listed = op_.a.is_listed() && op_.b.is_listed() && op_.c.is_listed();
      const Index count = all_listed ? end - begin : std::min(max_run, end - begin);
      const Index known = std::min(count + lead_, end - begin);
      const auto list = [&](const ops::Addresses& addresses, std::size_t i) -> void* const* {
        if (addresses.is_listed()) {
          return &addresses.list[begin];
        }
        addresses.write_out(begin, known, written[i].data());
        return written[i].data();
      };
      void* const* const a = list(op_.a, 0);
      void* const* const b = list(op_.b, 1);
      void* const* const c = list(op_.c, 2);
      const Index lead = lead_;
      for (Index i = 0; i < count; ++i) {
        std::array<const void*, 3> ahead;  // NOLINT(*-member-init): as above
        if (lead > 0) {
          const Index later = std::min(i + lead, known - 1);
          ahead = {a[later], b[later], c[later]};
        }
        if (!kernel(a[i], b[i], c[i], room, &ahead)) {
          return begin + i;
        }
      }
      begin += count;
    }
    return end;
  }

  /// One output of a summed batch, which has at least one product.
  void sum(Index output) const {
    const Index first = op_.starts[output];
    const Index count = op_.starts[output + 1] - first;
    kernel_(&op_.a.list[first], &op_.b.list[first], op_.c[output], room_, &count);
  }

 private:
  /// How far ahead the kernels fetch: what memory delivers in several times its latency.
  static constexpr Index lead_bytes = 4096;

  const ops::Level3& op_;
  Scratch::Frame frame_;
  ItemKernel kernel_ = nullptr;
  KernelScalars* room_ = nullptr;
  Index lead_ = 0;  // in items
};

}  // namespace shoal::cpu
