// Seeded random programs on several queues, call by call against a brute-force model.

#include "runtime/harness.hpp"
#include "sim/model.hpp"

#include <deque>
#include <random>

namespace shoal::test {
namespace {

using Call = Model::Call;
using Sort = Model::Memory::Sort;
using Tally = std::map<std::string, int>;

constexpr Index elements = 48;
constexpr Index size = sizeof(float);

struct Store {
  Model::Memory model;
  float* data = nullptr;
  Buffer<float> buffer;
};

struct Actor {
  Queue queue;
  std::vector<Model::Calls> lanes{Model::Calls{}};  // what comes before the next call on each
  std::size_t lane = 0;
  Model::Calls before_fork;
  bool forked = false;

  [[nodiscard]] Model::Calls all_lanes() const {
    Model::Calls all;
    std::ranges::for_each(lanes, [&](const Model::Calls& calls) { all |= calls; });
    return all;
  }
};

/// A view, and the store that it lies in or starts in.
struct View {
  Store* store;
  Matrix<float> matrix;

  enum class Part { all, lower, upper, below, above };

  void list(std::vector<Model::Byte>& bytes, Part part = Part::all) const {
    for (Index i = 0; i < matrix.rows; ++i) {
      for (Index j = 0; j < matrix.cols; ++j) {
        const std::array taken{true, i >= j, i <= j, i > j, i < j};
        const Index element =
            matrix.data - store->data + i * matrix.row_stride + j * matrix.col_stride;
        for (Index byte = 0; byte < size && taken.at(static_cast<std::size_t>(part)); ++byte) {
          bytes.push_back({&store->model, element * size + byte});
        }
      }
    }
  }
};

class Program {
 public:
  Program(unsigned seed, Tally& tally) : random_(seed), tally_(tally) {
    for (const char* name : {"sim:0", "sim:0", pick({"sim:0", "sim:1", "cpu"})}) {
      actors_.push_back({Queue{Device::open(name)}});
    }
    Store& pageable = stores_.emplace_back();
    pageable.data = pageable_.data() + elements;
    pageable.model.bytes = elements * size;
    pageable.model.sort = Sort::pageable;
    for (int i = 0; i < 3; ++i) {
      if (allocate(); below(4) > 0) {
        fill_bytes(stores_.back(), 0, elements * size, stores_.back().model.queue);
      }
    }
    if (below(4) > 0) {
      std::ranges::for_each(actors_, [&](Actor& actor) { sync(actor); });
    }
  }

  void run() {
    for (int step = 0; step < 24 && !testing::Test::HasFailure(); ++step) {
      const Index move = below(20);
      move < 2        ? fill()
      : move < 5      ? copy()
      : move < 11     ? blas()
      : move < 12     ? custom()
      : move < 19     ? order()
      : below(2) == 0 ? allocate()
                      : release();
    }
    std::ranges::for_each(actors_, [&](Actor& actor) { sync(actor); });
  }

 private:
  Index below(Index bound) { return static_cast<Index>(random_() % bound); }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }
  int any_queue() { return static_cast<int>(below(3)); }
  int sim_queue() {
    return static_cast<int>(below(actors_[2].queue.device() == Device::host() ? 2 : 3));
  }
  Store& any_store() { return stores_[below(16) == 0 ? 0 : 1 + below(std::ssize(stores_) - 1)]; }

  // It never overlaps itself, and seldom runs past its store.
  View any_view(Store& store, Index rows, Index cols) {
    const Index step = pick({1, 1, 1, 2, -1});
    const bool by_rows = below(2) == 0;
    const Index ld = std::abs(step) * ((by_rows ? cols : rows) + below(3)) * pick({1, 1, -1});
    Matrix<float> matrix{store.data, rows, cols, by_rows ? ld : step, by_rows ? step : ld};
    const Index down = (rows - 1) * matrix.row_stride;
    const Index across = (cols - 1) * matrix.col_stride;
    const Index room = elements - std::abs(down) - std::abs(across);
    const bool strays = below(40) == 0 && store.model.sort != Sort::pageable;
    matrix.data +=
        (strays ? room : below(room)) - std::min<Index>(down, 0) - std::min<Index>(across, 0);
    return {&store, matrix};
  }

