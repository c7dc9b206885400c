#include "runtime/queue/command.hpp"

#include "runtime/devices/registry.hpp"
#include "runtime/queue/transfer.hpp"

namespace shoal::runtime {

bool Launch::is_host_work() const noexcept {
  if (work->on_host) {
    return true;
  }
  if (const ops::Ends* ends = work->operation.ends()) {
    return ends->staged;
  }
  return custom() != nullptr && custom()->kind == ops::Custom::Kind::host_function;
}

bool Launch::is_light() const noexcept {
  if (!work || permit || observed || custom() != nullptr) {
    return false;
  }
  bool regular = true;
  work->operation.if_batch([&](const auto& op) { regular = op.is_regular; });
  return regular;
}

void Launch::run_here(const backend::HostDevice* device, backend::Workers& workers) const {
  poison_released();
  const auto run = [&] {
    if (!is_host_work()) {
      device->compute(*work, workers);
    } else if (work->on_host) {
      Registry::instance().cpu().compute(*work, workers);
    } else if (custom() != nullptr) {
      custom()->run(nullptr, nullptr);
    } else {
      copy_through_host(work->operation);
    }
  };
  const auto permitted = [&] { backend::perform(permit.get(), run); };
  observed ? observed->time(permitted) : permitted();
}

}  // namespace shoal::runtime
