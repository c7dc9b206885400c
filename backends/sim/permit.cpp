#include "sim/permit.hpp"

#include "sim/report.hpp"
#include "support/format.hpp"
#include "support/scope_exit.hpp"
#include "support/text.hpp"

#include <shoal/error.hpp>

#include <mutex>
#include <string_view>
#include <utility>

namespace shoal::sim {
namespace {

// Hashes of host memory, piece by piece, so that a change can be placed.
class Digest {
 public:
  explicit Digest(Range range)
      : range_(range), piece_(round_up(ceil_div(range.size(), most_pieces), 8)) {
    for (Index offset = 0; offset < range.size(); offset += piece_) {
      hashes_.push_back(hash_of(piece_at(offset)));
    }
  }

  [[nodiscard]] Index size() const { return range_.size(); }

  /// The offsets between which it has changed; empty if it has not.
  [[nodiscard]] Range changed() const {
    Range offsets;
    for (Index i = 0; i < std::ssize(hashes_); ++i) {
      if (const Range piece = piece_at(i * piece_); hash_of(piece) != hashes_[i]) {
        offsets = hull(offsets, piece);
      }
    }
    return offsets;
  }

 private:
  static constexpr Index most_pieces = 256;

  [[nodiscard]] Range piece_at(Index offset) const {
    return {offset, std::min(offset + piece_, range_.size())};
  }

  [[nodiscard]] std::size_t hash_of(Range piece) const {
    return std::hash<std::string_view>{}(
        {static_cast<const char*>(to_pointer(range_.begin + piece.begin)),
         static_cast<std::size_t>(piece.size())});
  }

  Range range_;
  Index piece_;
  std::vector<std::size_t> hashes_;
};

class Permit final : public backend::Permit {
 public:
  Permit(Machine& machine, Admitted admitted)
      : machine_(machine),
        admitted_(std::move(admitted)),
        source_(admitted_.verdict.steady_source) {
    holds_.reserve(admitted_.verdict.uses.size());
    for (const Use& use : admitted_.verdict.uses) {
      const Address address = use.ranges->front().begin;
      Arena* arena = machine.arena_of(address);
      if (Arena::Region* region = arena != nullptr ? arena->pin(address) : nullptr) {
        holds_.push_back({&use, arena, region, std::nullopt});
      }
    }
    if (admitted_.kernel) {  // it may touch more than it declares
      machine.for_each_board([&](Board& other) {
        tickets_.emplace_back(&other.host, other.host.pin_all());
        if (&other == &board()) {
          tickets_.emplace_back(&other.own, other.own.pin_all());
        }
      });
    }
  }

  ~Permit() override {
    drop_claims();
    for (const Hold& hold : holds_) {
      hold.arena->unpin(hold.region);
    }
    for (const auto& [arena, ticket] : tickets_) {
      arena->unpin_all(ticket);
    }
  }

  void queued() override {
    for (Hold& hold : holds_) {
      if (admitted_.streamed && hold.arena->side() == Arena::Side::host) {
        hold.claim = hold.arena->claim(*hold.region, *hold.use->ranges, hold.use->access);
      }
    }
  }

  void perform(detail::FunctionRef<> run) override {
    std::size_t regions = 0;
    std::size_t arenas = 0;
    const ScopeExit close([&] {
      drop_claims();
      while (regions-- > 0) {
        holds_[regions].arena->done(*holds_[regions].region);
      }
      while (arenas-- > 0) {
        tickets_[arenas].first->all_done();
      }
      if (!admitted_.streamed) {  // a stream does it once for all that it runs
        machine_.close_done();
      }
    });
    fail_as_planned();
    for (; arenas < tickets_.size(); ++arenas) {
      tickets_[arenas].first->open_all();
    }
    for (; regions < holds_.size(); ++regions) {
      holds_[regions].arena->open(*holds_[regions].region, *holds_[regions].use->ranges);
    }
    settle_doubts();
    admitted_.code_after ? run_users_code(run) : run();
  }

 private:
  struct Hold {
    const Use* use;
    Arena* arena;
    Arena::Region* region;
    std::optional<Arena::ClaimHandle> claim;
  };

  [[nodiscard]] DeviceId device() const { return admitted_.call->track->queue->device; }
  [[nodiscard]] Board& board() const { return *machine_.boards.at(device().index).load(); }

  void drop_claims() noexcept {
    for (Hold& hold : holds_) {
      if (const auto claim = std::exchange(hold.claim, std::nullopt)) {
        hold.arena->unclaim(*claim);
      }
    }
  }

  void fail_as_planned() const {
    const Index number = admitted_.number;
    if (number == 0) {
      return;
    }
    const Call& call = *admitted_.call;
    const auto planned = [&](const char* key) {
      return formatted("{} at {} failed, as SHOAL_SIM asks with {}={}", call.name,
                       place(call.where), key, number);
    };
    if (number == machine_.settings.lose_device) {
      board().device.lose(planned("lose_device"));
    }
    if (const std::string* fault = board().device.fault()) {
      throw DeviceError(formatted("{} is lost: {}", to_string(device()), *fault));
    }
    if (number == machine_.settings.fail_operation) {
      throw DeviceError(planned("fail_operation"));
    }
  }

  void settle_doubts() const {
    const Range changed = source_.changed();
    if (changed.empty() && admitted_.verdict.doubts.empty()) {
      return;
    }
    const std::lock_guard lock(machine_.ledger.mutex);
    for (const Finding& doubt : admitted_.verdict.doubts) {
      if (doubt.stands()) {
        throw Hazard(doubt.report());
      }
    }
    if (!changed.empty()) {
      throw Hazard(report::source_changed(*admitted_.call, changed, source_.size()));
    }
  }

  // The thread goes on knowing what came before: it is about to destroy the closure's captures.
  void run_users_code(detail::FunctionRef<> run) const {
    ThreadOrder* thread = ThreadOrder::find_or_make();
    if (thread == nullptr) {
      run();
      return;
    }
    {
      const std::lock_guard lock(machine_.ledger.mutex);
      admitted_.code_after->publish(&Track::reached);
      thread->clock.merge(*admitted_.code_after);
    }
    const Call* outer = std::exchange(thread->function, admitted_.call.get());
    const ScopeExit leave([&] { thread->function = outer; });
    run();
  }

  Machine& machine_;
  const Admitted admitted_;
  const Digest source_;
  std::vector<Hold> holds_;
  std::vector<std::pair<Arena*, std::uint64_t>> tickets_;
};

}  // namespace

std::shared_ptr<backend::Permit> make_permit(Machine& machine, Admitted admitted) {
  return std::make_shared<Permit>(machine, std::move(admitted));
}

}  // namespace shoal::sim
