// Rounds and samples are cut to keep the whole report short on two cores.
#include "suites.hpp"

#include <shoal/error.hpp>

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "peers/peer.hpp"

namespace shoal::bench {
namespace {

using Heats = std::vector<Heat>;
using Names = std::vector<std::string>;

constexpr Index beyond_the_caches = Index{256} << 20;

std::vector<measure::Operation> routines(const Names& names, const Names& types = {}) {
  return measure::select_operations(names, types);
}

std::vector<measure::Operation> nine_routines() { return routines({"level3"}); }

std::vector<measure::Operation> eleven_routines() {
  return routines({"dgemm", "sgemm", "zgemm", "level3"});
}

Names every_peer() { return {peer_keys.begin(), peer_keys.end()}; }

measure::Method rounds_of(int rounds, double milliseconds) {
  return {.rounds = rounds, .sample = measure::Seconds{milliseconds / 1000}};
}

Heats joined(std::initializer_list<Grid> grids) {
  Heats heats;
  for (const Grid& grid : grids) {
    const Heats more = heats_of(grid);
    heats.insert(heats.end(), more.begin(), more.end());
  }
  return heats;
}

Heats in_cache(int rounds) {
  return heats_of({.operations = eleven_routines(),
                   .sizes = {4, 5, 8, 13, 16, 23, 32, 64},
                   .peers = every_peer(),
                   .method = rounds_of(rounds, 6)});
}

Heats cache_suite(int /*threads*/) { return in_cache(9); }

Heats avx2_suite(int /*threads*/) { return in_cache(5); }

Heats memory_suite(int /*threads*/) {
  return heats_of({.operations = nine_routines(),
                   .sizes = {3, 5, 8, 16, 32},
                   .shape = {.working_set = beyond_the_caches},
                   .peers = {"stream"},
                   .method = rounds_of(5, 10)});
}

// A call is measured against peers that look their kernels up, and a plan against those that have
// them at hand.
Heats ragged(Index working_set, int rounds) {
  Heats heats = heats_of({.operations = nine_routines(),
                          .sizes = {7, 15, 40, 64},
                          .forms = {{.ragged = true}},
                          .shape = {.mixed = true, .working_set = working_set},
                          .peers = {"openblas", "mkl", "lookup"},
                          .method = rounds_of(rounds, 6)});
  for (Heat& heat : heats) {
    if (Entry planned = heat.entries.front(); planned.operation.is("gemm")) {
      planned.shape.form.planned = true;
      planned.peers = {"openblas", "mkl", "mkl-jit", "libxsmm"};
      planned.group = ", from a plan";
      heat.entries.push_back(planned);
    }
  }
  return heats;
}

Heats mixed_suite(int /*threads*/) { return ragged(Index{1} << 20, 9); }

Heats mixed_memory_suite(int /*threads*/) { return ragged(beyond_the_caches / 2, 3); }

Heats gemm_suite(int /*threads*/) {
  return heats_of({.operations = routines({"dgemm", "sgemm"}),
                   .sizes = {4, 5, 8, 13, 16, 23, 32, 64},
                   .forms = {{.transposed = true}, {.gathered = true}, {.misaligned = true}},
                   .peers = {"openblas", "mkl", "mkl-jit", "libxsmm"},
                   .method = rounds_of(7, 4)});
}

Heats large_suite(int /*threads*/) {
  const auto grid = [](std::vector<measure::Extent> sizes, int rounds) {
    return Grid{.operations = nine_routines(),
                .sizes = std::move(sizes),
                .shape = {.count = 1},
                .peers = {"openblas"},
                .method = rounds_of(rounds, 10)};
  };
  return joined({grid({512, 1024}, 5), grid({2048}, 3), grid({4096}, 2)});
}

Heats forms_suite(int /*threads*/) {
  return heats_of({.operations = nine_routines(),
                   .sizes = {8, 13, 32},
                   .forms = {{},
                             {.row_major = true},
                             {.transposed = true},
                             {.right = true},
                             {.upper = true},
                             {.gathered = true}},
                   .method = rounds_of(7, 5)});
}

Heats float_suite(int /*threads*/) {
  Heats heats =
      heats_of({.operations = nine_routines(), .sizes = {16, 32, 64}, .method = rounds_of(7, 5)});
  for (Heat& heat : heats) {
    Entry single = heat.entries.front();
    single.operation.type =
        is_complex(single.operation.type) ? measure::Type::c32 : measure::Type::f32;
    heat.entries.push_back(single);
  }
  return heats;
}

Heats summed_suite(int /*threads*/) {
  return heats_of({.operations = routines({"dgemm"}),
                   .sizes = {5, 13, 23},
                   .forms = {{.summed = true, .planned = true}},
                   .peers = {"mkl-jit", "libxsmm"},
                   .method = rounds_of(15, 6)});
}

// A process has one thread count, so the report runs this with each in turn.
Heats threads_suite(int threads) {
  return heats_of({.operations = nine_routines(),
                   .sizes = {8, 32},
                   .shape = {.working_set = Index{threads} << 19},
                   .method = rounds_of(3, 6)});
}

Heats shapes_suite(int /*threads*/) {
  const auto grid = [](const Names& names, std::vector<measure::Extent> sizes,
                       std::vector<measure::Form> forms = {{}}) {
    return Grid{.operations = routines(names),
                .sizes = std::move(sizes),
                .forms = std::move(forms),
                .peers = every_peer(),
                .method = rounds_of(5, 4)};
  };
  return joined({grid({"dgemm", "zgemm"}, {{24, 10, 17},
                                           {64, 4, 32},
                                           {4, 64, 32},
                                           {4, 4, 64},
                                           {32, 1, 32},
                                           {1, 32, 32},
                                           {32, 32, 1},
                                           {32, 32, 2},
                                           {13, 13, 3}}),
                 grid({"symm", "hemm", "trmm", "trsm"},
                      {{24, 10, 24}, {64, 4, 64}, {4, 64, 4}, {8, 1, 8}, {32, 1, 32}}),
                 grid({"syrk", "herk", "syr2k", "her2k"},
                      {{24, 24, 10}, {4, 4, 64}, {32, 32, 1}, {32, 32, 2}, {13, 13, 3}}),
                 grid({"level3"}, {8, 32}, {{.padded = true}, {.misaligned = true}})});
}

Heats sweep_suite(int /*threads*/) {
  constexpr std::array<Index, 21> with_peers{1,  2,  4,  6,  8,  11, 13, 16, 20, 23, 28,
                                             32, 36, 40, 45, 48, 56, 60, 64, 72, 80};
  Grid grid{.operations = nine_routines(), .sizes = {}, .method = rounds_of(3, 3)};
  for (Index n = 1; n <= 80; ++n) {
    grid.sizes.emplace_back(n);
  }
  Heats heats = heats_of(grid);
  for (Heat& heat : heats) {
    Entry& entry = heat.entries.front();
    if (std::ranges::binary_search(with_peers, entry.shape.size.m)) {
      entry.peers = {"blaspp", "openblas", "mkl", "libxsmm"};
    }
  }
  return heats;
}

Heats lapack_suite(int /*threads*/) {
  Heats heats;
  for (const bool one_column : {false, true}) {
    for (const Index size : {4, 8, 13, 16, 23, 32, 48, 64, 0}) {
      const Index order = size > 0 ? size : 64;
      const Heats more = heats_of(
          {.operations = one_column ? routines({"potrs", "getrs"})
                                    : routines({"potrf", "getrf", "potrs", "getrs", "getri"}),
           .sizes = {one_column ? measure::Extent{order, 1, 1} : order},
           .shape = {.mixed = size == 0},
           .peers = {"openblas", "mkl", "compact"},
           .method = rounds_of(7, 6),
           .group = one_column ? ", one column" : ""});
      heats.insert(heats.end(), more.begin(), more.end());
    }
  }
  return heats;
}

// One item of 128 MiB, and batches of small ones.
Heats vectors_suite(int /*threads*/) {
  const auto grid = [](const Names& names, std::vector<measure::Extent> sizes, bool large,
                       measure::Form form = {}) {
    return Grid{.operations = routines(names),
                .sizes = std::move(sizes),
                .forms = {form},
                .shape = {.count = large ? 1 : std::optional<Index>{}},
                .peers = {"openblas"},
                .method = rounds_of(21, 20),
                .group = large             ? ", large"
                         : form.transposed ? ", transposed"
                                           : ""};
  };
  const std::vector<measure::Extent> large{4096, 4000, {200'000, 80, 1}, {80, 200'000, 1}};
  const std::vector<measure::Extent> small{4, 8, 13, 16, 24, 32};
  return joined({grid({"axpy", "dot"}, {{1 << 24, 1, 1}}, true), grid({"gemv"}, large, true),
                 grid({"gemv"}, large, true, {.transposed = true}), grid({"gemv"}, small, false),
                 grid({"gemv"}, small, false, {.transposed = true})});
}

// Some peers would only add an empty column to most tables.
bool takes_part(std::string_view peer, const Entry& entry) {
  const testkit::Family family = entry.operation.routine->family;
  if (peer == "stream") {
    return family == testkit::Family::level3 && entry.shape.working_set >= beyond_the_caches &&
           !entry.shape.mixed;
  }
  return peer == "compact"   ? family == testkit::Family::lapack
         : peer == "lookup"  ? entry.operation.is("gemm") && entry.shape.mixed
         : peer == "mkl-jit" ? entry.operation.is("gemm")
                             : true;
}

struct NamedSuite {
  std::string_view name;
  Heats (*make)(int threads);
};

constexpr std::array<NamedSuite, 15> named_suites{{{"cache", cache_suite},
                                                   {"avx2", avx2_suite},
                                                   {"memory", memory_suite},
                                                   {"mixed", mixed_suite},
                                                   {"mixed-memory", mixed_memory_suite},
                                                   {"gemm", gemm_suite},
                                                   {"large", large_suite},
                                                   {"forms", forms_suite},
                                                   {"float", float_suite},
                                                   {"summed", summed_suite},
                                                   {"threads", threads_suite},
                                                   {"shapes", shapes_suite},
                                                   {"sweep", sweep_suite},
                                                   {"lapack", lapack_suite},
                                                   {"vectors", vectors_suite}}};

}  // namespace

std::vector<Heat> heats_of(const Grid& grid) {
  Heats heats;
  for (const measure::Operation operation : grid.operations) {
    for (const measure::Extent size : grid.sizes) {
      Heat heat{{}, grid.method};
      for (const measure::Form form : grid.forms) {
        if (has_form(*operation.routine, form, grid.shape.mixed)) {
          Entry& entry =
              heat.entries.emplace_back(Entry{operation, grid.shape, grid.peers, grid.group});
          std::erase_if(entry.peers, [&](const auto& key) { return !takes_part(key, entry); });
          entry.shape.size = size;
          entry.shape.form = form;
        }
      }
      if (!heat.entries.empty()) {
        heats.push_back(std::move(heat));
      }
    }
  }
  return heats;
}

std::string suite_names() {
  std::string names;
  for (const NamedSuite& named : named_suites) {
    names.append(names.empty() ? "" : ", ").append(named.name);
  }
  return names;
}

std::vector<Heat> suite(std::string_view name, int threads) {
  const auto* named = std::ranges::find(named_suites, name, &NamedSuite::name);
  if (named == named_suites.end()) {
    throw InvalidArgument("unknown suite \"" + std::string{name} + "\": use " + suite_names());
  }
  return named->make(threads);
}

}  // namespace shoal::bench
