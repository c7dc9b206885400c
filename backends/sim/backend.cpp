// A simulated discrete GPU, as unforgiving as a real one may be.

#include "device/backend.hpp"

#include "cpu/compute.hpp"
#include "cpu/isa.hpp"
#include "sim/machine.hpp"
#include "sim/monitor.hpp"
#include "sim/reports/watch.hpp"
#include "sim/stream.hpp"
#include "support/format.hpp"
#include "support/host/platform.hpp"
#include "support/text.hpp"

#include <cstring>
#include <mutex>
#include <utility>

namespace shoal {
namespace sim {
namespace {

constinit thread_local int current_device = 0;

// Pinned memory is written when it is allocated, and no driver would lock all of the host's.
Index pinnable_bytes() { return platform::memory().total.value_or(Index{16} << 30) / 2; }

class Device final : public backend::DiscreteDevice {
 public:
  Device(Machine& machine, int index)
      : machine_(machine),
        settings_(machine.settings),
        id_(DeviceId::sim(index)),
        board_{*this,
               {Arena::Side::device, settings_.memory, settings_.seed},
               {Arena::Side::host, pinnable_bytes(), settings_.seed}} {
    machine.boards.at(index).store(&board_, std::memory_order_release);
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  // Only an opening that fails destroys a device.
  ~Device() override { machine_.boards[id_.index].store(nullptr); }

  [[nodiscard]] DeviceInfo info() const override {
    DeviceInfo info;
    info.name = "Simulated GPU";
    info.architecture = "sim";
    info.compute_capability = settings_.capability;
    info.multiprocessors = 16;
    info.warp_size = settings_.warp;
    info.warps_per_multiprocessor = 2048 / settings_.warp;
    info.max_threads_per_block = 1024;
    info.shared_memory_per_block = Index{48} << 10;
    info.matrix_units = false;
    info.allocation_granularity = Arena::granule;
    if (id_.index < std::ssize(settings_.pci)) {
      info.pci_bus_id = settings_.pci[id_.index];
    }
    info.kernels = cpu::name_of(machine_.isa);
    info.threads = machine_.workers.threads();
    return info;
  }

  [[nodiscard]] Support support(Precision precision) const override {
    const bool lacks =
        precision == Precision::fp8 || (precision == Precision::fp64 && !settings_.fp64);
    return lacks ? Support::none : Support::runs;
  }

  [[nodiscard]] MemoryInfo memory() const override {
    return {settings_.reports_free ? std::optional(board_.own.free_bytes()) : std::nullopt,
            settings_.memory};
  }

  void* allocate(Index bytes, MemoryKind kind) override { return arena(kind).allocate(bytes); }

  void deallocate(void* memory, Index /*bytes*/, MemoryKind kind) noexcept override {
    arena(kind).deallocate(memory);
  }

  void* renew(void* memory) noexcept override {
    return machine_.arena_of(to_address(memory))->renew(memory);
  }

  void prepare(backend::Work& work) override {
    const ops::Operation& operation = work.operation;
    if (const auto type = operation.needs_fp64(); type && !settings_.fp64) {
      throw Unsupported(formatted("{}: {} has no fp64 for {}, since SHOAL_SIM has fp64=off",
                                  operation.name, to_string(id_), math::name_of(*type)));
    }
    cpu::prepare(work, machine_.isa);
  }

  [[nodiscard]] std::string kernel_name(const backend::Work& work) const override {
    return "simulated, by " + cpu::kernel_name(work, machine_.isa);
  }

  std::intptr_t make_current() override { return std::exchange(current_device, id_.index); }
  void restore(std::intptr_t previous) noexcept override {
    current_device = static_cast<int>(previous);
  }
  [[nodiscard]] bool is_current() const override { return current_device == id_.index; }

  std::unique_ptr<backend::Stream> make_stream() override {
    // A forked child makes a stream before it queues anything.
    machine_.for_each_board([](Board& board) { board.host.void_parents_claims(); });
    return sim::make_stream(machine_);
  }

  [[nodiscard]] bool owns(const void* address) const noexcept override {
    return board_.own.holds(to_address(address));
  }

  [[nodiscard]] std::optional<MemoryKind> foreign_kind(const void* pointer) const override {
    const std::lock_guard lock(machine_.ledger.mutex);
    const auto& memory = machine_.ledger.holding(to_address(pointer));
    return memory && !memory->released && memory->device == id_ ? std::optional(memory->kind)
                                                                : std::nullopt;
  }

  [[nodiscard]] bool reaches(const DiscreteDevice* peer, ops::Copying /*copying*/) const override {
    return peer == nullptr || (settings_.peer && dynamic_cast<const Device*>(peer) != nullptr);
  }

  // The copy's permit has opened the pages.
  void transfer(const ops::Copy& copy) override { std::memcpy(copy.to, copy.from, copy.bytes); }
  void transfer(const ops::Level1& copy, std::span<std::byte> /*staging*/) override {
    cpu::compute(backend::Work({"copy", {}, copy}), machine_.isa, backend::Serial::instance());
  }

 private:
  Arena& arena(MemoryKind kind) { return kind == MemoryKind::device ? board_.own : board_.host; }

  Machine& machine_;
  const Settings& settings_;
  const DeviceId id_;
  mutable Board board_;
};

class Backend final : public backend::Backend {
 public:
  explicit Backend(backend::Workers& workers)
      : machine_(parse_settings(environment("SHOAL_SIM").value_or("")), cpu::choose_isa(),
                 workers) {}

  [[nodiscard]] int count() const override { return machine_.settings.devices; }

  // A program that only lists the backends pays for none of the watching.
  std::unique_ptr<backend::Device> open(int index) override {
    auto device = std::make_unique<Device>(machine_, index);
    if (!monitor_) {
      monitor_ = make_monitor(machine_);
      monitor_->install();
      watch_process(machine_);
    }
    return device;
  }

 private:
  Machine machine_;
  std::unique_ptr<backend::Monitor> monitor_;
};

}  // namespace
}  // namespace sim

std::unique_ptr<backend::Backend> backend::make_sim_backend(Workers& workers) {
  return std::make_unique<sim::Backend>(workers);
}

}  // namespace shoal
