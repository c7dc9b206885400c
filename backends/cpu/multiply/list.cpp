// The job of a list of mixed sizes: it goes through the items in order, and looks up each kernel.

#include "cpu/code/kernel_finder.hpp"
#include "cpu/job.hpp"
#include "cpu/multiply/run.hpp"
#include "cpu/multiply/streams.hpp"
#include "support/format.hpp"

namespace shoal::cpu {
namespace {

using ops::Level3List;

static_assert(offsetof(Level3List::Item, c) == 2 * sizeof(void*),
              "kernels take an item as the three addresses to fetch");

/// In nanoseconds: what machine code saves on an item, much of it by having no tiles to choose.
double saving_on(const ops::CompactSizes& sizes) {
  return 50 + static_cast<double>(sizes.m * sizes.n * sizes.k) / 100;
}

/// Whether a sample suggests many hundreds of shapes. Where the items push their code out of the
/// caches, it takes longer to fetch than the compiled kernels take to run.
bool has_many_shapes(const Level3List& op) {
  std::array<int, 256> sample{};
  for (Index i = 0; i < std::ssize(sample); ++i) {
    const ops::CompactSizes& sizes = op[i * op.items / std::ssize(sample)].sizes;
    sample[i] = (sizes.m * 128 + sizes.n) * 128 + sizes.k;
  }
  std::ranges::sort(sample);
  const Index repeats = std::ssize(std::ranges::unique(sample));
  return repeats < std::ssize(sample) / 4;
}

/// Computes items of a list on one thread.
template <class T>
class ListRunner {
  using Item = Level3List::Item;

 public:
  ListRunner(Driver<T> driver, const Level3List& op, const KernelMode& mode, bool uses_code,
             Index begin, Index end)
      : driver_(driver),
        op_(op),
        begin_(begin),
        end_(end),
        alpha_(math::number_as<T>(op.alpha)),
        beta_(math::number_as<T>(op.beta)),
        finder_(mode, uses_code ? static_cast<double>(end - begin) * saving_on({}) : 0),
        frame_(driver.scratch),
        room_(take_room(frame_, op.style, op.largest, alpha_, beta_)) {}

  /// `known` is null, or has the kernels that a plan found for all items of the list.
  template <bool Fetches>
  void run(const ItemKernel* known) {
    // The jump to a kernel is mostly mispredicted. That costs least if its target is at hand.
    std::array<ItemKernel, max_run> found;  // NOLINT(*-member-init)
    for (Index first = begin_; first < end_; first += max_run) {
      const Index count = std::min(max_run, end_ - first);
      const Item* const items = &op_[first];
      for (Index i = 0; known == nullptr && i < count; ++i) {
        found[i] = finder_.find(items[i].sizes);
      }
      const ItemKernel* const kernels = known != nullptr ? known + first : found.data();
      for (Index i = 0; i < count; ++i) {
        const Item& item = items[i];
        const Item* const next = Fetches && first + i + 1 < op_.items ? &item + 1 : &item;
        if (kernels[i] == nullptr || !kernels[i](item.a, item.b, item.c, room_, next)) {
          run_otherwise(first + i, kernels[i] == nullptr, next);
        }
      }
    }
  }

 private:
  // Whether the next output starts soon after this one. The inputs are then likely to do the same.
  static bool is_followed(const Item& item, const Item& next) {
    const std::uintptr_t gap = address_of(next.c) - address_of(item.c);
    return gap <= 4 * sizeof(T) * item.sizes.m * item.sizes.n + 256;
  }

  [[gnu::noinline]] void run_otherwise(Index number, bool lacks_code, const Item* next) {
    const Item& item = op_[number];
    if (item.sizes.m == 0) {
      return;
    }
    const ops::Shape shape = shape_of(op_.style, item.sizes);
    if (lacks_code) {
      const ItemKernel kernel = finder_.find_or_make(item.sizes, shape, saving_on(item.sizes));
      if (kernel != nullptr && kernel(item.a, item.b, item.c, room_, next)) {
        return;
      }
    }
    const auto only = [](void* address) { return ItemCursor<T>(address, 0); };
    if (goes_by_dots(shape) &&
        multiply_batch<T>(driver_.kernels, shape, {only(item.a), only(item.b), only(item.c)}, 1,
                          alpha_, beta_)) {
      return;
    }
    Run<T> run(driver_, op_.style.action, op_.style.mirrored, shape);
    run.a[0] = static_cast<T*>(item.a);
    run.b[0] = static_cast<T*>(item.b);
    run.c[0] = static_cast<T*>(item.c);
    if (driver_.from_memory && is_followed(item, *next)) {
      streams_.reach(item.a, item.b, item.c);
      run.streams = &streams_;
    }
    run.describe(shape.inputs, products_each<1>.data(), {&alpha_}, {&beta_},
                 [&](const auto& one) { run.compute(one); });
  }

