#include "api/mpi/staging.hpp"

#include "runtime/devices/registry.hpp"
#include "support/arithmetic.hpp"
#include "support/format.hpp"
#include "support/math/element.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>
#include <shoal/level1.hpp>

#include <dlfcn.h>

namespace shoal {
namespace {

// No two MPIs agree on a header or a macro for these, so they are looked up by name.
bool answers_yes(const char* query) {
  auto* const ask = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, query));
  return ask != nullptr && ask() == 1;
}

// MPICH's own query, which also Cray's and Intel's MPI have.
bool mpich_supports(int gpu_type) {
  auto* const ask =
      reinterpret_cast<int (*)(int, int*)>(dlsym(RTLD_DEFAULT, "MPIX_GPU_query_support"));
  int supported = 0;
  return ask != nullptr && ask(gpu_type, &supported) == 0 && supported != 0;
}

}  // namespace

bool mpi::is_gpu_aware(const Device& device) {
  if (const auto setting = environment("SHOAL_MPI_GPU_AWARE")) {
    if (*setting != "0" && *setting != "1") {
      throw InvalidArgument(
          formatted("SHOAL_MPI_GPU_AWARE is \"{}\", but must be 0 or 1", *setting));
    }
    return *setting == "1";
  }
  switch (device.id().type) {
    case DeviceType::cuda: return answers_yes("MPIX_Query_cuda_support") || mpich_supports(0);
    case DeviceType::hip: return answers_yes("MPIX_Query_rocm_support") || mpich_supports(2);
    case DeviceType::sycl:
      return device.info().driver.value_or("").find("Level-Zero") != std::string::npos &&
             mpich_supports(1);
    case DeviceType::cpu:
    case DeviceType::reference:
    case DeviceType::sim:
    case DeviceType::metal: break;
  }
  return false;
}

