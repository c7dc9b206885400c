#include "runtime/queue/transfer.hpp"

#include "runtime/devices/registry.hpp"
#include "runtime/memory/memory_pool.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/host/host_cache.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <vector>

namespace shoal::runtime {
namespace {

using backend::DiscreteDevice;
using ops::Copying;
using ops::Level1;

struct End {
  DiscreteDevice* owner = nullptr;
  bool reachable = true;
};

End end_at(const DeviceState& device, const void* address, Copying copying) {
  const DeviceState* found = Registry::instance().discrete_owner(address);
  DiscreteDevice* const owner = found != nullptr ? found->discrete() : nullptr;
  const DiscreteDevice* own = device.discrete();
  return {owner, own == nullptr ? owner == nullptr
                                : owner == own || own->reaches(owner, copying) ||
                                      (owner == nullptr && own->foreign_kind(address))};
}

struct BatchEnd {
  End first;
  bool reachable;
  const void* stray = nullptr;  ///< An item whose owner is not the first's.
};

BatchEnd batch_end_at(const DeviceState& device, const ops::Addresses& addresses) {
  const End first = end_at(device, addresses[0], Copying::views);
  BatchEnd all{first, first.reachable};
  for (const void* address : addresses.list) {
    const End other = end_at(device, address, Copying::views);
    all.stray = other.owner != first.owner ? address : all.stray;
    all.reachable &= other.reachable;
  }
  return all;
}

ops::Ends ends_of(const DeviceState& device, const char* call, const Level1& copy) {
  const BatchEnd x = batch_end_at(device, copy.x);
  const BatchEnd y = batch_end_at(device, copy.y);
  const bool staged = !x.reachable || !y.reachable;
  if (staged && (x.stray != nullptr || y.stray != nullptr)) {
    throw InvalidArgument(
        formatted("{}: it has to go through the host, but the item of {} at {} is on another "
                  "device than the first",
                  call, x.stray != nullptr ? "X" : "Y", x.stray != nullptr ? x.stray : y.stray));
  }
  return {x.first.owner, y.first.owner, staged};
}

// The number of bytes, if a copy of views is one of plain bytes; else 0.
Index contiguous_bytes(const Level1& copy) {
  const auto& [shape, first, count] = copy.only_bin;
  const bool plain = count == 1 && shape.n == 1 && copy.moves_bits() && !shape.x.conjugate &&
                     (shape.m == 1 || (shape.x.row_stride == 1 && shape.y.row_stride == 1));
  return plain ? shape.m * copy.x_size() : 0;
}

bool fills_allocation(const DeviceState& device, const void* to, Index bytes) {
  return std::ranges::any_of(device.shared_pools(),
                             [&](const auto& pool) { return pool->requested_at(to) == bytes; });
}

template <class... Arguments>
void transfer(DiscreteDevice& device, const Arguments&... arguments) {
  if (const std::string* fault = device.fault()) {
    throw DeviceError("copy: the device at one end is lost: " + *fault);
  }
  const backend::Current current(device);
  device.transfer(arguments...);
}

std::vector<std::byte> make_staging(Index bytes) {
  return host_cache::making_room(host_cache::Reach::all,
                                 [&] { return std::vector<std::byte>(bytes); });
}

void stage(const ops::Copy& copy) {
  const auto [source, destination, staged] = copy.ends;
  if (source == nullptr && destination == nullptr) {
    std::memcpy(copy.to, copy.from, copy.bytes);
    return;
  }
  if (source == nullptr || destination == nullptr) {
    transfer(*(source != nullptr ? source : destination), copy);
    return;
  }
  constexpr Index staging_bytes = Index{4} << 20;
  std::vector<std::byte> staging = make_staging(std::min(copy.bytes, staging_bytes));
  for (Index done = 0; done < copy.bytes; done += staging_bytes) {
    const Index bytes = std::min(copy.bytes - done, staging_bytes);
    transfer(*source, ops::Copy{displaced(copy.from, done), staging.data(), bytes, {source}});
    transfer(*destination,
             ops::Copy{staging.data(), displaced(copy.to, done), bytes, {nullptr, destination}});
  }
}

void run_leg(DiscreteDevice* device, const Level1& leg, std::span<std::byte> staging) {
  if (device != nullptr) {
    transfer(*device, leg, staging);
  } else {
    Registry::instance().cpu().compute(backend::Work({"copy", {}, leg}),
                                       backend::Serial::instance());
  }
}

// The source is packed, and the destination unpacked, each by whoever can touch it. What travels is
// of the narrower type.
void stage(const Level1& copy) {
  Level1 pack = copy;
  Level1 unpack = copy;
  pack.ends = {copy.ends.source};
  unpack.ends = {nullptr, copy.ends.destination};
  pack.y_type = unpack.x_type = copy.y_size() < copy.x_size() ? copy.y_type : copy.x_type;

  const Index size = pack.y_size();
  Index bytes = 0;
  for (const Level1::Bin& bin : copy.bins()) {
    bytes += bin.count * bin.shape.m * bin.shape.n * size;
  }
  std::vector<std::byte> staging = make_staging(bytes);
  pack.y = {staging.data(), copy.only_bin.shape.m * copy.only_bin.shape.n * size, {}};
  const auto lay_out = [](ops::PairShape& packing, ops::PairShape& unpacking) {
    packing.y = unpacking.x = {packing.m > 1 ? 1 : 0, packing.n > 1 ? packing.m : 0};
  };
  lay_out(pack.only_bin.shape, unpack.only_bin.shape);
  std::byte* next = staging.data();
  for (std::size_t i = 0; i < copy.many_bins.size(); ++i) {
    const auto& [shape, first, count] = copy.many_bins[i];
    lay_out(pack.many_bins[i].shape, unpack.many_bins[i].shape);
    for (Index item = 0; item < count; ++item, next += shape.m * shape.n * size) {
      pack.y.list.push_back(next);
    }
  }
  unpack.x = pack.y;

  run_leg(copy.ends.source, pack, staging);
  run_leg(copy.ends.destination, unpack, staging);
}

}  // namespace

ops::Copy copy_between(const DeviceState& device, const char* call, const void* from, void* to,
                       Index bytes) {
  const auto distance = detail::magnitude(static_cast<Index>(address_of(to) - address_of(from)));
  if (distance < static_cast<std::uint64_t>(bytes)) {
    throw InvalidArgument(formatted(
        "{}: the source and the destination overlap: they are {} bytes long and {} bytes apart",
        call, bytes, distance));
  }
  const End source = end_at(device, from, Copying::bytes);
  const End destination = end_at(device, to, Copying::bytes);
  // A driver that blocks on pageable memory also does from the host to the host.
  const DiscreteDevice* own = device.discrete();
  const bool blocks = own != nullptr && source.owner == nullptr && destination.owner == nullptr &&
                      !own->reaches(nullptr, Copying::bytes) &&
                      own->foreign_kind(from) == MemoryKind::pinned &&
                      own->foreign_kind(to) == MemoryKind::pinned;
  return {from,
          to,
          bytes,
          {source.owner, destination.owner, blocks || !source.reachable || !destination.reachable},
          own != nullptr && own->minds_partial_copies() && fills_allocation(device, to, bytes)};
}

bool settle_copy(const DeviceState& device, ops::Operation& operation) {
  auto& copy = std::get<Level1>(operation.what);
  const Index bytes = contiguous_bytes(copy);
  if (bytes == 0) {
    copy.ends = ends_of(device, operation.name, copy);
  } else if (copy.x[0] == copy.y[0]) {
    return false;
  } else {
    operation.what = copy_between(device, operation.name, copy.x[0], copy.y[0], bytes);
  }
  return true;
}

void copy_through_host(const ops::Operation& operation) {
  const auto* views = std::get_if<Level1>(&operation.what);
  views != nullptr ? stage(*views) : stage(std::get<ops::Copy>(operation.what));
}

void refuse_foreign(const DeviceState& device, const char* call, const void* address) {
  const DeviceState* owner = Registry::instance().discrete_owner(address);
  if (owner != nullptr && owner != &device) {
    throw InvalidArgument(formatted("{}: {} is memory of {}, but the queue is on {}", call, address,
                                    to_string(owner->id()), to_string(device.id())));
  }
}

}  // namespace shoal::runtime
