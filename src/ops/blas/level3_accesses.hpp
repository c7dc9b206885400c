#pragma once

#include "ops/aliasing/accesses.hpp"
#include "ops/blas/check.hpp"
#include "ops/blas/routine.hpp"

#include <vector>

namespace shoal::ops {

struct Level3Surveys {
  Survey a;
  Survey b;
  Survey c;
};

class Level3Accesses final : public Accesses {
 public:
  Level3Accesses(const detail::Level3Call& call, const Operand& output, const Checker& checker,
                 const Level3Surveys* known)
      : Accesses(checker), call_(call), output_(output), routine_(traits(call.routine)) {
    add(routine_.output_name(), &output, checker.outputs(), true,
        known != nullptr ? &known->c : nullptr);
    add("A", call.a, checker.items(), false, known != nullptr ? &known->a : nullptr);
    add(routine_.b_name(), call.b, checker.items(), false, known != nullptr ? &known->b : nullptr);
    add_scalars("alpha", call.alpha);
    add_scalars("beta", call.beta);
  }

  [[nodiscard]] bool parts_vary() const override;
  [[nodiscard]] Part part(const Access& access, Index i) const override;
  [[nodiscard]] Index output_of(Index i) const override {
    return call_.targets != nullptr ? target(*call_.targets, i) : i;
  }

 private:
  [[nodiscard]] bool has_product(Index i) const;
  [[nodiscard]] bool takes_product(Index output) const;

  const detail::Level3Call& call_;
  const Operand& output_;
  const RoutineTraits& routine_;
  mutable std::vector<bool> targeted_;  // by output; filled in when it is first needed
};

}  // namespace shoal::ops
