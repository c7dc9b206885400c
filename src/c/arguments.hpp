#pragma once

#include "c/boundary.hpp"

#include <shoal/arguments.hpp>

#include <array>
#include <complex>

namespace shoal::c {

/// Sorts a routine's arguments into a `Call`, and checks what the compiler checks in C++. Operands,
/// scalars and spans are each given in their order.
class Arguments {
 public:
  Arguments(const char* name, Queue& queue, SourceLocation where) noexcept
      : name_(name), queue_(queue), call_({}, where) {}
  Arguments(const Arguments&) = delete;
  Arguments& operator=(const Arguments&) = delete;
  ~Arguments() = default;

  /// It comes first. `type` is that of the first operand, which the others must share.
  Arguments& operator()(detail::Routine which, shoal_type type);

  Arguments& operand(const char* name, const shoal_batch& batch) { return add(name, batch, type_); }
  Arguments& real_operand(const char* name, const shoal_batch& batch);
  Arguments& summable(const char* name, shoal_batch batch);
  Arguments& converted(const char* name, const shoal_batch& batch);

  Arguments& scalar(const char* name, const shoal_scalar& scalar) {
    return add(name, scalar, type_);
  }
  Arguments& real_scalar(const char* name, const shoal_scalar& scalar);
  Arguments& fill_value(const shoal_scalar& value);

  template <class Integer>
  Arguments& span(const Integer* data, Index size) {
    return add(data, size, sizeof(Integer));
  }
  Arguments& optional_info(const std::int32_t* info, Index size) {
    return info == nullptr && size == 0 ? *this : span(info, size);
  }
  Arguments& numbers(const void* data, Index size);
  Arguments& real_numbers(const void* data, Index size);

  Arguments& side(shoal_side value);
  Arguments& uplo(shoal_uplo value);
  Arguments& diag(shoal_diag value);
  Arguments& op(shoal_op value);
  Arguments& steps(Index value);

  void submit() { detail::submit(queue_, call_); }

 private:
  template <class T>
  struct Held {
    T value{};
    detail::Values values{&value};
  };

  Arguments& add(const char* name, const shoal_batch& batch, detail::ElementType type);
  Arguments& add(const char* name, const shoal_scalar& scalar, detail::ElementType type);
  Arguments& add(const void* data, Index size, Index entry_size);
  [[nodiscard]] detail::ElementType type_of(const char* name, shoal_type type) const;
  void check_list(const char* name, const void* entries, Index count) const;
  void check_option(const char* name, int value, int first, int last, const char* choices) const;

  const char* name_;
  Queue& queue_;
  detail::Call call_;
  detail::ElementType type_{};
  std::size_t operand_count_ = 0;
  std::size_t scalar_count_ = 0;
  std::size_t span_count_ = 0;
  std::array<detail::Operand, 4> operands_;
  std::array<detail::Repeat, 4> repeats_;
  std::array<Held<std::complex<double>>, 2> scalars_;  // each has room for any type
  std::array<detail::Values, 2> spans_;
  Held<Side> side_;
  Held<Uplo> uplo_;
  Held<Diag> diag_;
  Held<Op> op_;
  Held<Index> steps_;
  detail::Targets targets_;
};

shoal_status routine(const char* name, shoal_queue queue,
                     detail::FunctionRef<Arguments&> body) noexcept;

}  // namespace shoal::c
