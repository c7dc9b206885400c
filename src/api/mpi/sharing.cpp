#include "api/mpi/sharing.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <tuple>
#include <utility>

namespace shoal::detail::mpi {
namespace {

/// Gives each taker one of its options, with the most even loads and then the least cost. Each
/// newcomer follows the cheapest chain of takers that move aside for it, as in a minimum-cost flow.
class Assignment {
 public:
  struct Option {
    int place;
    int cost;
  };

  Assignment(std::vector<std::vector<Option>> options, std::size_t places)
      : options_(std::move(options)), loads_(places) {
    while (choices_.size() < options_.size()) {
      add_taker();
    }
  }

  [[nodiscard]] const std::vector<int>& choices() const { return choices_; }
  [[nodiscard]] const std::vector<int>& loads() const { return loads_; }

 private:
  static constexpr int unreached = std::numeric_limits<int>::max();

  /// How a place is best reached: by which taker's moving to which of its options.
  struct Way {
    int cost = unreached;
    int taker = 0;
    int option = 0;
  };

  bool offer_moves(std::vector<Way>& ways, int taker, int cost_so_far) const {
    bool improved = false;
    for (int option = 0; option < std::ssize(options_[taker]); ++option) {
      const auto [place, cost] = options_[taker][option];
      if (cost_so_far + cost < ways[place].cost) {
        ways[place] = {cost_so_far + cost, taker, option};
        improved = true;
      }
    }
    return improved;
  }

  void add_taker() {
    const auto newcomer = static_cast<int>(choices_.size());
    std::vector<Way> ways(loads_.size());
    for (bool improved = offer_moves(ways, newcomer, 0); std::exchange(improved, false);) {
      for (int taker = 0; taker < newcomer; ++taker) {
        const auto [place, cost] = options_[taker][choices_[taker]];
        improved |=
            ways[place].cost != unreached && offer_moves(ways, taker, ways[place].cost - cost);
      }
    }
    std::vector<int> places(loads_.size());
    std::iota(places.begin(), places.end(), 0);
    int place = std::ranges::min(places, {}, [&](int each) {
      return std::tuple{ways[each].cost == unreached, loads_[each], ways[each].cost};
    });
    ++loads_[place];
    while (ways[place].taker != newcomer) {
      const Way way = ways[place];
      place = options_[way.taker][std::exchange(choices_[way.taker], way.option)].place;
    }
    choices_.push_back(ways[place].option);
  }

  std::vector<std::vector<Option>> options_;
  std::vector<int> loads_;
  std::vector<int> choices_;
};

}  // namespace

std::vector<int> share_devices(const std::vector<std::vector<Offer>>& offers) {
  std::map<std::string, int> numbers;
  std::vector<std::vector<Assignment::Option>> options(offers.size());
  for (std::size_t rank = 0; rank < offers.size(); ++rank) {
    for (const Offer& offer : offers[rank]) {
      const int number =
          numbers.emplace(offer.identity, static_cast<int>(numbers.size())).first->second;
      options[rank].push_back({number, offer.near ? 0 : 1});
    }
  }
  return Assignment(std::move(options), numbers.size()).choices();
}

// Here the CPUs are the takers, and the ranks the places.
std::vector<int> share_cpus(const std::vector<std::vector<int>>& masks, int quota) {
  std::map<int, std::vector<Assignment::Option>> claims;
  for (int rank = 0; rank < std::ssize(masks); ++rank) {
    for (const int cpu : masks[rank]) {
      claims[cpu].push_back({rank, 0});
    }
  }
  std::vector<std::vector<Assignment::Option>> options;
  options.reserve(claims.size());
  for (auto& [cpu, ranks] : claims) {
    options.push_back(std::move(ranks));
  }
  std::vector<int> threads = Assignment(std::move(options), masks.size()).loads();
  for (int& each : threads) {
    each = std::max(each, 1);
  }
  for (int total = std::accumulate(threads.begin(), threads.end(), 0);
       total > std::max<int>(quota, static_cast<int>(masks.size())); --total) {
    --*std::max_element(threads.rbegin(), threads.rend());
  }
  return threads;
}

}  // namespace shoal::detail::mpi
