#pragma once

#include "gpu/planner/lean.hpp"
#include "gpu/planner/program.hpp"

#include <map>
#include <tuple>
#include <vector>

namespace shoal::gpu {

inline Inputs for_kernels(const ops::Inputs& inputs) { return {inputs.k, inputs.a, inputs.b}; }

inline Shape for_kernels(const ops::Shape& shape) {
  return {shape.m,
          shape.n,
          shape.c,
          for_kernels(shape.inputs),
          shape.a_structure,
          shape.c_structure,
          shape.conjugate_scalars};
}

inline Index offset_in(const math::Layout& layout, Index i, Index j) {
  return i * layout.row_stride + j * layout.col_stride;
}

/// The transpose, or with `conjugates` the adjoint.
inline math::Layout turned(const math::Layout& layout, bool conjugates = false) {
  return {layout.col_stride, layout.row_stride, layout.conjugate != conjugates};
}

/// What the choice of a kernel for level 3 depends on, beside the shape.
struct Traits {
  bool solves = false;
  bool sums = false;         ///< Whether an output may have several products.
  bool long_sums = false;    ///< Whether one has more than `short_sum` terms.
  bool same_inputs = false;  ///< Whether A and B have the same addresses.
};

/// Gathers bins by the kernel that they need, and makes a launch of each kernel.
class Planner {
 public:
  explicit Planner(math::ElementType type) : type_(type) {}

  [[nodiscard]] math::ElementType type() const { return type_; }

  Items items(const ops::Addresses& addresses);
  Scalars scalars(const ops::Scalars& scalars);
  Scalars constant(double value);

  template <class Range>
  Index table(const Range& entries) {
    return program_.add_table(entries);
  }

  /// Launches that combine come after all others of their stage.
  void add(Kernel kernel, Index team, Bin bin, Index count, bool combines = false);
  void add(const lean::Choice& choice, Index first, Index count);
  void add_tiled(Kernel kernel, Bin bin, Index count);
  /// For a kernel that has a thread for each element.
  void add_by_element(Kernel kernel, Bin bin, Index count);
  /// Chooses the kernel for a multiply, or for a triangle that needs no cutting.
  void add_level3(Bin bin, Index count, const Traits& traits);

  /// What is added from now on runs after all that was added so far.
  void end_stage(const Arguments& common);
  Program finish(const Arguments& common, Index scratch_bytes = 0) &&;

 private:
  struct Class {
    std::vector<Bin> bins;
    Index units = 0;
  };

  struct LeanClass {
    lean::Kind kind;
    std::vector<lean::Bin> bins;
    std::vector<std::pair<Index, Index>> items;  ///< Each bin's first, and their count.
  };

  void add_column(Bin bin, Index count);
  void launch_lean(Kernel kernel, const LeanClass& own, const Arguments& common);

  math::ElementType type_;
  Program program_;
  std::map<std::tuple<bool, Kernel, int>, Class> classes_;
  std::map<Kernel, LeanClass> lean_classes_;
};

struct Triangles {
  Bin bin;
  Index count = 0;
};

/// Adds the stages of trsm or trmm, as `common` says, and ends them.
void plan_triangles(Planner& planner, std::span<const Triangles> all, const Arguments& common);

}  // namespace shoal::gpu