  void attempt(Call call, const Action& action) {
    Actor& actor = actors_[call.queue];
    call.device = actor.queue.device().id();
    const Model::Mistakes mistakes = model_.mistakes_of(call, actor.lanes[actor.lane]);
    try {
      action();
    } catch (const InvalidArgument& refusal) {  // most overlaps do not get as far as sim
      ASSERT_TRUE(mistakes.contains("overlap")) << "a false refusal: " << refusal.what();
      ++tally_["overlap"];
      return;
    } catch (const Hazard& hazard) {
      const std::string title =
          std::string{hazard.what()}.substr(0, std::string{hazard.what()}.find('\n'));
      const auto mistake = std::ranges::find_if(mistakes, [&](const std::string& words) {
        return title.find(words) != std::string::npos;
      });
      ASSERT_NE(mistake, mistakes.end()) << "a false alarm: " << hazard.what();
      ++tally_[*mistake];
      return;
    }
    ASSERT_TRUE(mistakes.empty()) << "a miss: " << *mistakes.begin();
    ++tally_["legal"];
    actor.lanes[actor.lane].set(model_.enter(call));
  }

  static char* bytes_of(Store& store) { return reinterpret_cast<char*>(store.data); }

  void fill_bytes(Store& store, Index offset, Index count, int queue) {
    const Device device = actors_[queue].queue.device();
    if (store.model.sort == Sort::device && store.model.device != device.id()) {
      return;  // the runtime refuses that on every device
    }
    Call call{Call::Sort::fill, queue};
    for (Index i = 0; i < count; ++i) {
      call.outputs.push_back({&store.model, offset + i});
    }
    attempt(call, [&] { actors_[queue].queue.fill(bytes_of(store) + offset, count, '?'); });
  }

  void fill() {
    Store& store = stores_[1 + below(std::ssize(stores_) - 1)];
    const Index offset = below(elements * size);
    fill_bytes(store, offset, 1 + below(elements * size - offset + 2), any_queue());
  }

  void copy() {
    Store& from = below(4) == 0 ? stores_[0] : any_store();
    Store& to = below(4) == 0 ? stores_[0] : any_store();
    const Index count = 1 + below(80);
    const Index source = below(elements * size - count + 1);
    const Index destination = below(elements * size - count + 1);
    if (&from == &to && (std::abs(source - destination) < count || &from == &stores_.front())) {
      return;
    }
    Call call{Call::Sort::copy, any_queue()};
    for (Index i = 0; i < count; ++i) {
      call.inputs.push_back({&from.model, source + i});
      call.outputs.push_back({&to.model, destination + i});
    }
    attempt(call, [&] {
      actors_[call.queue].queue.copy(bytes_of(from) + source, bytes_of(to) + destination, count);
    });
  }

  void custom() {
    const View input =
        any_view(stores_[1 + below(std::ssize(stores_) - 1)], 1 + below(3), 1 + below(3));
    const View output =
        any_view(stores_[1 + below(std::ssize(stores_) - 1)], 1 + below(3), 1 + below(3));
    Call call{Call::Sort::custom, sim_queue()};
    input.list(call.inputs);
    output.list(call.outputs);
    attempt(call, [&] {
      actors_[call.queue].queue.run("custom", on_host([](HostContext&) {}), reads(input.matrix),
                                    writes(output.matrix));
    });
  }

  void blas() {
    enum class Routine { gemm, symm, syrk, syr2k, trsm };
    using Part = View::Part;
    const Routine routine =
        pick({Routine::gemm, Routine::symm, Routine::syrk, Routine::syr2k, Routine::trsm});
    const bool update = routine == Routine::syrk || routine == Routine::syr2k;
    const bool square = routine == Routine::symm || routine == Routine::trsm;
    const Side side = pick({Side::left, Side::right});
    const Uplo uplo = pick({Uplo::lower, Uplo::upper});
    const Diag diag =
        routine == Routine::trsm ? pick({Diag::unit, Diag::non_unit}) : Diag::non_unit;
    const Part triangle = diag == Diag::unit ? (uplo == Uplo::lower ? Part::below : Part::above)
                                             : (uplo == Uplo::lower ? Part::lower : Part::upper);
    Call call{Call::Sort::blas, sim_queue()};
    std::vector<Matrix<float>> a;
    std::vector<Matrix<float>> b;
    std::vector<Matrix<float>> c;
    std::vector<float> alphas;
    std::vector<float> betas;
    for (Index items = pick({1, 1, 2}); items > 0; --items) {
      const Index m = 1 + below(3);
      const Index n = update ? m : 1 + below(3);
      const Index k = !square ? 1 + below(3) : side == Side::left ? m : n;
      const View first = any_view(any_store(), square ? k : m, k);
      const View second = any_view(any_store(), routine == Routine::gemm ? k : m, update ? k : n);
      const View output = any_view(any_store(), m, n);
      const float alpha = alphas.emplace_back(pick({1.F, 1.F, 1.F, 0.F}));
      const float beta =
          betas.emplace_back(routine == Routine::trsm ? alpha : pick({0.F, 1.F, 2.F}));
      if (alpha != 0) {
        first.list(call.inputs, square ? triangle : Part::all);
      }
      if (alpha != 0 && routine != Routine::syrk && routine != Routine::trsm) {
        second.list(call.inputs);
      }
      if (alpha != 0 || beta != 1) {
        output.list(call.outputs, update ? triangle : Part::all);
      }
      if ((alpha != 0 || beta != 1) && beta != 0) {
        output.list(call.updated, update ? triangle : Part::all);
      }
      a.push_back(first.matrix);
      b.push_back(second.matrix);
      c.push_back(output.matrix);
    }
    Queue& queue = actors_[call.queue].queue;
    attempt(call, [&] {
      switch (routine) {
        case Routine::gemm: return gemm(queue, alphas, a, b, betas, c);
        case Routine::symm: return symm(queue, side, uplo, alphas, a, b, betas, c);
        case Routine::syrk: return syrk(queue, uplo, alphas, a, betas, c);
        case Routine::syr2k: return syr2k(queue, uplo, alphas, a, b, betas, c);
        case Routine::trsm: return trsm(queue, side, uplo, diag, alphas, a, c);
      }
    });
  }

