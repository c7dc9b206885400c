#include "sim/permit.hpp"

#include "sim/checks/kernel_check.hpp"
#include "sim/memory/holds.hpp"
#include "sim/reports/report.hpp"
#include "support/format.hpp"
#include "support/scope_exit.hpp"

#include <shoal/error.hpp>

#include <mutex>
#include <optional>
#include <utility>

namespace shoal::sim {
namespace {

class Permit final : public backend::Permit {
 public:
  Permit(Machine& machine, Admitted&& admitted)
      : machine_(machine), admitted_(std::move(admitted)), holds_(machine) {}

  // It is apart from the constructor, so that the destructor undoes it if it fails half way.
  void take_hold() {
    std::vector<Use>& uses = admitted_.verdict.uses;
    holds_.keep(uses, admitted_.streamed);
    if (admitted_.code != Admitted::Code::none) {
      holds_.keep_all(is_kernel() && !admitted_.declares ? &board() : nullptr);
    }
    for (Exposed& exposed : std::exchange(admitted_.exposed, {})) {
      Use& use = uses[exposed.use];
      prepare_seal(use, std::move(exposed));
    }
    if (!admitted_.follows_host) {
      put_seals_on();
    }
    if (!is_kernel()) {  // a large batch has long lists, and hundreds may be pending
      uses = std::vector<Use>();
    }
  }

  ~Permit() override {
    lift_seals_unused();
    admitted_.call->end(taken_);
  }

  void queued() override {
    taken_ = true;
    put_seals_on();
    holds_.claim();
  }

  void perform(detail::FunctionRef<> run) override {
    taken_ = true;
    const ScopeExit close([&] {
      holds_.close();
      if (!admitted_.streamed) {  // a stream does it once for all that it runs
        machine_.close_done();
      }
    });
    fail_as_planned();
    if (is_kernel() && admitted_.declares) {  // what earlier work has left open is not its own
      machine_.close_done();
    }
    holds_.open();
    lift_seals();
    settle_doubts();
    is_kernel() ? run_kernel(run) : in_its_place(run);
  }

  void dispose(std::shared_ptr<const backend::Work> work) noexcept override {
    taken_ = true;
    lift_seals_unused();
    in_its_place([&] { work.reset(); });
    admitted_.call->end(true);
  }

 private:
  struct Sealed {
    Access access;
    std::shared_ptr<Allocation> memory;
    Range span;
    Seal seal;
  };

  [[nodiscard]] bool is_kernel() const { return admitted_.code == Admitted::Code::kernel; }
  [[nodiscard]] DeviceId device() const { return admitted_.call->queue().device; }
  [[nodiscard]] Board& board() const { return *machine_.boards.at(device().index).load(); }

  void prepare_seal(const Use& use, Exposed exposed) {
    const Range span = hull_of(*use.ranges);
    const Arena* arena = machine_.arena_of(span.begin);
    if (arena != nullptr) {  // a claim protects these
      const Ranges pages = arena->whole_pages_of(*use.ranges);
      subtract(exposed.steady, pages);
      subtract(exposed.doomed, pages);
    }
    if (!exposed.steady.empty() || !exposed.doomed.empty()) {
      sealed_.push_back(
          {use.access, use.memory, span,
           Seal(std::move(exposed.steady), std::move(exposed.doomed), arena == nullptr)});
    }
  }

  void put_seals_on() {
    for (Sealed& sealed : sealed_) {
      admitted_.follows_kernel ? machine_.seals.put_on(sealed.seal) : sealed.seal.put_on();
    }
  }

  void take_seals_back() noexcept {
    if (admitted_.follows_kernel) {
      for (Sealed& sealed : sealed_) {
        machine_.seals.take_back(sealed.seal);
      }
    }
  }

  void lift_seals() noexcept {
    take_seals_back();
    for (Sealed& sealed : sealed_) {
      sealed.seal.lift();
    }
  }

  // Work that is skipped leaves its memory as it was. Later work may have claimed the pages.
  void lift_seals_unused() noexcept {
    take_seals_back();
    if (std::ranges::any_of(sealed_, &Seal::is_on, &Sealed::seal)) {
      try {
        holds_.open();
        lift_seals();
      } catch (...) {  // the poison stays, which is better than a fault
      }
      holds_.close();
      machine_.close_done();
    }
    sealed_.clear();
  }

  void fail_as_planned() const {
    const Index number = admitted_.number;
    if (number == 0) {
      return;
    }
    const auto planned = [&](const char* key) {
      return formatted("{} failed, as SHOAL_SIM asks with {}={}",
                       report::name_and_place(*admitted_.call), key, number);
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
    const auto broken = std::ranges::find_if(
        sealed_, [](const Sealed& sealed) { return !sealed.seal.changed().empty(); });
    if (broken == sealed_.end() && admitted_.verdict.doubts.empty()) {
      return;
    }
    const std::lock_guard lock(machine_.ledger.mutex);
    for (const Finding& doubt : admitted_.verdict.doubts) {
      if (doubt.stands()) {
        throw Hazard(doubt.report());
      }
    }
    if (broken != sealed_.end()) {
      throw Hazard(report::changed_by_host(broken->access, *broken->memory, broken->span,
                                           broken->seal.changed()));
    }
  }

  void run_kernel(detail::FunctionRef<> run) const {
    if (admitted_.declares) {
      holds_.narrow();
    }
    machine_.seals.kernel_starts(admitted_.declares);
    const ScopeExit end([&] { machine_.seals.kernel_ends(); });
    const KernelCheck check(admitted_.verdict.uses, holds_.canaries());
    {
      const InsideKernel inside(admitted_.call.get());
      in_its_place(run);
    }
    check.verify(machine_.ledger, *admitted_.call);
  }

  // The calls and releases that the user's code makes come after the work before it.
  void in_its_place(detail::FunctionRef<> run) const {
    std::optional<InsideCall> inside;
    if (admitted_.code != Admitted::Code::none) {
      inside.emplace(*admitted_.call, admitted_.before);
    }
    run();
  }

  Machine& machine_;
  Admitted admitted_;
  Holds holds_;
  std::vector<Sealed> sealed_;
  bool taken_ = false;  // whether a lane has got it
};

}  // namespace

std::shared_ptr<backend::Permit> make_permit(Machine& machine, Admitted admitted) {
  auto permit = std::make_shared<Permit>(machine, std::move(admitted));
  permit->take_hold();
  return permit;
}

}  // namespace shoal::sim
