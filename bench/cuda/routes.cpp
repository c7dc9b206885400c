// A process has one setting of SHOAL_CUDA_ROUTE, so each route is measured in a child of its own. A
// library that faults or hangs on a hard input then takes only one routine's cells with it.

#include "cuda/routes.hpp"

#include <shoal/device.hpp>
#include <shoal/error.hpp>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <set>

#include "cuda/contest.hpp"
#include "cuda/hard_inputs.hpp"
#include "cuda/routes_file.hpp"

namespace shoal::bench {
namespace {

using Clock = std::chrono::steady_clock;

/// How many times faster the library must be, so that noise does not decide.
constexpr double clear_lead = 1.1;

/// What the children find for one routine in one type.
struct Findings {
  struct OfCell {
    double own_seconds = 0;
    bool is_faster = false;
    bool is_right = false;
  };

  std::array<OfCell, 32> cells{};
  std::array<char, 100> card{};
  std::array<char, 150> error{};
};

std::shared_ptr<Findings> shared_with_children() {
  void* const memory =
      mmap(nullptr, sizeof(Findings), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw OutOfMemory("there is no memory to share with a child");
  }
  return {new (memory) Findings, [](Findings* used) { munmap(used, sizeof(Findings)); }};
}

/// Keeps the first line, as far as it fits.
template <std::size_t Size>
void keep(std::array<char, Size>& room, std::string_view text) {
  room = {};
  text.substr(0, text.find('\n')).copy(room.data(), Size - 1);
}

/// Whether the child came to its end before the deadline.
bool measure_in_child(const char* route, Clock::time_point deadline, Findings& findings,
                      const std::function<void(Queue&)>& body) {
  constexpr std::chrono::seconds longest{60};
  const auto limit =
      std::min(longest, std::chrono::duration_cast<std::chrono::seconds>(deadline - Clock::now()));
  keep(findings.error, "it crashed, or time ran out");
  const pid_t child = limit.count() > 0 ? fork() : -1;
  if (child == 0) {
    alarm(static_cast<unsigned>(limit.count()));
    setenv("SHOAL_CUDA_ROUTE", route, 1);
    try {
      Queue queue{Device::open("cuda")};
      keep(findings.card, queue.device().info().name);
      copy_bandwidth(queue);  // which raises the card's clocks
      body(queue);
      queue.sync();
      _exit(0);
    } catch (const std::exception& error) {
      keep(findings.error, error.what());
    }
    _exit(1);
  }
  int status = 1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

class Survey {
 public:
  void measure(Routine routine, testkit::Type type) {
    const std::vector<Cell> cells = deciding_cells(routine, type);
    if (cells.empty()) {
      return;
    }
    const auto findings = shared_with_children();
    const auto time_own = [&](Queue& queue) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        findings->cells.at(i).own_seconds = time_shoal(queue, cells[i]);
      }
    };
    const auto try_library = [&](Queue& queue) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        Findings::OfCell& found = findings->cells.at(i);
        found.is_faster = clear_lead * time_shoal(queue, cells[i]) < found.own_seconds;
      }
      // These come last, since the card falls idle while the host judges.
      for (std::size_t i = 0; i < cells.size(); ++i) {
        Findings::OfCell& found = findings->cells.at(i);
        found.is_right = found.is_faster && is_right_on_hard_inputs(queue, cells[i]);
      }
    };
    const bool finished = measure_in_child("own", deadline_, *findings, time_own) &&
                          measure_in_child("library", deadline_, *findings, try_library);
    record(cells, *findings, finished);
  }

  [[nodiscard]] bool print() const {
    fmt::print(
        "// `shoal-bench-cuda --routes` prints this file from measurements.\n// Card: {}\n{}\n{}",
        card_, notes_, routes_tables([&](const Cell& cell) { return wins_.contains(cell); }));
    return is_complete_;
  }

 private:
  void record(const std::vector<Cell>& cells, const Findings& findings, bool finished) {
    card_ = findings.card.front() != '\0' ? findings.card.data() : card_;
    std::string wrong;
    for (std::size_t i = 0; finished && i < cells.size(); ++i) {
      if (findings.cells.at(i).is_right) {
        wins_.insert(cells[i]);
      } else if (findings.cells.at(i).is_faster) {
        wrong += " " + std::to_string(cells[i].order);
      }
    }
    const std::string name = name_of(cells.front());
    if (!finished) {
      notes_ += fmt::format("// FAILED to measure {}: {}.\n", name, findings.error.data());
      is_complete_ = false;
    } else if (!wrong.empty()) {
      notes_ += fmt::format("// The library's {} is faster, but wrong on hard inputs, at{}.\n",
                            name, wrong);
    }
  }

  Clock::time_point deadline_ = Clock::now() + std::chrono::seconds{430};
  std::string card_ = "none";
  std::string notes_;
  std::set<Cell> wins_;
  bool is_complete_ = true;
};

}  // namespace

bool print_routes() {
  using enum Routine;
  Survey survey;
  for (const Routine routine : {gemm, trsm, getrf, getrs, potrf, potrs}) {
    for (const testkit::Type type : testkit::blas_types) {
      survey.measure(routine, type);
    }
  }
  return survey.print();
}

}  // namespace shoal::bench
