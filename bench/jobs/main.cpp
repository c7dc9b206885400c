// shoal-bench-jobs: whole jobs as fused functions, beside the same jobs in Eigen.

#include <shoal/shoal.hpp>

#include "jobs/jobs.hpp"
#include "measure/timing.hpp"

#include <fmt/core.h>
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include <cmath>
#include <fstream>
#include <map>

namespace shoal::bench {
namespace {

struct Settings {
  std::string only;
  Index mebibytes = 256;
  measure::Method method{.rounds = 9};
  Index memory = 0;  // the items to measure that with
  bool sweep = false;
  std::string json;
};

const char* type_of(const JobMaker& maker) { return maker.is_double ? "double" : "float"; }

measure::Trial trial_of(std::function<void()> run) {
  return {[once = std::move(run)](int calls) {
    for (int call = 0; call < calls; ++call) {
      once();
    }
  }};
}

/// Throws unless every peer gets Shoal's results.
void compare(const JobMaker& maker, const Job& job, const std::function<void()>& run) {
  run();
  const std::vector<double> own = job.results();
  for (const Variant& peer : job.peers) {
    job.reset();
    peer.run();
    const double tolerance = maker.is_double ? 1e-11 : 1e-3;
    if (!std::ranges::equal(own, job.results(), [&](double x, double y) {
          return std::abs(x - y) <= tolerance * (1 + std::abs(y));
        })) {
      throw std::runtime_error(fmt::format("{} in {}: Shoal and Eigen ({}) disagree", maker.name,
                                           type_of(maker), peer.name));
    }
  }
}

nlohmann::json contest(Queue& queue, const JobMaker& maker, const Job& job,
                       const Settings& settings) {
  const auto start = std::chrono::steady_clock::now();
  const Plan plan = job.plan(queue);
  const measure::Seconds planning = std::chrono::steady_clock::now() - start;
  Variants all{{"Shoal", [&] {
                  queue.run(plan);
                  queue.sync();
                }}};
  compare(maker, job, all.front().run);
  all.insert(all.end(), job.peers.begin(), job.peers.end());
  std::vector<measure::Trial> trials;
  for (const Variant& variant : all) {
    trials.push_back(trial_of(variant.run));
  }
  const std::vector<measure::Timing> timings = measure::time_interleaved(trials, settings.method);
  const auto best =
      std::ranges::min_element(timings.begin() + 1, timings.end(), {}, &measure::Timing::median);
  const double scale = 1e9 / static_cast<double>(job.items);
  const double speedup = best->median / timings[0].median;
  fmt::print("{:30} {:6} {:9.1f} {:9.1f} {:7.2f}x {:6.0f}% {:8.2f}  {}\n", maker.name,
             type_of(maker), timings[0].median * scale, best->median * scale, speedup,
             100 * std::max(timings[0].spread(), best->spread()), planning.count() * 1e3,
             all[best - timings.begin()].name);
  std::fflush(stdout);
  return {{"job", maker.name},      {"group", maker.group},
          {"type", type_of(maker)}, {"item_ns", timings[0].median * scale},
          {"speedup", speedup},     {"plan_ms", planning.count() * 1e3}};
}

double status_in_mebibytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != key) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes / 1024;
}

// The most that the process holds beyond the operands, from before the plan until after its run.
void measure_memory(Queue& queue, const JobMaker& maker, Index items) {
  const Job job = maker.make(0, items);
  std::ofstream("/proc/self/clear_refs") << "5";  // it forgets the earlier peak
  const double before = status_in_mebibytes("VmRSS:");
  queue.run(job.plan(queue));
  queue.sync();
  fmt::print("{:30} {:6} {:9} items: {:.1f} MiB\n", maker.name, type_of(maker), job.items,
             status_in_mebibytes("VmHWM:") - before);
}

/// The first letter of the way in which a plan runs: machine code, an item in each lane, or steps.
char way_of(Queue& queue, const Plan& plan) {
  struct Listener : Observer {
    void submitted(const OperationRecord& record) override { kernel = record.kernel; }
    std::string kernel;
  };
  const auto listener = std::make_shared<Listener>();
  const Observation observation{listener};
  queue.run(plan);
  queue.sync();
  return listener->kernel.ends_with("code") ? 'c' : listener->kernel.ends_with("lane") ? 'l' : 's';
}