  void sync(Actor& actor) {
    EXPECT_NO_THROW(actor.queue.sync());
    model_.synced |= actor.all_lanes();
  }

  void order() {
    Actor& actor = actors_[any_queue()];
    const Index move = below(12);
    if (move < 3 || events_.empty()) {
      events_.emplace_back(actor.queue.record(), actor.lanes[actor.lane]);
    } else if (const auto& [event, before] = events_[below(std::ssize(events_))]; move < 6) {
      actor.queue.wait(event);
      actor.lanes[actor.lane] |= before;
    } else if (move == 6) {
      event.sync();
      model_.synced |= before;
    } else if (move == 7) {
      sync(actor);
    } else if (!actor.forked) {
      actor.lanes.resize(2 + below(2), Model::Calls{actor.lanes[0]});
      actor.queue.fork(actor.lanes.size());
      actor.before_fork = actor.lanes[0];
      actor.forked = true;
    } else if (move < 11) {
      actor.queue.revolve();
      actor.lane = (actor.lane + 1) % actor.lanes.size();
    } else {
      actor.queue.join();
      actor.lanes = {actor.all_lanes()};
      actor.lane = 0;
      actor.forked = false;
    }
  }

  void allocate() {
    const int queue = sim_queue();
    Actor& actor = actors_[queue];
    const bool pinned = below(4) == 0;
    Store& store = stores_.emplace_back();
    store.buffer = {actor.queue, elements, pinned ? MemoryKind::pinned : MemoryKind::device};
    store.data = store.buffer.data();
    store.model = {elements * size, pinned ? Sort::pinned : Sort::device, actor.queue.device().id(),
                   queue, actor.forked ? actor.before_fork : actor.lanes[0]};
  }

  void release() {
    Store& store = any_store();
    if (store.buffer.empty()) {
      return;
    }
    store.buffer = {};
    store.model.released = true;
    Actor& owner = actors_[store.model.queue];
    if (model_.is_in_use(store.model, owner.all_lanes())) {
      EXPECT_TRUE(throws<Hazard>([&] { owner.queue.sync(); }, {"released while"}));
      model_.synced |= owner.all_lanes();
      ++tally_["released in use"];
    }
  }

  std::mt19937 random_;
  Tally& tally_;
  Model model_;
  std::array<float, 3 * elements> pageable_{};
  std::vector<Actor> actors_;
  std::deque<Store> stores_;
  std::vector<std::pair<Event, Model::Calls>> events_;
};

TEST(RandomPrograms, AgreeWithTheModelOnEveryCall) {
  Tally tally;
  for (unsigned seed = 0; seed < RANDOM_PROGRAMS; ++seed) {
    set_deadline();
    Program{seed, tally}.run();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
  }
  // Legal calls, and each of eight mistakes, were common.
  EXPECT_EQ(tally.size(), 9U);
  for (const auto& [outcome, count] : tally) {
    std::cout << outcome << ": " << count << '\n';
    EXPECT_GT(count, RANDOM_PROGRAMS / 50) << outcome;
  }
}

}  // namespace
}  // namespace shoal::test
