#include "jobs/jobs.hpp"

#include <shoal/shoal.hpp>

#include "testkit/random.hpp"

#include <fmt/core.h>

#include <cmath>
#include <memory>
#include <numbers>

namespace shoal::bench {
namespace {

/// The arrays of one job, which its closures share.
template <class T>
class Arrays {
 public:
  Arrays(Index bytes, Index items, Index numbers_per_item)
      : count(items > 0 ? items : std::max<Index>(bytes / (numbers_per_item * sizeof(T)), 1)) {}

  const Index count;

  /// Random numbers of about the size `scale`.
  T* add(Index size, double scale = 1) {
    std::vector<T>& array = state_->arrays.emplace_back(size);
    std::ranges::generate(array, [&] { return static_cast<T>(scale * random_.number()); });
    return array.data();
  }

  /// Turns random numbers into a symmetric matrix whose diagonal is near `diagonal`.
  static void make_definite(T* a, Index n, double diagonal = 2) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) {
        a[i + j * n] = a[j + i * n] =
            a[i + j * n] / static_cast<T>(n) + static_cast<T>(i == j ? diagonal : 0);
      }
    }
  }
  T* add_definite(Index n, Index items = 1) {
    T* const all = add(items * n * n);
    for (Index i = 0; i < items; ++i) {
      make_definite(all + i * n * n, n);
    }
    return all;
  }

  template <class U>
  [[nodiscard]] auto batch(U* data, Index rows, Index cols) const {
    return strided(col_major(data, rows, cols), rows * cols, count);
  }

  /// `outputs` are those arrays that a run writes.
  Job finish(std::vector<T*> outputs, Variants peers, std::function<Plan(Queue&)> plan) const {
    std::vector<std::pair<T*, std::vector<T>>> saved;
    for (const std::vector<T>& array : state_->arrays) {
      if (const auto found = std::ranges::find(outputs, array.data()); found != outputs.end()) {
        saved.emplace_back(*found, array);
      }
    }
    state_->saved = std::move(saved);
    const auto reset = [state = state_] {
      for (const auto& [data, first_values] : state->saved) {
        std::ranges::copy(first_values, data);
      }
    };
    const auto results = [state = state_] {
      std::vector<double> some;
      for (const auto& [data, first_values] : state->saved) {
        for (std::size_t i = 0; i < first_values.size(); i += 101) {
          some.push_back(data[i]);
        }
      }
      return some;
    };
    return {count, std::move(plan), std::move(peers), reset, results};
  }

 private:
  struct State {
    std::vector<std::vector<T>> arrays;
    std::vector<std::pair<T*, std::vector<T>>> saved;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  testkit::Random random_{1};
};

template <class T>
Job kalman(Index bytes, Index items, int n, int m, bool mirrors) {
  Arrays<T> arrays(bytes, items, n * n + n + m);
  T* const transition = arrays.add(n * n, 0.2 / n);
  for (int i = 0; i < n; ++i) {
    transition[i + i * n] += static_cast<T>(0.7);
  }
  const Filters<T> job{n,
                       m,
                       arrays.count,
                       arrays.add(arrays.count * n),
                       arrays.add_definite(n, arrays.count),
                       arrays.add(arrays.count * m),
                       transition,
                       arrays.add_definite(n),
                       arrays.add(m * n),
                       arrays.add_definite(m)};
  const auto step = [mirrors](auto& x, auto& p, auto z, auto f, auto q, auto h, auto r) {
    const auto covariance = [&](const auto& a) { return mirrors ? symmetric(Uplo::lower, a) : a; };
    x = f * x;
    p = covariance(f * p * transposed(f) + q);
    auto w = h * p;
    auto gain = transposed(solve_positive(w * transposed(h) + r, w));
    x += gain * (z - h * x);
    p = covariance(p - gain * w);
  };
  return arrays.finish({job.x, job.p}, in_eigen(job), [=](Queue& queue) {
    return fuse(queue, step, arrays.batch(job.x, n, 1), arrays.batch(job.p, n, n),
                arrays.batch(job.z, m, 1), col_major(job.f, n, n), col_major(job.q, n, n),
                col_major(job.h, m, n), col_major(job.r, m, m));
  });
}

// Of corner `node` of the cube from -1 to 1.
double corner(Index node, Index axis) { return (node >> axis) % 2 == 0 ? -1 : 1; }

template <class T>
void add_stiffness(Value<T>& k, const Value<T>& nodes, const Value<T>& local, const Value<T>& d) {
  const auto jacobian = nodes * local;
  const auto g = local * inverse(jacobian);
  auto b = Value<T>::zeros(6, 24);
  for (int node = 0; node < 8; ++node) {
    for (int axis = 0; axis < 3; ++axis) {
      b.set(axis, 3 * node + axis, g(node, axis));
      b.set(3 + axis, 3 * node + axis, g(node, (axis + 1) % 3));
      b.set(3 + axis, 3 * node + (axis + 1) % 3, g(node, axis));
    }
  }
  k += transposed(b) * (d * determinant(jacobian) * b);
}