  Driver<T> driver_;
  const Level3List& op_;
  Index begin_;
  Index end_;
  T alpha_;
  T beta_;
  KernelFinder finder_;
  Scratch::Frame frame_;
  KernelScalars* room_;
  Streams streams_;
};

template <class T>
class ListJob final : public Job {
 public:
  ListJob(const Level3List& op, Isa isa, bool repeats)
      : op_(op),
        kernels_(*kernel_set<T>(isa)),
        mode_{op.style, scale_of(math::number_as<T>(op.alpha)),
              scale_of(math::number_as<T>(op.beta)), KernelMode::Extra::nothing, isa} {
    double bytes = 0;
    double time = 0;
    Index begin = 0;
    for (const auto& [end, cost] : op.stretches) {
      // An item of a list takes some 15 ns more than one of a bin.
      const double own = Schedule::time_of(cost, op.style.type, 0.5) + 300 * cost.steps;
      schedule_.add(end - std::exchange(begin, end), own);
      bytes += cost.bytes;
      time += own;
    }
    // Smaller items are read so nearly in order that the processor fetches them ahead itself.
    constexpr double least_fetched = 3000;
    if (Lookahead::pays(bytes) && bytes > least_fetched * static_cast<double>(op.items)) {
      mode_.extra = KernelMode::Extra::ahead;
      uses_code_ = KernelCache::is_eager() || !has_many_shapes(op);
    }
    if (repeats && uses_code_) {
      // A plan is taken to run a thousand times, or for a second if that is less.
      const double runs = std::clamp(2e10 / time, 1.0, 1000.0);
      find_kernels(runs);
      if (cache_ && cache_.get() != KernelCache::current()) {  // it was full, and has made way
        find_kernels(runs);
      }
    }
  }

  void run(backend::Workers& workers) const override {
    const bool fetches = mode_.extra == KernelMode::Extra::ahead;
    schedule_.run(workers, [&](const Schedule::Share& share, Scratch& scratch) {
      const Index first = share.segment == 0 ? 0 : op_.stretches[share.segment - 1].end;
      ListRunner<T> runner({kernels_, scratch, fetches}, op_, mode_, uses_code_,
                           first + share.begin, first + share.end);
      const ItemKernel* const known = cache_ ? known_.data() : nullptr;
      fetches ? runner.template run<true>(known) : runner.template run<false>(known);
    });
  }

  [[nodiscard]] std::string kernel_name() const override {
    return formatted("{} {} tiles, item by item", name_of(kernels_.isa),
                     math::is_triangular(op_.style.a_structure) ? "triangular" : "multiply");
  }

 private:
  void find_kernels(double runs) {
    KernelFinder finder(mode_, runs * static_cast<double>(op_.items) * saving_on({}));
    if (finder.cache() == nullptr) {
      return;
    }
    for (Index i = 0; i < op_.items; ++i) {
      if (const ops::CompactSizes& sizes = op_[i].sizes;
          sizes.m > 0 && finder.find(sizes) == nullptr) {
        finder.charge(sizes, shape_of(op_.style, sizes), runs * saving_on(sizes));
      }
    }
    finder.cache()->generate_due(1, true);
    cache_ = finder.cache()->shared_from_this();
    known_.resize(op_.items);
    for (Index i = 0; i < op_.items; ++i) {
      known_[i] = finder.find(op_[i].sizes);
    }
  }

  const Level3List& op_;
  const KernelSet<T>& kernels_;
  KernelMode mode_;
  bool uses_code_ = true;
  Schedule schedule_;
  // Those of a plan, and what keeps them alive.
  std::vector<ItemKernel> known_;
  std::shared_ptr<const KernelCache> cache_;
};

}  // namespace

void prepare(const Level3List& op, Isa isa, Prepared& prepared) {
  math::visit_element(op.style.type,
                      [&]<class T>(T) { prepared.make<ListJob<T>>(op, isa, prepared.repeats); });
}

}  // namespace shoal::cpu
