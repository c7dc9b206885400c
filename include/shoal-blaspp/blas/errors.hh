#pragma once

#include <shoal/error.hpp>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>

// NOLINTBEGIN(readability-identifier-naming): the names are BLAS++'s
namespace blas {

using Error = shoal::Error;

namespace internal {

[[noreturn, gnu::format(printf, 3, 4)]] inline void fail(bool aborts, const char* function,
                                                         const char* format, ...) {
  char* text = nullptr;
  std::va_list arguments;
  va_start(arguments, format);
  const bool made = vasprintf(&text, format, arguments) >= 0;
  va_end(arguments);
  const std::unique_ptr<char, void (*)(void*)> owner(made ? text : nullptr, std::free);
  if (aborts) {
    std::fprintf(stderr, "%s: %s\n", function, made ? text : format);
    std::abort();
  }
  throw Error(made ? text : format, function);
}

}  // namespace internal
}  // namespace blas

// A program's own checks. They throw, unless it asks for assertions or for nothing.
#if defined(BLAS_ERROR_NDEBUG) || (defined(BLAS_ERROR_ASSERT) && defined(NDEBUG))
#define blas_error_if_msg(condition, ...) static_cast<void>(0)
#elif defined(BLAS_ERROR_ASSERT)
#define blas_error_if_msg(condition, ...) \
  ((condition) ? ::blas::internal::fail(true, __func__, __VA_ARGS__) : static_cast<void>(0))
#else
#define blas_error_if_msg(condition, ...) \
  ((condition) ? ::blas::internal::fail(false, __func__, __VA_ARGS__) : static_cast<void>(0))
#endif

#define blas_error_if(condition) blas_error_if_msg(condition, "%s", #condition)
// NOLINTEND(readability-identifier-naming)
