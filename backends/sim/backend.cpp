// A simulated discrete GPU: memory that the host cannot touch, and work that runs late.

#include "backend/backend.hpp"

#include "cpu/isa.hpp"
#include "sim/arena.hpp"
#include "sim/stream.hpp"
#include "support/platform.hpp"

#include <cstring>

namespace shoal {
namespace sim {
namespace {

constexpr int device_count = 2;
constexpr Index device_memory = Index{8} << 30;

class Device final : public backend::DiscreteDevice {
 public:
  explicit Device(Machine& machine) : machine_(machine) {}

  [[nodiscard]] DeviceInfo info() const override {
    return {"Simulated GPU", std::nullopt, cpu::name_of(machine_.isa), machine_.workers.threads()};
  }

  void* allocate(Index bytes, MemoryKind kind) override {
    return kind == MemoryKind::device ? arena_.allocate(bytes) : platform::allocate_host(bytes);
  }

  void deallocate(void* memory, Index bytes, MemoryKind kind) noexcept override {
    kind == MemoryKind::device ? arena_.deallocate(memory) : platform::free_host(memory, bytes);
  }

  std::shared_ptr<const backend::Work> prepare(backend::Operation&& operation) override {
    std::visit([&](auto& what) { translate(what); }, operation.what);
    return DiscreteDevice::prepare(std::move(operation));
  }

  std::unique_ptr<backend::Stream> make_stream() override { return sim::make_stream(machine_); }

  [[nodiscard]] bool owns(const void* address) const noexcept override {
    return arena_.owns(address);
  }

  void transfer(const backend::Copy& copy) override {
    std::memcpy(arena_.translate(copy.to), arena_.translate(copy.from), copy.bytes);
  }

 private:
  void translate(backend::Copy& copy) const {
    copy.from = arena_.translate(copy.from);
    copy.to = arena_.translate(copy.to);
  }

  void translate(backend::Fill& fill) const { fill.to = arena_.translate(fill.to); }

  void translate(backend::Level3& op) const {
    for (backend::Addresses* addresses :
         {&op.a, &op.b, &op.c, &op.alpha.indirect, &op.beta.indirect}) {
      addresses->base = arena_.translate(addresses->base);
      for (void*& address : addresses->list) {
        address = arena_.translate(address);
      }
    }
  }

  Machine& machine_;
  Arena arena_{device_memory};
};

class Backend final : public backend::Backend {
 public:
  explicit Backend(backend::Workers& workers) : machine_{cpu::choose_isa(), workers, {}} {}

  [[nodiscard]] int count() const override { return device_count; }
  std::unique_ptr<backend::Device> open(int /*index*/) override {
    return std::make_unique<Device>(machine_);
  }

 private:
  Machine machine_;
};

}  // namespace
}  // namespace sim

std::unique_ptr<backend::Backend> backend::make_sim_backend(Workers& workers) {
  return std::make_unique<sim::Backend>(workers);
}

}  // namespace shoal
