#pragma once

#include "ops/operation.hpp"
#include "runtime/devices/device_state.hpp"
#include "runtime/memory/block_ref.hpp"
#include "runtime/memory/fence.hpp"
#include "runtime/plans/plan_state.hpp"
#include "runtime/queue/lane.hpp"
#include "runtime/queue/own_queue.hpp"
#include "runtime/trace/witness.hpp"

#include <shoal/queue.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

namespace shoal::runtime {

/// What stands behind a `Queue`: it sends each call to the right lane, or into the plan that is
/// being made. Buffers and plans keep it after the `Queue` has closed it.
class QueueState : public std::enable_shared_from_this<QueueState> {
 public:
  /// With an allocator it has pools of its own.
  QueueState(DeviceState& device, Mode mode, const std::shared_ptr<Allocator>& allocator = nullptr,
             std::unique_ptr<backend::Stream> adopted = nullptr);

  /// The state of a queue, for the call named `call`; throws if the queue may not be used.
  static QueueState& enter(Queue& queue, const char* call) {
    QueueState& state = enter_even_if_lost(queue, call);
    state.device_.check_alive(call);
    if (state.owes_join_) [[unlikely]] {
      state.close_fork();
    }
    return state;
  }
  /// The same, for a question that a host function may ask too.
  static QueueState& peek(const Queue& queue, const char* call) {
    QueueState* state = detail::Access::state(queue).get();
    if (state == nullptr) [[unlikely]] {
      refuse_moved(call);
    }
    return *state;
  }
  /// The same, for what has to work on a lost device too.
  static QueueState& enter_even_if_lost(Queue& queue, const char* call) {
    QueueState& state = peek(queue, call);
    InsideQueue::refuse(state.forbidden_inside(), call);
    if (state.generation_.load(std::memory_order_relaxed) != process_generation()) [[unlikely]] {
      state.restart_after_fork();
    }
    return state;
  }

  [[nodiscard]] DeviceState& device() const noexcept { return device_; }
  [[nodiscard]] Mode mode() const noexcept { return mode_; }
  [[nodiscard]] Witness& witness() noexcept { return witness_; }
  [[nodiscard]] const std::shared_ptr<MemoryPool>& pool(MemoryKind kind) const {
    return pools_[index_of(kind)];
  }
  /// Whether its calls are part of the host function or the body that makes them.
  [[nodiscard]] bool serves_users_code() const noexcept {
    return forbidden_inside() == nullptr && InsideQueue::current() != nullptr;
  }
  /// The queue that the user's code must not use while it runs for this one, if any.
  [[nodiscard]] const void* forbidden_inside() const noexcept {
    return mode_ == Mode::immediate && device_.host() != nullptr ? nullptr : this;
  }

  /// The device, if a call has only to be computed on this thread, and nobody has to be told.
  [[nodiscard]] const backend::HostDevice* computes_in_place() const noexcept {
    return runs_inline() && !Witness::needed() ? device_.host() : nullptr;
  }

  /// The threads that compute for an immediate queue on the host: at first the caller alone.
  [[nodiscard]] backend::Workers& inline_workers() const noexcept { return *inline_workers_; }
  void set_inline_workers(backend::Workers& workers) noexcept { inline_workers_ = &workers; }

  void submit(ops::Operation&& operation);
  void submit(std::shared_ptr<backend::Work> work);
  void sync();
  std::shared_ptr<EventState> record();
  void wait(std::shared_ptr<EventState> event);
  /// Where the user's own work goes, outside any operation.
  detail::Site native_site();

  void fork(Index lanes);
  void revolve();
  void join();

  std::shared_ptr<const PlanState> make_plan(detail::FunctionRef<> calls);
  /// The same in steps: calls go into a plan until it is ended or abandoned. Plans may nest.
  void begin_plan();
  std::shared_ptr<const PlanState> end_plan();
  void abandon_plan() noexcept { take_draft(); }
  void run(const std::shared_ptr<const PlanState>& plan);
  /// Where a call that begins now lists its operands; null unless a plan is being made.
  PlanMemory* plan_memory_for(const char* call, SourceLocation where) {
    if (draft_ == nullptr) {
      return nullptr;
    }
    draft_->plan.memory.begin_call(call, where);
    return &draft_->plan.memory;
  }

  BlockRef allocate(Index bytes, MemoryKind kind, SourceLocation where);
  /// Memory that the host can touch, outside any plan. Any thread may ask.
  BlockRef allocate_unordered(Index bytes, MemoryKind kind, SourceLocation where);
  /// A host function may call it too.
  void deallocate(const void* pointer, SourceLocation where);
  void* workspace(Index bytes, SourceLocation where);
  /// Puts a fence behind the work that is on the queue now. Any thread may call it.
  void place_fence(Fence& fence) const noexcept;

