// Mistakes that a CPU forgives and a GPU does not, and what the sim device says about each.

#include <shoal/shoal.hpp>

#include <array>
#include <iostream>
#include <vector>

namespace {

using shoal::Buffer;
using shoal::col_major;
using shoal::Queue;

void missing_event(Queue& producer, Queue& consumer) {
  Buffer<double> a{producer, 64};
  Buffer<double> c{consumer, 64};
  producer.fill(a.data(), 64, 1.0);
  shoal::syrk(consumer, shoal::Uplo::lower, 1.0, col_major(a.data(), 8, 8), 0.0,
              col_major(c.data(), 8, 8));
}

void early_release(Queue& producer, Queue& consumer) {
  Buffer<double> kept{consumer, 64};
  Buffer<double> temporary{producer, 64};
  producer.fill(temporary.data(), 64, 1.0);
  consumer.wait(producer.record());
  consumer.copy(temporary.data(), kept.data(), 64);
}

void one_item_too_many(Queue& queue, Queue& /*unused*/) {
  Buffer<double> a{queue, 16};
  Buffer<double> c{queue, 10 * 16};
  queue.fill(a.data(), 16, 1.0);
  const auto A = col_major(a.data(), 4, 4);
  shoal::gemm(queue, 1.0, A, A, 0.0, shoal::strided(col_major(c.data(), 4, 4), 16, 11));
}

void forgotten_zeroing(Queue& queue, Queue& /*unused*/) {
  Buffer<double> a{queue, 16};
  Buffer<double> c{queue, 16};
  queue.fill(a.data(), 16, 1.0);
  const auto A = col_major(a.data(), 4, 4);
  shoal::gemm(queue, 1.0, A, A, 1.0, col_major(c.data(), 4, 4));
}

void reused_staging_array(Queue& queue, Queue& /*unused*/) {
  Buffer<double> x{queue, 200};
  std::vector<double> staging(100);
  for (shoal::Index part = 0; part < 2; ++part) {
    staging.assign(100, static_cast<double>(part));
    queue.copy(staging.data(), x.data() + 100 * part, 100);
  }
  queue.sync();
}

}  // namespace

int main() try {
  int missed = 0;
  for (const auto bug : std::array{missing_event, early_release, one_item_too_many,
                                   forgotten_zeroing, reused_staging_array}) {
    Queue first{shoal::Device::open("sim")};
    Queue second{first.device()};
    first.set_name("producer");
    second.set_name("consumer");
    try {
      bug(first, second);
      first.sync();
      second.sync();
      ++missed;
    } catch (const shoal::Hazard& hazard) {
      std::cout << hazard.what() << "\n\n";
    }
  }
  return missed;
} catch (const shoal::Error& error) {
  std::cerr << "planted_bugs: " << error.what() << '\n';
  return 1;
}
