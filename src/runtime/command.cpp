#include "runtime/command.hpp"

#include "runtime/transfer.hpp"

namespace shoal::runtime {

bool Launch::is_host_work() const noexcept {
  if (const backend::Route* route = work->operation.route()) {
    return route->staged;
  }
  return custom() != nullptr && custom()->kind == backend::Custom::Kind::host_function;
}

bool Launch::is_light() const noexcept {
  if (!work || permit || observed || custom() != nullptr) {
    return false;
  }
  const auto* level3 = std::get_if<backend::Level3>(&work->operation.what);
  const auto* level1 = std::get_if<backend::Level1>(&work->operation.what);
  return level3 != nullptr ? !level3->has_lists() : level1 == nullptr || !level1->has_lists();
}

void Launch::run_here(const backend::HostDevice* device, backend::Workers& workers) const {
  const auto run = [&] {
    if (!is_host_work()) {
      device->compute(work->operation, workers);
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