  /// Waits for all work, and lets go of all but what fences need.
  void close() noexcept;

 private:
  /// Which lane calls go to.
  struct Cursor {
    Index lanes = 0;  ///< 0 unless forked.
    Index current = 0;
  };
  struct Workspace {
    BlockRef block;
    Index bytes = 0;
  };
  /// A plan that is being made. It has a cursor of its own, since its calls do not run now.
  struct Draft {
    std::unique_ptr<Draft> outer;
    PlanState plan;
    Cursor cursor;
    Index base_lane = 0;  ///< Where it is being made, and stands while it is not forked.
    std::size_t fork_step = 0;
    std::map<Index, std::pair<void*, Index>> lent_workspaces;  ///< By lane, with their sizes.

    void add(Program::Step step);
    void fork(Index lanes);
    void revolve();
    void join();
    void run(const std::shared_ptr<const PlanState>& inner);
    std::vector<Program>& branches();
  };

  [[nodiscard]] Cursor& cursor() noexcept { return draft_ != nullptr ? draft_->cursor : cursor_; }
  [[nodiscard]] Index current_lane() noexcept {
    return draft_ == nullptr || draft_->cursor.lanes > 0 ? cursor().current : draft_->base_lane;
  }
  [[nodiscard]] bool runs_inline() const noexcept {
    return mode_ == Mode::immediate && draft_ == nullptr;
  }
  [[noreturn]] static void refuse_moved(const char* call);
  std::unique_ptr<Draft> take_draft() noexcept {
    auto draft = std::move(draft_);
    draft_ = std::move(draft->outer);
    return draft;
  }
  void refuse_in_plan(const char* call) const;
  void begin_call(const char* call);
  void submit_command(const char* call, Command&& command);
  void push(Index lane, Command&& command);
  void dispatch(Command&& command);
  void run_inline(Command& command);
  std::shared_ptr<EventState> signal(Index lane);
  BlockRef lend(Block* block, Index bytes, const EventState* fork_point, SourceLocation where);
  void open_fork(Index lanes);
  void next_lane();
  void close_fork();
  void close_plans_fork() noexcept;
  BlockRef equip(ops::Fused& fused, SourceLocation where);
  BlockRef equip(ops::Decomposition& decomposition, SourceLocation where);
  BlockRef lend(void*& workspace, Index bytes, SourceLocation where);
  void await_work();
  std::exception_ptr take_alarm() noexcept;
  void raise_alarm();
  void add_to_plan(Launch launch);
  std::shared_ptr<const Lanes> branch_lanes(std::size_t count);
  void unroll(const Program& program);
  std::shared_ptr<Failure> drain();
  void restart_after_fork();

  DeviceState& device_;
  const Mode mode_;
  std::atomic<unsigned> generation_;
  const PoolSet pools_;
  const std::array<std::shared_ptr<Backlog>, memory_kinds.size()> backlogs_;  // in those pools
  Witness witness_;
  backend::Workers* inline_workers_ = &backend::Serial::instance();

  Cursor cursor_;
  std::unique_ptr<Draft> draft_;
  bool call_counted_ = false;  // whether the call in progress has pushed a command yet
  bool owes_join_ = false;  // whether a plan's fork is open, since there was no memory to join it

  std::shared_ptr<Lane> main_lane_;
  // Lane 0 is the main lane; the others open when `revolve` first reaches them.
  std::vector<std::shared_ptr<Lane>> lanes_;
  std::vector<Index> undrained_;  // the lanes beside the main one that a sync has to wait for
  // It guards the next two against fences.
  std::unique_ptr<std::mutex> fork_mutex_ = std::make_unique<std::mutex>();
  std::shared_ptr<ForkLog> fork_log_;  // while calls go to more than one lane
  std::vector<std::shared_ptr<Lane>> exposed_lanes_;
  std::shared_ptr<ForkLog> spare_log_;  // the last fork's, if no fence used it
  Index lanes_in_fork_ = 0;             // reached so far
  std::shared_ptr<EventState> fork_point_;
  std::uint64_t forks_ = 0;
  std::atomic<std::uint64_t> open_fork_{0};

  // For the forks in plans. Whoever has the main lane's turn pushes onto them.
  Lanes branch_lanes_;
  std::shared_ptr<const Lanes> shared_branch_lanes_;

  std::vector<std::shared_ptr<Alarm>> armed_;  // of the plans that have run since the last sync
  std::vector<Workspace> workspaces_;          // by lane
};

}  // namespace shoal::runtime