template <class T>
Job hexahedra(Index bytes, Index items) {
  Arrays<T> arrays(bytes, items, 24 * 25);
  T* const nodes = arrays.add(arrays.count * 24, 0.2);
  for (Index i = 0; i < arrays.count * 24; ++i) {
    nodes[i] += static_cast<T>(corner(i / 3, i % 3));
  }
  T* const slopes = arrays.add(8 * 24);
  for (Index i = 0; i < Index{8} * 24; ++i) {
    double slope = 0.125;
    for (Index axis = 0; axis < 3; ++axis) {
      slope *= axis == i / 8 % 3
                   ? corner(i % 8, axis)
                   : 1 + corner(i % 8, axis) * corner(i / 24, axis) / std::numbers::sqrt3;
    }
    slopes[i] = static_cast<T>(slope);
  }
  const Hexahedra<T> job{arrays.count, nodes, slopes, arrays.add_definite(6),
                         arrays.add(arrays.count * 24 * 24)};
  const auto body = [](auto& k, auto x, auto local, auto d) {
    k = Value<T>::zeros(24, 24);
    for (int point = 0; point < 8; ++point) {
      add_stiffness(k, x, local.block(0, 3 * point, 8, 3), d);
    }
    k = symmetric(Uplo::lower, k);
  };
  return arrays.finish({job.stiffness}, in_eigen(job), [=](Queue& queue) {
    return fuse(queue, body, arrays.batch(job.stiffness, 24, 24), arrays.batch(job.nodes, 3, 8),
                col_major(job.slopes, 8, 24), col_major(job.elasticity, 6, 6));
  });
}

template <class T>
Job gaussians(Index bytes, Index items, int n) {
  Arrays<T> arrays(bytes, items, n * n + n + 1);
  const Gaussians<T> job{n, arrays.count, arrays.add_definite(n, arrays.count),
                         arrays.add(arrays.count * n), arrays.add(arrays.count)};
  const auto body = [n](auto& likelihood, auto covariance, auto x) {
    const auto l = cholesky(covariance);
    const auto y = solve_triangular(Uplo::lower, l, x);
    likelihood = -0.5 * (dot(y, y) + n * std::log(2 * std::numbers::pi)) - sum(log(diagonal(l)));
  };
  return arrays.finish({job.likelihood}, in_eigen(job), [=](Queue& queue) {
    return fuse(queue, body, arrays.batch(job.likelihood, 1, 1), arrays.batch(job.covariance, n, n),
                arrays.batch(job.x, n, 1));
  });
}

template <class T>
Job inversions(Index bytes, Index items) {
  Arrays<T> arrays(bytes, items, 19);
  T* const a = arrays.add(arrays.count * 9);
  for (Index i = 0; i < arrays.count * 3; ++i) {  // its large elements lie in changing rows
    a[3 * i + (i + i / 3) % 3] *= 8;
  }
  const Inversions<T> job{arrays.count, a, arrays.add(arrays.count * 9), arrays.add(arrays.count)};
  const auto body = [](auto& x, auto& d, auto given) {
    x = inverse(given);
    d = determinant(given);
  };
  return arrays.finish({job.inverse, job.determinant}, in_eigen(job), [=](Queue& queue) {
    return fuse(queue, body, arrays.batch(job.inverse, 3, 3), arrays.batch(job.determinant, 1, 1),
                arrays.batch(job.a, 3, 3));
  });
}

template <class T>
Job systems(Index bytes, int n, int columns) {
  Arrays<T> arrays(bytes, 0, n * (n + 2 * columns));
  T* const a = arrays.add_definite(n, arrays.count);
  T* const b = arrays.add(arrays.count * n * columns);
  T* const x = arrays.add(arrays.count * n * columns);
  return arrays.finish({x}, {}, [=](Queue& queue) {
    return fuse(
        queue, [](auto& result, auto left, auto right) { result = solve(left, right); },
        arrays.batch(x, n, columns), arrays.batch(a, n, n), arrays.batch(b, n, columns));
  });
}

