// rotg and rotmg. They are a few scalar operations, so a host function does them for every backend,
// on a copy of their operands in pinned memory.

#include "api/blaspp/arguments.hpp"
#include "support/host/platform.hpp"
#include "support/math/element.hpp"
#include "support/math/numerics.hpp"

#include <shoal/buffer.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstring>

namespace shoal::blaspp::detail {
namespace {

template <class R>
struct Givens {
  R a, b, c, s;

  void compute() {
    if (b == 0) {
      *this = {a, 0, 1, 0};
    } else if (a == 0) {
      *this = {b, 1, 0, 1};
    } else {
      const bool a_leads = std::abs(a) > std::abs(b);
      const R leader = a_leads ? a : b;
      const R length = std::hypot(a / leader, b / leader);
      c = a / leader / length;
      s = b / leader / length;
      a = leader * length;
      b = a_leads ? s : c != 0 ? 1 / c : 1;
    }
  }
};

template <class R>
struct Givens<std::complex<R>> {
  using T = std::complex<R>;
  T a, b;
  R c;
  T s;

  void compute() {
    if (b == T{0}) {
      *this = {a, b, 1, 0};
      return;
    }
    const auto peak = [](T value) {
      return std::max(std::abs(value.real()), std::abs(value.imag()));
    };
    const R scale = std::max(peak(a), peak(b));
    const R length = std::hypot(std::abs(a / scale), std::abs(b / scale));
    const T phase = a == T{0} ? T{1} : a / peak(a) / std::abs(a / peak(a));
    c = std::abs(a / scale) / length;
    s = phase * std::conj(b / scale) / length;
    a = phase * length * scale;
  }
};

template <class R>
struct ModifiedGivens {
  R d1, d2, x1, y1;
  std::array<R, 5> param;  // the flag, then h11, h21, h12 and h22

  void compute() {
    const R p1 = d1 * x1;
    const R p2 = d2 * y1;
    if (d1 >= 0 && p2 == 0) {
      param[0] = math::no_rotation;
      return;
    }
    const bool x_leads = std::abs(p1 * x1) > std::abs(p2 * y1);
    math::Rotation<R> h = x_leads ? math::Rotation<R>{1, p2 / p1, -y1 / x1, 1}
                                  : math::Rotation<R>{p1 / p2, 1, -1, x1 / y1};
    const R growth = h.xx * h.yy - h.xy * h.yx;
    if (d1 < 0 || (x_leads ? growth <= 0 : p2 * y1 < 0)) {  // there is no such rotation
      *this = {0, 0, 0, y1, {-1, 0, 0, 0, 0}};
      return;
    }
    if (!x_leads) {
      std::swap(d1, d2);
    }
    d1 /= growth;
    d2 /= growth;
    x1 = (x_leads ? x1 : y1) * growth;

    const R first = rescale(d1);
    const R second = rescale(d2);
    x1 *= first;
    if (first != 1 || second != 1) {
      param = {-1, h.xx * first, h.yx * second, h.xy * first, h.yy * second};
    } else if (x_leads) {
      param = {0, param[1], h.yx, h.xy, param[4]};
    } else {
      param = {1, h.xx, param[2], param[3], h.yy};
    }
  }

  // Brings a weight between 4096^-2 and 4096^2, and returns the multiplier that makes up for it.
  static R rescale(R& weight) {
    constexpr R gamma = 4096;
    R multiplier = 1;
    while (weight != 0 && std::abs(weight) <= 1 / (gamma * gamma)) {
      weight *= gamma * gamma;
      multiplier /= gamma;
    }
    while (std::isfinite(weight) && std::abs(weight) > gamma * gamma) {
      weight /= gamma * gamma;
      multiplier *= gamma;
    }
    return multiplier;
  }
};

/// One of the caller's operands, and its place in the routine's state.
struct Field {
  const char* name;
  const void* pointer;
  std::size_t offset;
  std::size_t bytes;
  bool read;
  bool written;
};

template <class State>
void compute_at_once(std::initializer_list<Field> fields) {
  State state{};
  char* const bytes = reinterpret_cast<char*>(&state);
  for (const Field& field : fields) {
    if (field.read) {
      std::memcpy(bytes + field.offset, field.pointer, field.bytes);
    }
  }
  const platform::StandardFloatMode float_mode;
  state.compute();
  for (const Field& field : fields) {
    if (field.written) {
      std::memcpy(const_cast<void*>(field.pointer), bytes + field.offset, field.bytes);
    }
  }
}

template <class State>
void compute_in_order(const char* routine, std::initializer_list<Field> fields, Queue& queue,
                      SourceLocation where) {
  ArgumentCheck check;
  for (const Field& field : fields) {
    check.pointer(field.name, field.pointer);
  }
  check.raise(routine);
  if (is_host(queue)) {
    compute_at_once<State>(fields);
    return;
  }

  shoal::Queue& base = queue.base();
  Buffer<State> state{base, 1, MemoryKind::pinned, where};
  const auto place = [&](const Field& field) -> void* {
    return reinterpret_cast<char*>(state.data()) + field.offset;
  };
  bool waits = false;
  for (const Field& field : fields) {
    waits |= !owner_of(field.pointer);
    if (field.read) {
      base.copy(field.pointer, place(field), field.bytes, where);
    }
  }
  base.call(
      [operands = state.data()] {
        const platform::StandardFloatMode float_mode;
        operands->compute();
      },
      where);
  for (const Field& field : fields) {
    if (field.written) {
      base.copy(place(field), const_cast<void*>(field.pointer), field.bytes, where);
    }
  }
  if (waits) {
    base.record().sync();
  }
}

}  // namespace

#define SHOAL_FIELD(name, read, written) \
  {#name, name, offsetof(State, name), sizeof(State::name), read, written}

void rotg(ElementType type, void* a, void* b, void* c, void* s, Queue& queue,
          SourceLocation where) {
  math::visit_element(type, [&]<class T>(T) {
    using State = Givens<T>;
    compute_in_order<State>(
        "rotg",
        {SHOAL_FIELD(a, true, true), SHOAL_FIELD(b, true, !math::is_complex(type)),
         SHOAL_FIELD(c, false, true), SHOAL_FIELD(s, false, true)},
        queue, where);
  });
}

void rotmg(ElementType type, void* d1, void* d2, void* x1, const void* y1, void* param,
           Queue& queue, SourceLocation where) {
  math::visit_element(type, [&]<class T>(T) {
    using State = ModifiedGivens<real_type<T>>;
    compute_in_order<State>(
        "rotmg",
        {SHOAL_FIELD(d1, true, true), SHOAL_FIELD(d2, true, true), SHOAL_FIELD(x1, true, true),
         SHOAL_FIELD(y1, true, false), SHOAL_FIELD(param, true, true)},
        queue, where);
  });
}

#undef SHOAL_FIELD

}  // namespace shoal::blaspp::detail
