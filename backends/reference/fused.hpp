#pragma once

#include "ops/fused/steps.hpp"

namespace shoal::reference {

void run(const ops::Pointwise& op);
void run(const ops::Fused& op);

}  // namespace shoal::reference
