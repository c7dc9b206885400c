#include "lapack/peers.hpp"

#include <shoal/device.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <numeric>

#include "peers/shared_library.hpp"

namespace shoal::bench {
namespace {

struct Item {
  int n;
  int columns;  ///< Of X.
  double* a;    ///< X again, in a factorisation.
  double* x;
  int* pivots;
};

/// A workload as LAPACK's arguments, with pivots of its own since those count from 1.
struct LapackBatch {
  explicit LapackBatch(const measure::Operands& operands) {
    const testkit::Problem& problem = operands.workload().problem;
    const auto rows = [](Index sum, measure::Extent size) { return sum + size.m; };
    pivots.resize(std::accumulate(problem.sizes.begin(), problem.sizes.end(), Index{0}, rows));
    if (problem.routine().factorisation == "getrf") {
      const auto* from = reinterpret_cast<const std::int32_t*>(operands.address("pivots"));
      std::transform(from, from + pivots.size(), pivots.begin(), [](int row) { return row + 1; });
    }
    int* next = pivots.data();
    for (Index i = 0; i < problem.count; ++i) {
      const testkit::Operand& x = problem.output();
      items.push_back({static_cast<int>(x.items[i].rows), static_cast<int>(x.items[i].cols),
                       reinterpret_cast<double*>(operands.address("A", i)),
                       reinterpret_cast<double*>(operands.address(x.role.name, i)), next});
      next += x.items[i].rows;
    }
    info.resize(items.size());
  }

  std::vector<Item> items;
  std::vector<int> pivots;
  std::vector<int> info;
};

using In = const int*;
using Flag = const char*;
using ItemCall = std::function<void(const Item&, int* info)>;

ItemCall item_call(const SharedLibrary& library, std::string_view routine) {
  if (routine == "potrf") {
    return [f = library.get<void(Flag, In, double*, In, int*, std::size_t)>("dpotrf_")](
               const Item& it, int* info) { f("L", &it.n, it.x, &it.n, info, 1); };
  }
  if (routine == "getrf") {
    return [f = library.get<void(In, In, double*, In, int*, int*)>("dgetrf_")](
               const Item& it, int* info) { f(&it.n, &it.n, it.x, &it.n, it.pivots, info); };
  }
  if (routine == "potrs") {
    return [f = library.get<void(Flag, In, In, double*, In, double*, In, int*, std::size_t)>(
                "dpotrs_")](const Item& it, int* info) {
      f("L", &it.n, &it.columns, it.a, &it.n, it.x, &it.n, info, 1);
    };
  }
  if (routine == "getrs") {
    return [f = library.get<void(Flag, In, In, double*, In, In, double*, In, int*, std::size_t)>(
                "dgetrs_")](const Item& it, int* info) {
      f("N", &it.n, &it.columns, it.a, &it.n, it.pivots, it.x, &it.n, info, 1);
    };
  }
  return [f = library.get<void(In, double*, In, In, double*, In, int*)>("dgetri_")](const Item& it,
                                                                                    int* info) {
    constexpr int room = 64 * 64;
    std::array<double, room> work;  // NOLINT(*-member-init)
    f(&it.n, it.x, &it.n, it.pivots, work.data(), &room, info);
  };
}

class LapackPeers {
 public:
  LapackPeers(const measure::Operands& operands, int threads)
      : batch_(std::make_shared<LapackBatch>(operands)),
        routine_(operands.workload().operation.routine->name),
        mixed_(operands.workload().shape.mixed),
        threads_(threads),
        count_(static_cast<int>(batch_->items.size())) {}

  std::vector<LapackWay> run() && {
    add_loops("OpenBLAS", SharedLibrary{openblas_path});
    add_loops("MKL", mkl_);
    mixed_ ? add_grouped_call() : add_strided_call();
    if (routine_.ends_with("trf") && !mixed_) {
      // The format that it asks for, and the widest, which it does not ask for on AMD.
      add_compact(mkl_.get<int()>("mkl_get_format_compact")());
      if (Device::host().info().kernels == "avx512") {
        add_compact(compact_avx512);
      }
    }
    return std::move(ways_);
  }

 private:
  static constexpr int piece = 16;
  static constexpr int col_major = 102;
  static constexpr int lower = 122;
  static constexpr int compact_avx512 = 183;

  void add(const char* column, int mkl_threads, std::function<void()> call, bool same = true) {
    ways_.push_back({column,
                     [mkl_threads, batch = batch_, call = std::move(call),
                      set_threads = mkl_.get<void(int)>("MKL_Set_Num_Threads")] {
                       set_threads(mkl_threads);
                       call();
                     },
                     same});
  }

  void add_loops(const char* column, const SharedLibrary& library) {
    const ItemCall call = item_call(library, routine_);
    const Item* const items = batch_->items.data();
    int* const info = batch_->info.data();
    add(column, 1, [=, count = count_, threads = threads_] {
#pragma omp parallel for num_threads(threads) schedule(static)
      for (int i = 0; i < count; ++i) {
        call(items[i], info + i);
      }
    });
    if (mixed_) {
      add(column, 1, [=, count = count_, threads = threads_] {
#pragma omp parallel for num_threads(threads) schedule(dynamic, 2)
        for (int i = 0; i < count; ++i) {
          call(items[i], info + i);
        }
      });
    }
  }

