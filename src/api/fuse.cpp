// Where `fuse` and the steps of its body enter the library.

#include "api/memory_check.hpp"
#include "ops/fused/lower_fused.hpp"
#include "runtime/queue/queue_state.hpp"
#include "support/host/platform.hpp"
#include "support/scope_exit.hpp"

#include <shoal/detail/fused_call.hpp>
#include <shoal/fuse.hpp>

#include <new>
#include <string_view>

namespace shoal::detail {
namespace {

constinit thread_local ops::Recorder* recording = nullptr;

ops::Recorder& current_recorder() {
  if (recording == nullptr) {
    throw InvalidArgument(
        "a Value is used outside the body of a fused function; it is valid only until that body "
        "returns, and only on its thread");
  }
  return *recording;
}

// Reports keep the names, so they last as long as the process.
constexpr auto operand_names = [] {
  constexpr std::string_view word = "operand ";
  std::array<std::array<char, word.size() + 3>, ops::most_fused_operands> names{};
  for (std::size_t number = 1; number <= names.size(); ++number) {
    char* next = std::copy(word.begin(), word.end(), names[number - 1].data());
    if (number >= 10) {
      *next++ = static_cast<char>('0' + number / 10);
    }
    *next = static_cast<char>('0' + number % 10);
  }
  return names;
}();

constexpr const char* fuse_name = "fuse";

std::shared_ptr<backend::Work> lower_fused(const FusedCall& call, SourceLocation where,
                                           runtime::PlanMemory* memory) {
  if (call.operands.size() > ops::most_fused_operands) {
    throw InvalidArgument(formatted("fuse: there are {} operands, but the limit is {}",
                                    call.operands.size(), ops::most_fused_operands));
  }
  std::vector<ops::FusedParameter> parameters;
  parameters.reserve(call.operands.size());
  for (const FusedOperand& operand : call.operands) {
    parameters.push_back({operand_names[parameters.size()].data(), operand, true});
  }
  const auto record_body = [&](ops::Recorder& recorder, std::span<Node> values, Uplo /*uplo*/) {
    const ScopeExit restore([outer = std::exchange(recording, &recorder)] { recording = outer; });
    if (!call.refuses_infinities) {
      recorder.let_infinities_pass();
    }
    call.body(values);
  };
  const auto check = [&](const ops::Arguments& arguments) { api::check_memory(arguments, memory); };
  auto work = std::make_shared<backend::Work>(ops::Operation{fuse_name, where, ops::Fused()});
  ops::lower(ops::FusedCall{fuse_name, parameters, call.info, nullptr, record_body},
             {memory != nullptr, check}, std::get<ops::Fused>(work->operation.what));
  return work;
}

}  // namespace

Node record(Verb verb, ElementType type, const std::array<Node, 3>& values,
            const std::array<Index, 4>& numbers) {
  return current_recorder().apply(verb, type, values, numbers);
}

Node record(ElementType type, std::complex<double> number) {
  return current_recorder().constant(type, number);
}

Plan make_fused(QueueAt at, const Values* info, std::span<const FusedOperand> operands,
                FunctionRef<std::span<Node>> body) {
  runtime::QueueState::enter(*at.queue, fuse_name);

  // The body runs before the plan is begun, so that what else it does is no part of that.
  runtime::PlanMemory memory;
  memory.begin_call(fuse_name, at.where);
  auto work = lower_fused({operands, body, info, true}, at.where, &memory);
  auto& fused = std::get<ops::Fused>(work->operation.what);
  fused.is_plan = true;
  memory.keep_call();

  runtime::QueueState& state = runtime::QueueState::enter(*at.queue, fuse_name);
  return Access::make<Plan>(state.make_plan([&] {
    const platform::StandardFloatMode float_mode;
    state.plan_memory_for(fuse_name, at.where)->include(memory);
    if (fused.items > 0) {
      state.submit(std::move(work));
    }
  }));
}

void submit(Queue& queue, const FusedCall& call, SourceLocation where) {
  runtime::QueueState& state = runtime::QueueState::enter(queue, fuse_name);
  const platform::StandardFloatMode float_mode;
  auto work = lower_fused(call, where, state.plan_memory_for(fuse_name, where));
  const auto& fused = std::get<ops::Fused>(work->operation.what);
  if (fused.items == 0) {
    return;
  }
  if (call.info == nullptr && fused.can_fail()) {
    throw InvalidArgument("fuse: a step of the body can fail, so the call needs an info");
  }
  state.submit(std::move(work));
}

}  // namespace shoal::detail
