// The job of a list of mixed sizes: it goes through the items in order, and looks up each kernel.

#include "cpu/code/kernel_caller.hpp"
#include "cpu/job.hpp"
#include "cpu/multiply/run.hpp"
#include "support/format.hpp"

namespace shoal::cpu {
namespace {

using ops::Level3List;

/// Computes items of a list on one thread.
template <class T>
class ListRunner {
  using Item = Level3List::Item;

 public:
  ListRunner(Driver<T> driver, const Level3List& op, Index count)
      : driver_(driver),
        op_(op),
        alpha_(math::number_as<T>(op.alpha)),
        beta_(math::number_as<T>(op.beta)),
        caller_(driver.scratch, op.style, driver.kernels.isa, alpha_, beta_,
                KernelMode::Extra::nothing, op.largest, static_cast<double>(count) * set_up_time) {}

  void run(Index begin, Index end) {
    std::optional<ListLookahead> ahead;
    if (driver_.from_memory) {
      ahead.emplace(op_, begin, end);
    }
    KernelScalars* const room = caller_.room();
    // The jump to a kernel is mostly mispredicted. That costs least if its target is at hand.
    std::array<ItemKernel, max_run> kernels;  // NOLINT(*-member-init)
    for (Index first = begin; first < end; first += max_run) {
      const Index count = std::min(max_run, end - first);
      const Item* const items = &op_[first];
      for (Index i = 0; i < count; ++i) {
        kernels[i] = caller_.find(items[i].sizes);
      }
      for (Index i = 0; i < count; ++i) {
        const Item& item = items[i];
        if (ahead) {
          ahead->reach(first + i, kernels[i] != nullptr);
        }
        if (kernels[i] == nullptr || !kernels[i](item.a, item.b, item.c, room, nullptr)) {
          run_otherwise(item, kernels[i] == nullptr, ahead ? &*ahead : nullptr);
        }
      }
    }
  }

 private:
  /// In nanoseconds: what it takes to choose compiled kernels for an item.
  static constexpr double set_up_time = 40;

  [[gnu::noinline]] void run_otherwise(const Item& item, bool lacks_code, Lookahead* ahead) {
    if (item.sizes.m == 0) {
      return;
    }
    const ops::Shape shape = shape_of(op_.style, item.sizes);
    const double saving =
        set_up_time + static_cast<double>(shape.m * shape.n * shape.inputs.k) / 128;
    if (const ItemKernel kernel = lacks_code ? caller_.miss(item.sizes, shape, saving) : nullptr;
        kernel != nullptr && kernel(item.a, item.b, item.c, caller_.room(), nullptr)) {
      return;
    }
    if (!detail::is_complex<T> && goes_by_dots(shape)) {
      multiply_batch<T>(
          driver_.kernels, shape,
          {ItemCursor<T>(item.a, 0), ItemCursor<T>(item.b, 0), ItemCursor<T>(item.c, 0)}, 1, alpha_,
          beta_);
      return;
    }
    Run<T> run(driver_, op_.style.action, op_.style.mirrored, shape);
    run.a[0] = static_cast<T*>(item.a);
    run.b[0] = static_cast<T*>(item.b);
    run.c[0] = static_cast<T*>(item.c);
    run.ahead = ahead;
    run.describe(shape.inputs, products_each<1>.data(), {&alpha_}, {&beta_},
                 [&](const auto& one) { run.compute(one); });
  }

  Driver<T> driver_;
  const Level3List& op_;
  T alpha_;
  T beta_;
  KernelCaller<T> caller_;
};

template <class T>
class ListJob final : public Job {
 public:
  ListJob(const Level3List& op, Isa isa) : op_(op), kernels_(*kernel_set<T>(isa)) {
    double bytes = 0;
    Index begin = 0;
    for (const auto& [end, cost] : op.stretches) {
      schedule_.add(end - std::exchange(begin, end), Schedule::time_of(cost, op.style.type, 0.5));
      bytes += cost.bytes;
    }
    from_memory_ = Lookahead::pays(bytes);
  }

  void run(backend::Workers& workers) const override {
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
      const Index first = share.segment == 0 ? 0 : op_.stretches[share.segment - 1].end;
      ListRunner<T>({kernels_, scratch, from_memory_}, op_, share.end - share.begin)
          .run(first + share.begin, first + share.end);
    });
  }

  [[nodiscard]] std::string kernel_name() const override {
    return formatted("{} {} tiles, item by item", name_of(kernels_.isa),
                     math::is_triangular(op_.style.a_structure) ? "triangular" : "multiply");
  }

 private:
  const Level3List& op_;
  const KernelSet<T>& kernels_;
  Schedule schedule_;
  bool from_memory_ = false;
};

}  // namespace

void prepare(const Level3List& op, Isa isa, Prepared& prepared) {
  math::visit_element(op.style.type, [&]<class T>(T) { prepared.make<ListJob<T>>(op, isa); });
}

}  // namespace shoal::cpu
