// Each job as its user would write it for Eigen, in a few ways of which the fastest counts. All
// matrices are packed, column after column, and item after item.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace shoal::bench {

struct Variant {
  const char* name;
  std::function<void()> run;
};
/// It is empty for a size that this program was built without.
using Variants = std::vector<Variant>;

template <class T>
struct Filters {
  int states;
  int measurements;
  std::ptrdiff_t count;
  T* x;
  T* p;
  const T* z;
  const T* f;  ///< This and the next three are shared.
  const T* q;
  const T* h;
  const T* r;
};

template <class T>
struct Hexahedra {
  std::ptrdiff_t count;
  const T* nodes;       ///< 3x8
  const T* slopes;      ///< 8x24, shared: the shape functions' gradients at each of the 8 points
  const T* elasticity;  ///< 6x6, shared
  T* stiffness;         ///< 24x24
};

template <class T>
struct Gaussians {
  int order;
  std::ptrdiff_t count;
  const T* covariance;
  const T* x;
  T* likelihood;
};

template <class T>
struct Inversions {
  std::ptrdiff_t count;
  const T* a;
  T* inverse;
  T* determinant;
};

/// K's first `inner` unknowns are eliminated, which leaves S for the `outer` ones.
template <class T>
struct Condensation {
  int inner;
  int outer;
  const T* k;
  T* s;
};

/// Term i has `size` numbers, which are added to output `targets[i]`.
template <class T>
struct Assembly {
  int size;
  std::span<const std::int32_t> targets;
  const T* terms;
  T* outputs;
};

template <class T>
Variants in_eigen(const Filters<T>& job);
template <class T>
Variants in_eigen(const Hexahedra<T>& job);
template <class T>
Variants in_eigen(const Gaussians<T>& job);
template <class T>
Variants in_eigen(const Inversions<T>& job);
template <class T>
Variants in_eigen(std::span<const Condensation<T>> job);
template <class T>
Variants in_eigen(const Assembly<T>& job);

inline int eigen_threads = 1;

/// The vector instructions that Eigen was compiled for.
const char* eigen_instructions();

}  // namespace shoal::bench
