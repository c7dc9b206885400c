#pragma once

#include <shoal/buffer.hpp>
#include <shoal/queue.hpp>

#include <algorithm>
#include <vector>

namespace shoal::bench {

/// Device memory that holds one tile over and over. The device repeats it, which is far quicker
/// than making the whole on the host.
template <class T>
class Tiled {
 public:
  /// Blocks.
  Tiled(Queue& queue, const std::vector<T>& tile, Index tiles)
      : queue_(queue), tile_{queue, tile.size()}, all_{queue, std::ssize(tile) * tiles} {
    queue.copy(tile.data(), tile_.data(), tile_.size());
    reset();
    queue.sync();
  }

  [[nodiscard]] T* data() { return all_.data(); }
  [[nodiscard]] auto span() { return all_.span(); }

  /// Gives it its first values again, in queue order.
  void reset() {
    queue_.copy(tile_.data(), all_.data(), tile_.size());
    for (Index done = tile_.size(); done < all_.size(); done *= 2) {
      queue_.copy(all_.data(), all_.data() + done, std::min(done, all_.size() - done));
    }
  }

  /// The first tile and then the last, as they are now. Blocks.
  std::vector<T> ends() {
    const Index size = tile_.size();
    std::vector<T> found(2 * size);
    queue_.copy(all_.data(), found.data(), size);
    queue_.copy(all_.data() + all_.size() - size, found.data() + size, size);
    queue_.sync();
    return found;
  }

 private:
  Queue& queue_;
  Buffer<T> tile_;
  Buffer<T> all_;
};

}  // namespace shoal::bench
