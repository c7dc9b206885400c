#pragma once

#include "device/interface.hpp"

#include <shoal/context.hpp>
#include <shoal/index.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

// All that the plugin asks of Metal. apple.cpp implements it, and so does a test double, with which
// the other files run on any system.
namespace shoal::metal {

struct Limits {
  std::string name;
  std::optional<std::string> architecture;
  std::string system;
  int threads_per_group = 0;
  Index group_memory = 0;
  Index longest_buffer = 0;
  Index working_set = 0;  ///< A budget beyond which it slows down, and no hard limit.
  int apple_family = 0;   ///< 7 for the M1; 0 for a GPU of another maker.
};

/// In shared storage.
class Buffer : public backend::Interface {
 public:
  [[nodiscard]] virtual MTL::Buffer* native() const = 0;
  [[nodiscard]] virtual void* contents() const = 0;
};

/// A command buffer. It starts once its queue's event is at `ticket - 1`, and ends by setting it to
/// `ticket`.
class Commands : public backend::Interface {
 public:
  /// One encoder, until `native` or `commit` ends it.
  [[nodiscard]] virtual MTL::ComputeCommandEncoder* encoder() = 0;
  [[nodiscard]] virtual MTL::CommandBuffer* native() = 0;
  /// The offsets and the size are multiples of 4.
  virtual void blit(MetalBinding from, MetalBinding to, Index bytes) = 0;
  /// `done` is called once, on any thread and in any order, with the error if there was one.
  virtual void commit(std::function<void(std::optional<std::string>)> done) = 0;
};

/// A command queue, and a shared event that starts at 0.
class CommandQueue : public backend::Interface {
 public:
  [[nodiscard]] virtual MTL::CommandQueue* native() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Commands> begin(std::uint64_t ticket) = 0;
  /// Raises the event to at least that, from the host.
  virtual void signal(std::uint64_t ticket) = 0;
};

class Gpu : public backend::Interface {
 public:
  [[nodiscard]] virtual MTL::Device* native() const = 0;
  [[nodiscard]] virtual Limits limits() const = 0;
  /// Null if there is not enough memory.
  [[nodiscard]] virtual std::unique_ptr<Buffer> make_buffer(Index bytes) = 0;
  /// Around `adopted`, if that is not null. Throws `InvalidArgument` for one of another GPU.
  [[nodiscard]] virtual std::unique_ptr<CommandQueue> make_queue(MTL::CommandQueue* adopted) = 0;
};

std::vector<std::unique_ptr<Gpu>> find_gpus();

/// Calls the user's code inside an autorelease pool, which Shoal's threads do not otherwise have.
void with_autorelease_pool(detail::FunctionRef<> body);

}  // namespace shoal::metal
