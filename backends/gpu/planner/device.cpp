#include "gpu/planner/device.hpp"

#include "support/scope_exit.hpp"

namespace shoal::gpu {

void* KernelDevice::allocate(Index bytes, MemoryKind kind) {
  refuse_in_forked_child();
  const backend::Current current(*this);
  void* const memory = obtain(bytes, kind);
  if (memory != nullptr && kind == MemoryKind::device) {
    const std::lock_guard lock(mutex_);
    own_memory_.emplace(address_of(memory), bytes);
  }
  return memory;
}

void KernelDevice::deallocate(void* memory, Index bytes, MemoryKind kind) noexcept {
  if (in_forked_child()) {
    return;
  }
  if (const std::lock_guard lock(mutex_); kind == MemoryKind::device) {
    own_memory_.erase(address_of(memory));
  }
  const backend::Current current(*this);
  release(memory, bytes, kind);
}

void KernelDevice::prepare(backend::Work& work) {
  const ops::Operation& operation = work.operation;
  if (const auto type = operation.needs_fp64(); type && support(Precision::fp64) == Support::none) {
    throw Unsupported(std::string(operation.name) + ": " + to_string(id()) + " (" + info().name +
                      ") has no fp64 for " + math::name_of(*type));
  }
  if (std::holds_alternative<ops::Copy>(operation.what)) {
    return;
  }
  auto prepared = std::make_unique<Prepared>();
  if (const auto* level3 = std::get_if<ops::Level3>(&operation.what)) {
    offer_to_library(*level3, *prepared);
  } else if (const auto* lapack = std::get_if<ops::Lapack>(&operation.what)) {
    offer_to_library(*lapack, *prepared);
  }
  if (!prepared->instead) {
    prepared->program = plan(operation);
  }

  if (Program& program = prepared->program; work.repeats && program.bytes() > 0) {
    const backend::Current current(*this);
    prepared->resident = chunks_.take(program.bytes());
    if (!program.tables.empty()) {
      transfer({program.tables.data(),
                prepared->resident->device,
                std::ssize(program.tables),
                {nullptr, this}});
    }
    program.tables = std::vector<std::byte>();
  }
  work.prepared = std::move(prepared);
}

std::string KernelDevice::kernel_name(const backend::Work& work) const {
  const auto* prepared = static_cast<const Prepared*>(work.prepared.get());
  return prepared == nullptr ? "the driver's copy"
         : prepared->instead ? prepared->route
                             : describe(prepared->program);
}

bool KernelDevice::owns(const void* address) const noexcept {
  {
    // In a child, a lock that was held at the fork is never released.
    std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock && !in_forked_child()) {
      lock.lock();
    }
    const auto below = lock ? own_memory_.lower_bound(address_of(address)) : own_memory_.end();
    if (below != own_memory_.end() &&
        address_of(address) - below->first < static_cast<std::uintptr_t>(below->second)) {
      return true;
    }
  }
  try {
    return foreign_kind(address) == MemoryKind::device;
  } catch (...) {
    return false;
  }
}

void KernelDevice::at_once(const std::function<void(KernelStream&)>& use) {
  refuse_in_forked_child();
  std::unique_ptr<backend::Stream> stream;
  if (const std::lock_guard lock(mutex_); !spare_streams_.empty()) {
    stream = std::move(spare_streams_.back());
    spare_streams_.pop_back();
  }
  stream = stream ? std::move(stream) : make_stream();
  use(static_cast<KernelStream&>(*stream));
  stream->sync();
  const std::lock_guard lock(mutex_);
  spare_streams_.push_back(std::move(stream));
}

void KernelDevice::transfer(const ops::Copy& copy) {
  at_once([&](KernelStream& stream) { stream.copy(copy); });
}

void KernelDevice::transfer(const ops::Level1& copy, std::span<std::byte> staging) {
  // A piece of device memory stands in for the staging, which is pageable.
  const Index bytes = std::ssize(staging);
  void* const twin = allocate_own(bytes, MemoryKind::device);
  if (twin == nullptr) {
    throw OutOfMemory("copy: " + to_string(id()) + " has no memory to pack " +
                      std::to_string(bytes) + " bytes in");
  }
  const ScopeExit free_twin([&] { deallocate(twin, bytes, MemoryKind::device); });
  const bool packs = copy.ends.source == this;
  backend::Work work({"copy", {}, copy});
  auto& on_device = std::get<ops::Level1>(work.operation.what);
  ops::Addresses& packed = packs ? on_device.y : on_device.x;
  packed.displace(static_cast<Index>(address_of(twin) - address_of(staging.data())));
  prepare(work);
  at_once([&](KernelStream& stream) {
    if (!packs) {
      stream.copy({staging.data(), twin, bytes, {nullptr, this}});
    }
    stream.issue(work);
    if (packs) {
      stream.copy({twin, staging.data(), bytes, {this}});
    }
  });
}

}  // namespace shoal::gpu
