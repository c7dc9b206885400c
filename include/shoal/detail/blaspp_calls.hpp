#pragma once

#include <shoal/blaspp/queue.hpp>
#include <shoal/blaspp/types.hpp>
#include <shoal/level1.hpp>
#include <shoal/level3.hpp>

#include <span>
#include <vector>

// This layer's calls with their types erased, as they cross into the library. Not part of the API.
namespace shoal::blaspp::detail {

using shoal::detail::Routine;

template <class T>
std::complex<double> widened(const T& scalar) {
  return shoal::detail::Convert<std::complex<double>>::from(scalar);
}

/// A vector as the BLAS passes it: by its lowest address.
struct Strip {
  const void* data = nullptr;
  std::int64_t inc = 1;
};

struct VectorCall {
  Routine routine{};
  ElementType type{};
  SourceLocation where;
  std::int64_t n = 0;
  Strip x;
  Strip y = {};
  shoal::detail::Values alpha = {};
  shoal::detail::Values beta = {};
  void* result = nullptr;
};

enum class Level2Routine : std::uint8_t {
  gemv,
  ger,
  geru,
  hemv,
  symv,
  her,
  syr,
  her2,
  syr2,
  trmv,
  trsv
};

struct MatrixVectorCall {
  Level2Routine routine{};
  ElementType type{};
  SourceLocation where;
  Layout layout = Layout::ColMajor;
  Uplo uplo = Uplo::Lower;
  Op trans = Op::NoTrans;
  Diag diag = Diag::NonUnit;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::complex<double> alpha = 1;
  const void* a = nullptr;
  std::int64_t lda = 0;
  Strip x = {};
  std::complex<double> beta = 1;
  Strip y = {};
};

/// One value or a vector of them, borrowed. Its size is -1 if the routine has no such argument.
template <class T>
struct List {
  const void* data = nullptr;
  std::int64_t size = -1;

  List() = default;
  template <class Value>
  List(const Value& value) noexcept : data(&value), size(1) {}
  template <class Value>
  List(const std::vector<Value>& values) noexcept
      : data(values.data()), size(static_cast<std::int64_t>(values.size())) {}
};

struct MatrixCall {
  Routine routine{};
  ElementType type{};
  Layout layout = Layout::ColMajor;
  List<Side> side = {};
  List<Uplo> uplo = {};
  List<Op> trans = {};
  List<Op> trans_b = {};
  List<Diag> diag = {};
  List<std::int64_t> m = {};
  List<std::int64_t> n = {};
  List<std::int64_t> k = {};
  List<void> alpha = {};
  List<const void*> a = {};
  List<std::int64_t> lda = {};
  List<const void*> b = {};  // the output of trmm and trsm
  List<std::int64_t> ldb = {};
  List<void> beta = {};
  List<const void*> c = {};
  List<std::int64_t> ldc = {};
};

template <class T>
shoal::detail::Values plain(const T& value) noexcept {
  return {&value, 1, false, false, element_type<T>};
}

SHOAL_API void run(const VectorCall& call, Queue& queue);
SHOAL_API void run(const MatrixVectorCall& call, Queue& queue);
SHOAL_API void run(const MatrixCall& call, Queue& queue, SourceLocation where);
SHOAL_API void check(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info);
SHOAL_API void run(const MatrixCall& call, std::size_t batch, std::vector<std::int64_t>& info,
                   Queue& queue, SourceLocation where);
SHOAL_API void run(const MatrixCall& call, std::span<const std::size_t> groups,
                   std::vector<std::int64_t>& info, Queue& queue, SourceLocation where);

SHOAL_API void rotg(ElementType type, void* a, void* b, void* c, void* s, Queue& queue,
                    SourceLocation where);
SHOAL_API void rotmg(ElementType type, void* d1, void* d2, void* x1, const void* y1, void* param,
                     Queue& queue, SourceLocation where);

}  // namespace shoal::blaspp::detail