  // It has none for potrs.
  void add_strided_call() {
    const Item it = batch_->items.front();
    const int step = it.n * it.n;
    const int x_step = it.n * it.columns;
    const int count = count_;
    int* const info = batch_->info.data();
    const auto offer = [&](std::function<void()> call) {
      add("MKL batch", threads_, std::move(call));
    };
    if (routine_ == "potrf") {
      offer([=, f = mkl_.get<void(Flag, In, double*, In, In, In, int*)>("dpotrf_batch_strided_")] {
        f("L", &it.n, it.x, &it.n, &step, &count, info);
      });
    } else if (routine_ == "getrf") {
      offer([=, f = mkl_.get<void(In, In, double*, In, In, int*, In, In, int*)>(
                    "dgetrf_batch_strided_")] {
        f(&it.n, &it.n, it.x, &it.n, &step, it.pivots, &it.n, &count, info);
      });
    } else if (routine_ == "getrs") {
      offer(
          [=, f = mkl_.get<void(Flag, In, In, double*, In, In, In, In, double*, In, In, In, int*)>(
                  "dgetrs_batch_strided_")] {
            f("N", &it.n, &it.columns, it.a, &it.n, &step, it.pivots, &it.n, it.x, &it.n, &x_step,
              &count, info);
          });
    } else if (routine_ == "getri") {
      offer([=, f = mkl_.get<void(In, double*, In, In, In, In, double*, In, In, In, int*)>(
                    "dgetri_oop_batch_strided_")] {
        f(&it.n, it.a, &it.n, &step, it.pivots, &it.n, it.x, &it.n, &step, &count, info);
      });
    }
  }

  // Its groups are sorted beforehand.
  void add_grouped_call() {
    struct Groups {
      std::vector<int> orders, lengths;
      std::vector<double*> a, x;
      std::vector<int*> pivots;
    };
    std::map<int, std::vector<Item>> by_order;
    for (const Item& item : batch_->items) {
      by_order[item.n].push_back(item);
    }
    const auto g = std::make_shared<Groups>();
    for (const auto& [n, items] : by_order) {
      g->orders.push_back(n);
      g->lengths.push_back(static_cast<int>(items.size()));
      for (const Item& item : items) {
        g->a.push_back(item.a);
        g->x.push_back(item.x);
        g->pivots.push_back(item.pivots);
      }
    }
    const auto groups = static_cast<int>(by_order.size());
    const int* const n = g->orders.data();
    int* const info = batch_->info.data();
    if (routine_ == "getrf") {
      add("MKL batch", threads_,
          [=, f = mkl_.get<void(In, In, double**, In, int**, In, In, int*)>("dgetrf_batch_")] {
            f(n, n, g->x.data(), n, g->pivots.data(), &groups, g->lengths.data(), info);
          });
    } else if (routine_ == "getri") {
      add("MKL batch", threads_,
          [=, f = mkl_.get<void(In, double**, In, int**, double**, In, In, In, int*)>(
                  "dgetri_oop_batch_")] {
            f(n, g->a.data(), n, g->pivots.data(), g->x.data(), n, &groups, g->lengths.data(),
              info);
          });
    }
  }

  // Each thread packs, factors and unpacks a few items at a time, so that they stay in its cache.
  void add_compact(int format) {
    const int n = batch_->items.front().n;
    const bool cholesky = routine_ == "potrf";
    std::vector<double*> pointers(count_);
    std::ranges::transform(batch_->items, pointers.begin(), &Item::x);
    using Pack = void(int, int, int, double* const*, int, double*, int, int, int);
    using Factorise = void(int, int, int, double*, int, int*, int, int);
    add(
        "MKL compact", 1,
        [=, count = count_, threads = threads_, pack = mkl_.get<Pack>("mkl_dgepack_compact"),
         unpack = mkl_.get<Pack>("mkl_dgeunpack_compact"),
         factorise =
             mkl_.get<Factorise>(cholesky ? "mkl_dpotrf_compact" : "mkl_dgetrfnp_compact")] {
#pragma omp parallel for num_threads(threads) schedule(static)
          for (int first = 0; first < count; first += piece) {
            alignas(64) thread_local std::array<double, std::size_t{piece} * 64 * 64> packed;
            const int some = std::min(int{piece}, count - first);
            int info = 0;
            pack(col_major, n, n, &pointers[first], n, packed.data(), n, format, some);
            factorise(col_major, cholesky ? lower : n, n, packed.data(), n, &info, format, some);
            unpack(col_major, n, n, &pointers[first], n, packed.data(), n, format, some);
          }
        },
        cholesky);
  }

  std::shared_ptr<LapackBatch> batch_;  // which every way keeps alive
  std::string_view routine_;
  bool mixed_;
  int threads_;
  int count_;
  SharedLibrary mkl_{mkl_path, SharedLibrary::Binding::own_first};
  std::vector<LapackWay> ways_;
};

}  // namespace

std::vector<LapackWay> lapack_peers(const measure::Operands& operands, int threads) {
  return LapackPeers(operands, threads).run();
}

}  // namespace shoal::bench
