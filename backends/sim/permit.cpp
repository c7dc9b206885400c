#include "sim/permit.hpp"

#include "sim/report.hpp"
#include "support/format.hpp"
#include "support/platform.hpp"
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
  explicit Digest(std::shared_ptr<const Ranges> ranges) : ranges_(std::move(ranges)) {
    if (ranges_) {
      span_ = hull(ranges_->front(), ranges_->back());
      piece_ = round_up(ceil_div(span_.size(), most_pieces), 8);
      hashes_ = hash_pieces();
    }
  }

  [[nodiscard]] Index size() const { return span_.size(); }

  /// The offsets between which it has changed; empty if it has not.
  [[nodiscard]] Range changed() const {
    if (!ranges_) {
      return {};
    }
    const auto mapped = [](Range range) {
      return platform::is_mapped(to_pointer(range.begin), range.size());
    };
    if (!mapped(span_) && !std::ranges::all_of(*ranges_, mapped)) {
      return {0, size()};
    }
    const std::vector<std::size_t> now = hash_pieces();
    Range offsets;
    for (Index i = 0; i < std::ssize(now); ++i) {
      if (now[i] != hashes_[i]) {
        offsets = hull(offsets, {i * piece_, std::min((i + 1) * piece_, size())});
      }
    }
    return offsets;
  }

 private:
  static constexpr Index most_pieces = 256;

  [[nodiscard]] std::vector<std::size_t> hash_pieces() const {
    std::vector<std::size_t> hashes(ceil_div(size(), piece_));
    for (Range rest : *ranges_) {
      while (!rest.empty()) {
        const Index piece = (rest.begin - span_.begin) / piece_;
        const Address end = std::min(rest.end, span_.begin + (piece + 1) * piece_);
        const std::string_view bytes{static_cast<const char*>(to_pointer(rest.begin)),
                                     static_cast<std::size_t>(end - rest.begin)};
        hashes[piece] = hashes[piece] * 31 + std::hash<std::string_view>{}(bytes);
        rest.begin = end;
      }
    }
    return hashes;
  }

  std::shared_ptr<const Ranges> ranges_;
  Range span_;
  Index piece_ = 0;
  std::vector<std::size_t> hashes_;
};

class Permit final : public backend::Permit {
 public:
  Permit(Machine& machine, Admitted admitted)
      : machine_(machine),
        admitted_(std::move(admitted)),
        source_(admitted_.verdict.steady_source) {
    // A large batch has long lists, and hundreds may be pending.
    const std::vector<Use> uses = std::move(admitted_.verdict.uses);
    holds_.reserve(uses.size());
    for (const Use& use : uses) {
      const Address address = use.ranges->front().begin;
      Arena* arena = machine.arena_of(address);
      if (Arena::Region* region = arena != nullptr ? arena->pin(address) : nullptr) {
        const bool claims = admitted_.streamed && arena->side() == Arena::Side::host;
        holds_.push_back({arena, region, use.access, Arena::granules_of(*region, *use.ranges),
                          claims ? arena->whole_pages_of(*region, *use.ranges) : Ranges{},
                          std::nullopt});
      }
    }
    if (admitted_.code != Admitted::Code::none) {  // it may use any memory that there is now
      machine.for_each_board([&](Board& other) {
        const bool kernel = admitted_.code == Admitted::Code::kernel;
        tickets_.push_back({&other.host, other.host.pin_all(), kernel});
        tickets_.push_back({&other.own, other.own.pin_all(), kernel && &other == &board()});
      });
    }
  }

  ~Permit() override {
    drop_claims();
    for (const Hold& hold : holds_) {
      hold.arena->unpin(hold.region);
    }
    for (const Ticket& ticket : tickets_) {
      ticket.arena->unpin_all(ticket.number);
    }
  }

  void queued() override {
    for (Hold& hold : holds_) {
      if (!hold.pages.empty()) {
        hold.claim = hold.arena->claim(*hold.region, std::move(hold.pages), hold.access);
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
        if (tickets_[arenas].opens) {
          tickets_[arenas].arena->all_done();
        }
      }
      if (!admitted_.streamed) {  // a stream does it once for all that it runs
        machine_.close_done();
      }
    });
    fail_as_planned();
    for (; arenas < tickets_.size(); ++arenas) {
      if (const Ticket& ticket = tickets_[arenas]; ticket.opens) {
        ticket.arena->open_all(ticket.number);
      }
    }
    for (; regions < holds_.size(); ++regions) {
      holds_[regions].arena->open(*holds_[regions].region, holds_[regions].granules);
    }
    settle_doubts();
    in_its_place(run);
  }

  void dispose(std::shared_ptr<const backend::Work> work) noexcept override {
    in_its_place([&] { work.reset(); });
  }

 private:
  struct Hold {
    Arena* arena;
    Arena::Region* region;
    Access access;
    Ranges granules;
    Ranges pages;  // to claim
    std::optional<Arena::ClaimHandle> claim;
  };
  struct Ticket {
    Arena* arena;
    std::uint64_t number;
    bool opens;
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

  // The calls and releases that the user's code makes come after the work before it.
  void in_its_place(detail::FunctionRef<> run) const {
    std::optional<InsideCall> inside;
    if (admitted_.code != Admitted::Code::none) {
      inside.emplace(*admitted_.call);
    }
    run();
  }

  Machine& machine_;
  Admitted admitted_;
  const Digest source_;
  std::vector<Hold> holds_;
  std::vector<Ticket> tickets_;
};

}  // namespace

std::shared_ptr<backend::Permit> make_permit(Machine& machine, Admitted admitted) {
  return std::make_shared<Permit>(machine, std::move(admitted));
}

}  // namespace shoal::sim