// A cliff shows as a figure that is well above the one before it.
void sweep(Queue& queue, const Settings& settings) {
  fmt::print("order: ps for an item over the order cubed, and the way: code, lanes or steps\n");
  for (const Sweep& job : all_sweeps()) {
    if (job.name.find(settings.only) == std::string::npos) {
      continue;
    }
    fmt::print("\n{}\n", job.name);
    for (int n = 1; n <= 200; n += 1 + n / 6) {
      const Job made = job.make(settings.mebibytes << 20U, n);
      const Plan plan = made.plan(queue);
      const char way = way_of(queue, plan);
      const std::array trials{trial_of([&] {
        queue.run(plan);
        queue.sync();
      })};
      const double seconds = measure::time_interleaved(trials, settings.method).front().median;
      fmt::print("{}: {:.0f}{}  ", n, seconds * 1e12 / static_cast<double>(made.items * n * n * n),
                 way);
      std::fflush(stdout);
    }
    fmt::print("\n");
  }
}

void print_means(const nlohmann::json& cells) {
  std::map<std::string, std::pair<double, int>> logs;
  for (const auto& cell : cells) {
    for (const std::string& group : {cell["group"].get<std::string>(), std::string("all")}) {
      if (!group.empty()) {
        auto& [sum, count] = logs[group + ", " + cell["type"].get<std::string>()];
        sum += std::log(cell["speedup"].get<double>());
        ++count;
      }
    }
  }
  for (const auto& [name, total] : logs) {
    fmt::print("geometric mean of {}: {:.2f}x\n", name, std::exp(total.first / total.second));
  }
}

void run(const Settings& settings) {
  Queue queue{Device::host()};
  const DeviceInfo info = queue.device().info();
  const int threads = eigen_threads = info.threads.value_or(1);
  const std::string machine = fmt::format("{}, {} threads; Shoal with {}; Eigen with {}", info.name,
                                          threads, info.kernels, eigen_instructions());
  fmt::print("{}\n\n", machine);
  if (settings.sweep) {
    return sweep(queue, settings);
  }
  if (settings.memory == 0) {
    fmt::print("{:37} {:>9} {:>9} {:>8} {:>7} {:>8}  {}\n", "job (ns for an item)", "Shoal",
               "Eigen", "speed-up", "spread", "plan, ms", "Eigen's best");
  }
  auto cells = nlohmann::json::array();
  bool any = false;
  for (const JobMaker& maker : all_jobs()) {
    if (fmt::format("{} {}", maker.name, type_of(maker)).find(settings.only) == std::string::npos) {
      continue;
    }
    any = true;
    if (settings.memory > 0) {
      measure_memory(queue, maker, settings.memory);
    } else if (const Job job = maker.make(settings.mebibytes << 20U, 0); !job.peers.empty()) {
      cells.push_back(contest(queue, maker, job, settings));
    }
  }
  if (!any) {
    throw std::runtime_error("no job has \"" + settings.only + "\" in its name");
  }
  print_means(cells);
  const nlohmann::json document{
      {"machine", machine}, {"mebibytes", settings.mebibytes}, {"cells", cells}};
  if (!settings.json.empty() && !(std::ofstream(settings.json) << document << std::flush)) {
    throw std::runtime_error("cannot write " + settings.json);
  }
}

}  // namespace
}  // namespace shoal::bench

int main(int argc, char** argv) try {
  shoal::bench::Settings settings;
  CLI::App app("Times whole jobs as fused functions, beside the same jobs in Eigen.");
  auto* only =
      app.add_option("--only", settings.only, "The jobs whose name and type hold this text");
  app.add_option("--mebibytes", settings.mebibytes, "The size of a job's operands")
      ->check(CLI::Range(1, 16384));
  app.add_option("--rounds", settings.method.rounds, "The samples of each contender")
      ->check(CLI::Range(1, 1000));
  app.add_option("--memory", settings.memory, "Measure memory beyond the operands of so many items")
      ->check(CLI::Range(1, 100'000'000))
      ->needs(only);
  app.add_flag("--sweep", settings.sweep, "Time Shoal alone instead, at orders from 1 to 200");
  app.add_option("--json", settings.json, "Write the figures to this file too");
  CLI11_PARSE(app, argc, argv);
  shoal::bench::run(settings);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}