// From 1 to 16 inner unknowns, and from 4 to 24 outer ones, in no order.
template <class T>
Job condensation(Index bytes, Index items) {
  Arrays<T> arrays(bytes, items, 800);
  const auto all = std::make_shared<std::vector<Condensation<T>>>(arrays.count);
  testkit::Random random(2);
  Index k_size = 0;
  Index s_size = 0;
  for (auto& [inner, outer, k, s] : *all) {
    inner = static_cast<int>(random.between(1, 16));
    outer = static_cast<int>(random.between(4, 24));
    k_size += Index{inner + outer} * (inner + outer);
    s_size += Index{outer} * outer;
  }
  T* next_k = arrays.add(k_size);
  T* const first_s = arrays.add(s_size);
  std::vector<Matrix<T>> ks;
  std::vector<Matrix<T>> ss;
  for (T* next_s = first_s; auto& [inner, outer, k, s] : *all) {
    const Index n = inner + outer;
    Arrays<T>::make_definite(next_k, n);
    k = ks.emplace_back(col_major(std::exchange(next_k, next_k + n * n), n, n)).data;
    s = ss.emplace_back(col_major(std::exchange(next_s, next_s + outer * outer), outer, outer))
            .data;
  }
  const auto body = [](auto& s, auto k) {
    const Index outer = s.rows();
    const Index inner = k.rows() - outer;
    const auto w = solve_triangular(Uplo::lower, cholesky(k.block(0, 0, inner, inner)),
                                    transposed(k.block(inner, 0, outer, inner)));
    s = symmetric(Uplo::lower, k.block(inner, inner, outer, outer) - transposed(w) * w);
  };
  return arrays.finish({first_s}, in_eigen(std::span<const Condensation<T>>(*all)),
                       [all, body, ks, ss](Queue& queue) { return fuse(queue, body, ss, ks); });
}

// On a cube of hexahedra: a 3-vector for each node of an element, or a 3x3 block for each pair.
template <class T>
Job assembly(Index bytes, Index items, int cols) {
  const Index pairs = cols == 1 ? 1 : 8;
  const Index terms = Arrays<T>(bytes, items, 3 * cols).count;
  const auto side = std::max<Index>(std::lround(std::cbrt(terms / (8 * pairs))), 1);
  const auto targets = std::make_shared<std::vector<std::int32_t>>();
  for (Index element = 0; element < side * side * side; ++element) {
    for (Index term = 0; term < 8 * pairs; ++term) {
      Index node = 0;
      Index neighbour = 0;
      for (Index axis = 0, rest = element; axis < 3; ++axis, rest /= side) {
        const Index own = (term >> axis) % 2;
        node += (rest % side + own) * std::lround(std::pow(side + 1, axis));
        neighbour = 3 * neighbour + 1 + (term / 8 >> axis) % 2 - own;
      }
      targets->push_back(static_cast<std::int32_t>(cols == 1 ? node : 27 * node + neighbour));
    }
  }
  Arrays<T> arrays(0, std::ssize(*targets), 1);
  const Index outputs = (side + 1) * (side + 1) * (side + 1) * (cols == 1 ? 1 : 27);
  const Assembly<T> job{3 * cols, *targets, arrays.add(arrays.count * 3 * cols),
                        arrays.add(outputs * 3 * cols)};
  return arrays.finish({job.outputs}, in_eigen(job), [=](Queue& queue) {
    return queue.plan([&] {
      axpy(queue, 1, arrays.batch(job.terms, 3, cols),
           summed(strided(col_major(job.outputs, 3, cols), job.size, outputs), *targets));
    });
  });
}

template <class T>
void add_jobs(std::vector<JobMaker>& jobs) {
  const auto add = [&](const std::string& name, const char* group, auto make, auto... sizes) {
    jobs.push_back({name, group, sizeof(T) == 8,
                    [=](Index bytes, Index items) { return make(bytes, items, sizes...); }});
  };
  for (const bool mirrors : {true, false}) {
    for (const auto& [n, m] : {std::pair{4, 2}, {6, 3}, {9, 4}, {12, 6}, {18, 9}}) {
      add(fmt::format("Kalman {}/{}{}", n, m, mirrors ? "" : ", both triangles"), "", kalman<T>, n,
          m, mirrors);
    }
  }
  add("hexahedra", "", hexahedra<T>);
  for (const int n : {3, 4, 6, 8, 12, 16, 24, 32}) {
    add(fmt::format("log-likelihood {}", n), "log-likelihood, orders 3 to 32", gaussians<T>, n);
  }
  add("3x3 inverse", "", inversions<T>);
  add("condensation", "", condensation<T>);
  add("assembly of vectors", "", assembly<T>, 1);
  add("assembly of blocks", "", assembly<T>, 3);
}

template <class T>
void add_sweeps(std::vector<Sweep>& sweeps) {
  const std::string type = sizeof(T) == 8 ? " double" : " float";
  sweeps.insert(
      sweeps.end(),
      {{"Kalman" + type,
        [](Index bytes, int n) { return kalman<T>(bytes, 0, n, (n + 1) / 2, true); }},
       {"log-likelihood" + type, [](Index bytes, int n) { return gaussians<T>(bytes, 0, n); }},
       {"solve for 1" + type, [](Index bytes, int n) { return systems<T>(bytes, n, 1); }},
       {"solve for n" + type, [](Index bytes, int n) { return systems<T>(bytes, n, n); }}});
}

}  // namespace

std::vector<Sweep> all_sweeps() {
  std::vector<Sweep> sweeps;
  add_sweeps<double>(sweeps);
  add_sweeps<float>(sweeps);
  return sweeps;
}

std::vector<JobMaker> all_jobs() {
  std::vector<JobMaker> jobs;
  add_jobs<double>(jobs);
  add_jobs<float>(jobs);
  return jobs;
}

}  // namespace shoal::bench
