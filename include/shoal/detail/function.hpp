#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace shoal::detail {

/// An owned closure. Unlike `std::function` it takes one that can only be moved.
template <class... Args>
class Closure {
 public:
  Closure() = default;
  Closure(const Closure&) = delete;
  Closure& operator=(const Closure&) = delete;
  virtual ~Closure() = default;
  virtual void operator()(Args... args) = 0;
};

template <class F, class... Args>
class ClosureOf final : public Closure<Args...> {
 public:
  explicit ClosureOf(F function) : function_(std::move(function)) {}
  void operator()(Args... args) override { static_cast<void>(function_(args...)); }

 private:
  F function_;
};

template <class... Args, class F>
std::shared_ptr<Closure<Args...>> make_closure(F&& function) {
  return std::make_shared<ClosureOf<std::decay_t<F>, Args...>>(std::forward<F>(function));
}

/// A borrowed closure, for a call that is done with it before it returns.
template <class... Args>
class FunctionRef {
 public:
  template <class F>
    requires(!std::is_same_v<F, FunctionRef>)
  FunctionRef(const F& function) noexcept
      : object_(std::addressof(function)),
        call_([](const void* object, Args... args) { (*static_cast<const F*>(object))(args...); }) {
  }

  void operator()(Args... args) const { call_(object_, args...); }

 private:
  const void* object_;
  void (*call_)(const void*, Args...);
};

}  // namespace shoal::detail
