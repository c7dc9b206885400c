#include "cpu/compute.hpp"

#include "cpu/job.hpp"
#include "support/host/platform.hpp"

namespace shoal::cpu {

// NOLINTNEXTLINE(*-member-init): the job is made in the room
Prepared::Prepared(const ops::Operation& operation, Isa isa, bool of_plan) : repeats(of_plan) {
  std::visit([&](const auto& op) { prepare(op, isa, *this); }, operation.what);
}

void prepare(backend::Work& work, Isa isa) {
  if (work.repeats) {
    work.prepared = std::make_unique<Prepared>(work.operation, isa, true);
  }
}

void compute(const backend::Work& work, Isa isa, backend::Workers& workers) {
  const platform::StandardFloatMode float_mode;
  work.prepared ? static_cast<const Prepared&>(*work.prepared)->run(workers)
                : Prepared(work.operation, isa)->run(workers);
}

std::string kernel_name(const backend::Work& work, Isa isa) {
  return work.prepared ? static_cast<const Prepared&>(*work.prepared)->kernel_name()
                       : Prepared(work.operation, isa)->kernel_name();
}

}  // namespace shoal::cpu
