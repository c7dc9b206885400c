// Where `fuse` and the steps of its body enter the library.

#include "api/memory_check.hpp"
#include "ops/fused/lower_fused.hpp"
#include "runtime/queue/queue_state.hpp"
#include "support/host/platform.hpp"
#include "support/scope_exit.hpp"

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
  constexpr const char* name = "fuse";
  runtime::QueueState::enter(*at.queue, name);
  if (operands.size() > ops::most_fused_operands) {
    throw InvalidArgument(formatted("fuse: there are {} operands, but the limit is {}",
                                    operands.size(), ops::most_fused_operands));
  }
  std::vector<ops::FusedParameter> parameters;
  parameters.reserve(operands.size());
  for (const FusedOperand& operand : operands) {
    parameters.push_back({operand_names[parameters.size()].data(), operand, true});
  }
  const auto record_body = [&](ops::Recorder& recorder, std::span<Node> values, Uplo /*uplo*/) {
    const ScopeExit restore([outer = std::exchange(recording, &recorder)] { recording = outer; });
    body(values);
  };

  // The body runs before the plan is begun, so that what else it does is no part of that.
  runtime::PlanMemory memory;
  memory.begin_call(name, at.where);
  auto work = std::make_shared<backend::Work>(ops::Operation{name, at.where, ops::Fused()});
  auto& fused = std::get<ops::Fused>(work->operation.what);
  fused.is_plan = true;
  ops::lower(ops::FusedCall{name, parameters, info, nullptr, record_body},
             {true, [&](const ops::Arguments& call) { api::check_memory(call, &memory); }}, fused);
  memory.keep_call();

  runtime::QueueState& state = runtime::QueueState::enter(*at.queue, name);
  return Access::make<Plan>(state.make_plan([&] {
    const platform::StandardFloatMode float_mode;
    state.plan_memory_for(name, at.where)->include(memory);
    if (fused.items > 0) {
      state.submit(std::move(work));
    }
  }));
}

}  // namespace shoal::detail
