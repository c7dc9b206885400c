// Tracks many aircraft at once, each with a Kalman filter, and checks that the filters' errors are
// as large as they believe them to be.

#include <shoal/shoal.hpp>

#include <cmath>
#include <exception>
#include <iostream>
#include <random>
#include <vector>

namespace {

using Value = shoal::Value<double>;

constexpr int count = 5000;
constexpr int seconds = 30;
constexpr double gust = 0.5;  // the deviation of a change of speed in one second, in m/s
constexpr double noise = 20;  // that of the radar, in m
constexpr double unknown = 100;

// A state is a position and a velocity. Z is a measured position.
void step(Value& x, Value& p, const Value& z) {
  Value f = Value::identity(6);  // its zeros cost nothing
  f.set(0, 3, Value::identity(3));
  Value q = Value::zeros(6, 6);
  q.set(3, 3, gust * gust * Value::identity(3));
  const Value h = Value::identity(6).block(0, 0, 3, 6);
  const Value r = noise * noise * Value::identity(3);

  x = f * x;
  p = symmetric(shoal::Uplo::lower, f * p * transposed(f) + q);
  const Value w = h * p;
  const Value gain = transposed(solve_positive(w * transposed(h) + r, w));
  x += gain * (z - h * x);
  p = symmetric(shoal::Uplo::lower, p - gain * w);
}

// The means of the squared error of a position, and of the error as its filter would weigh it.
void score(Value& means, const Value& x, const Value& p, const Value& truth) {
  const Value error = x - truth;
  const Value position = error.block(0, 0, 3, 1);
  means.set(0, 0, dot(position, position) / (3 * count));
  means.set(1, 0, dot(error, solve_positive(p, error)) / count);
}

/// Where the aircraft really are.
class Sky {
 public:
  Sky() : states_(6 * count) {
    for (double& number : states_) {
      number = unknown * normal_(random_);
    }
  }

  [[nodiscard]] const std::vector<double>& states() const { return states_; }

  /// A second passes. Returns what the radar then sees.
  std::vector<double> fly() {
    std::vector<double> seen;
    for (int i = 0; i < 3 * count; ++i) {
      double* const position = &states_[i / 3 * 6 + i % 3];
      position[0] += position[3];
      position[3] += gust * normal_(random_);
      seen.push_back(position[0] + noise * normal_(random_));
    }
    return seen;
  }

 private:
  std::mt19937 random_{1};  // NOLINT(*-random-generator-seed): each run is the same
  std::normal_distribution<double> normal_;
  std::vector<double> states_;
};

auto batch(shoal::Buffer<double>& buffer, int rows, int cols) {
  return shoal::strided(shoal::col_major(buffer.data(), rows, cols), rows * cols, count);
}

}  // namespace

int main() try {
  shoal::Queue queue{shoal::Device::best()};
  shoal::Buffer<double> x{queue, 6 * count}, p{queue, 36 * count}, z{queue, 3 * count};
  const auto X = batch(x, 6, 1), P = batch(p, 6, 6), Z = batch(z, 3, 1);

  const auto start = [](Value& state, Value& covariance) {
    state = Value::zeros(6, 1);
    covariance = unknown * unknown * Value::identity(6);
  };
  queue.run(shoal::fuse(queue, start, X, P));

  Sky sky;
  const shoal::Plan filter = shoal::fuse(queue, step, X, P, Z);
  for (int second = 0; second < seconds; ++second) {
    const std::vector<double> seen = sky.fly();
    queue.copy(seen.data(), z.data(), z.size());
    queue.run(filter);
    queue.sync();
  }

  shoal::Buffer<double> truth{queue, 6 * count}, means{queue, 2, shoal::MemoryKind::pinned};
  queue.copy(sky.states().data(), truth.data(), truth.size());
  queue.fill(means.data(), 2, 0.0);
  const auto all_into_one =
      shoal::summed(shoal::column(means.data(), 2), std::vector<int>(count, 0));
  queue.run(shoal::fuse(queue, score, all_into_one, X, P, batch(truth, 6, 1)));
  queue.sync();

  // If the filters are right, each weighted error follows chi-squared with 6 degrees of freedom.
  const double error = std::sqrt(means.data()[0]);
  const double weighted = means.data()[1];
  const bool right = error < noise / 2 && std::abs(weighted - 6) < 5 * std::sqrt(12.0 / count);
  std::cout << count << " tracks on " << queue.device().id() << ", after " << seconds << " s\n"
            << "error of a position: " << error << " m, where the radar's is " << noise << " m\n"
            << "weighted squared error: " << weighted << ", where 6 is expected\n"
            << (right ? "tracked" : "WRONG") << '\n';
  return right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "kalman: " << error.what() << '\n';
  return 1;
}
