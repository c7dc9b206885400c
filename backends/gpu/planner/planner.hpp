#pragma once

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

/// Gathers bins by the kernel that they need, and makes a launch of each kernel.
class Planner {
 public:
  explicit Planner(math::ElementType type) : type_(type) {}

  Items items(const ops::Addresses& addresses);
  Scalars scalars(const ops::Scalars& scalars);

  template <class Range>
  Index table(const Range& entries) {
    return program_.add_table(entries);
  }

  /// Launches that combine come after all others of their stage.
  void add(Kernel kernel, Index team, Bin bin, Index count, bool combines = false);
  void add_tiled(Kernel kernel, Bin bin, Index count);
  /// For a kernel that has a thread for each element.
  void add_by_element(Kernel kernel, Bin bin, Index count);
  /// Chooses the kernel for a multiply or a triangle. `long_sums` says whether a multiply has an
  /// output of more than `short_sum` terms.
  void add_level3(Bin bin, Index count, bool long_sums = false);

  /// What is added from now on runs after all that was added so far.
  void end_stage(const Arguments& common);
  Program finish(const Arguments& common, Index scratch_bytes = 0) &&;

 private:
  struct Class {
    std::vector<Bin> bins;
    Index units = 0;
  };

  void add_column(Bin bin, Index count);

  math::ElementType type_;
  Program program_;
  std::map<std::tuple<bool, Kernel, int>, Class> classes_;
};

}  // namespace shoal::gpu
