#include "gpu/planner/device.hpp"
#include "support/fork.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>
#include <utility>

namespace shoal::gpu {
namespace {

constexpr Index ring_chunk_bytes = Index{512} << 10;
// A marker follows each batch of launches, and says when their resources are free.
constexpr int batch_launches = 64;
// A stream that is this far ahead of its device is held back, so that memory stays bounded.
constexpr std::size_t most_batches = 512;

}  // namespace

void KernelStream::launch(std::shared_ptr<const backend::Work> work,
                          std::shared_ptr<backend::Permit> permit) {
  const backend::Current current(device_);
  const bool is_a_plans = work->repeats;
  if (is_a_plans) {  // the plan may be destroyed while it runs
    open_.resources.push_back(work);
  }
  backend::perform(permit.get(), [&] { issue(*work); });
  if (++open_launches_ >= batch_launches) {
    close_batch();
  }
}

void Sink::put(const backend::Work& work, char* tables) {
  const auto* prepared = static_cast<const Prepared*>(work.prepared.get());
  if (prepared == nullptr) {
    copy(std::get<ops::Copy>(work.operation.what));
    return;
  }
  put(prepared->program, tables);
}

void Sink::put(const Program& program, char* tables) {
  for (Launch launch : program.launches) {
    launch.arguments.tables = static_cast<char*>(displaced(tables, launch.tables_offset));
    start(launch);
  }
}

void KernelStream::issue(const backend::Work& work) {
  const auto* prepared = static_cast<const Prepared*>(work.prepared.get());
  char* const tables = prepared == nullptr  ? nullptr
                       : prepared->resident ? prepared->resident->device
                                            : upload(prepared->program);
  prepared != nullptr && prepared->instead ? prepared->instead(*this, work.operation, tables)
                                           : put(work, tables);
}

char* KernelStream::upload(const Program& program) {
  const Index bytes = round_up(program.bytes(), 256);
  if (bytes == 0) {
    return nullptr;
  }
  if (!ring_ || ring_used_ + bytes > ring_->bytes) {
    if (ring_) {
      open_.resources.push_back(std::exchange(ring_, nullptr));
      close_batch();
    }
    ring_ = device_.chunks().take(std::max(bytes, ring_chunk_bytes));
    ring_used_ = 0;
  }
  const Index offset = std::exchange(ring_used_, ring_used_ + bytes);
  if (!program.tables.empty()) {
    std::memcpy(ring_->host + offset, program.tables.data(), program.tables.size());
    copy({ring_->host + offset,
          ring_->device + offset,
          std::ssize(program.tables),
          {nullptr, &device_}});
  }
  return ring_->device + offset;
}

void KernelStream::close_batch() {
  open_.until = mark(backend::Timing::off);
  in_flight_.push_back(std::exchange(open_, {}));
  open_launches_ = 0;
  if (in_flight_.size() > most_batches) {
    in_flight_.front().until->sync();
  }
  while (!in_flight_.empty() && in_flight_.front().until->ready()) {
    in_flight_.pop_front();
  }
}

void KernelStream::sync() {
  const backend::Current current(device_);
  // If it throws, the work may still be running, so what that needs stays until the next time.
  wait_until_empty();
  in_flight_.clear();
  open_ = {};
  open_launches_ = 0;
  ring_.reset();
}

void KernelStream::abandon_resources() noexcept {
  try {
    abandon(std::tuple(std::move(ring_), std::move(open_), std::move(in_flight_)));
  } catch (const std::bad_alloc&) {
    // They are released, as they would be after a wait.
  }
}

}  // namespace shoal::gpu