namespace detail::mpi {
namespace {

template <class Visit>
void visit_real(Number number, const Visit& visit) {
  switch (number) {
    case Number::f16: return visit(half{});
    case Number::bf16: return visit(shoal::bf16{});
    case Number::f32: return visit(float{});
    case Number::f64: return visit(double{});
    case Number::i8:
    case Number::u8:
    case Number::i16:
    case Number::u16:
    case Number::i32:
    case Number::u32:
    case Number::i64:
    case Number::u64: math::refuse_element_type();
  }
}

// Unified memory counts as the device's: a network card cannot pin it, and some hosts cannot touch
// it while any kernel runs.
std::optional<Device> gpu_holding(const void* address) {
  const auto owner = owner_of(address);
  if (owner) {
    const bool on_gpu =
        owner->kind != MemoryKind::pinned && Access::state(owner->device)->discrete() != nullptr;
    return on_gpu ? std::optional(owner->device) : std::nullopt;
  }
  runtime::DeviceState* const raw = runtime::Registry::instance().discrete_owner(address);
  return raw != nullptr ? std::optional(Access::make<Device>(raw)) : std::nullopt;
}

// Open MPI moves the memory of other vendors than NVIDIA, and says so, but then reduces it with the
// host's instructions. Both of these names are its alone.
bool reduces_on_host(const Device& gpu) {
  const DeviceType type = gpu.id().type;
  return (type == DeviceType::hip || type == DeviceType::sycl) &&
         (dlsym(RTLD_DEFAULT, "MPIX_Query_rocm_support") != nullptr ||
          dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != nullptr);
}

bool goes_directly(const Device& gpu, Use use) {
  return use != Use::on_host && shoal::mpi::is_gpu_aware(gpu) &&
         (use == Use::moved || !reduces_on_host(gpu));
}

}  // namespace

Index chunk_bytes() {
  const auto setting = environment("SHOAL_MPI_CHUNK");
  const auto bytes = setting ? parse_integer(*setting) : Index{4} << 20;
  if (!bytes || *bytes < 16 || *bytes > longest_piece / 2) {
    throw InvalidArgument(formatted(
        "SHOAL_MPI_CHUNK is \"{}\", but must be a number of bytes from 16 to 2^29", *setting));
  }
  return *bytes / 16 * 16;
}

Index size_of(Number number) {
  return std::array{1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8}.at(static_cast<std::size_t>(number));
}

Index checked_bytes(const char* what, Index count, Index element) {
  Index bytes = 0;
  if (count < 0 || __builtin_mul_overflow(count, element, &bytes) || bytes >= Index{1} << 62) {
    throw InvalidArgument(
        formatted("{} is {}, which {}", what, count, count < 0 ? "is negative" : "overflows"));
  }
  return bytes;
}

void require_apart(const void* from, Index from_bytes, const void* to, Index to_bytes) {
  if (from_bytes > 0 && to_bytes > 0 && address_of(from) < address_of(to) + to_bytes &&
      address_of(to) < address_of(from) + from_bytes) {
    throw InvalidArgument(
        formatted("the source, {} bytes at {}, overlaps the destination, {} bytes at {}",
                  from_bytes, from, to_bytes, static_cast<const void*>(to)));
  }
}

void End::open(const char* what, const void* data, Index bytes, Index piece, Use use,
               std::optional<Cast> cast) {
  if (bytes == 0) {
    return;
  }
  if (data == nullptr) {
    throw InvalidArgument(formatted("{} is null, but has {} bytes", what, bytes));
  }
  const auto gpu = gpu_holding(data);
  const bool staged = cast || (gpu && !goes_directly(*gpu, use));
  if (staged) {
    for (Buffer<std::byte>& chunk : chunks_) {
      chunk = Buffer<std::byte>(queue_, std::min(bytes, piece), MemoryKind::pinned);
    }
  }
  data_ = static_cast<std::byte*>(const_cast<void*>(data));
  staged_ = staged;
  on_device_ = gpu && !staged;
  cast_ = cast;
}

void End::start_copy(Way way, Piece piece, int slot) {
  attempts_.run([&] {
    std::byte* const chunk = chunks_[slot].data();
    if (!cast_) {
      way == Way::to_chunk ? queue_.copy(data_ + piece.first, chunk, piece.bytes)
                           : queue_.copy(chunk, data_ + piece.first, piece.bytes);
    } else {
      visit_real(cast_->stored, [&]<class Stored>(Stored) {
        visit_real(cast_->wire, [&]<class Wire>(Wire) {
          constexpr Index size = sizeof(Wire);
          const auto wide =
              column(reinterpret_cast<Stored*>(data_) + piece.first / size, piece.bytes / size);
          const auto narrow = column(reinterpret_cast<Wire*>(chunk), piece.bytes / size);
          way == Way::to_chunk ? convert(queue_, wide, narrow) : convert(queue_, narrow, wide);
        });
      });
    }
    copied_[slot] = queue_.record();
  });
}

// After a failure too: a copy that was queued before it may still be running.
void* End::wait_for_slot() {
  attempts_.always([&] { std::exchange(copied_[slot_], {}).sync(); });
  return chunks_[slot_].data();
}

const void* End::read(Piece piece, Piece next) {
  if (piece.bytes == 0 || !staged_) {
    return piece.bytes == 0 ? &nothing_ : data_ + piece.first;
  }
  if (!read_ahead_) {
    start_copy(Way::to_chunk, piece, slot_);
  }
  read_ahead_ = next.bytes > 0;
  if (read_ahead_) {
    start_copy(Way::to_chunk, next, 1 - slot_);
  }
  const void* const chunk = wait_for_slot();
  slot_ = 1 - slot_;
  return chunk;
}

void* End::room_for(Piece piece) {
  return piece.bytes == 0 ? &nothing_ : staged_ ? wait_for_slot() : data_ + piece.first;
}

void End::written(Piece piece) {
  if (staged_ && piece.bytes > 0) {
    start_copy(Way::from_chunk, piece, slot_);
    slot_ = 1 - slot_;
  }
}

}  // namespace detail::mpi
}  // namespace shoal
