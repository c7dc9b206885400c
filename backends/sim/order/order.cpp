#include "sim/order/order.hpp"

#include <algorithm>

namespace shoal::sim {
namespace {

constinit std::atomic<std::uint64_t> tracks_made{0};

// A node has one mark for each sort that is absent below it, and then these.
constexpr unsigned synced_mark = 1U << 4U;
constexpr unsigned synced_by_function_mark = 1U << 5U;
constexpr unsigned handed_over_mark = 1U << 6U;
constexpr unsigned ended_mark = 1U << 7U;

}  // namespace

Track::Track(std::shared_ptr<QueueRecord> owner, Index position)
    : queue(std::move(owner)), lane(position), id(tracks_made++) {}

// A binary trie over the tracks' ids, lowest bit first. A leaf holds one lane's entry. A branch
// holds the point at which it was made, so whoever comes after that point knows all below it.
struct Clock::Node {
  Entry entry;
  std::array<Tree, 2> children;
  mutable unsigned marks = 0;  // what need not be done again below it

  [[nodiscard]] bool is_leaf() const { return !children[0] && !children[1]; }

  // Visits the leaves that have no such mark above them, and marks all that it gets past. Returns
  // whether it stopped at a leaf, for which `stops` returned true.
  template <class Stops>
  [[nodiscard]] bool sweep(unsigned mark, const Stops& stops) const {
    if ((marks & mark) != 0) {
      return false;
    }
    const auto stops_below = [&](const Tree& child) { return child && child->sweep(mark, stops); };
    if (is_leaf() ? stops(entry) : stops_below(children[0]) || stops_below(children[1])) {
      return true;
    }
    marks |= mark;
    return false;
  }
};

struct Clock::Merger {
  Entry point;  // for the branches that it makes
  // If they are given, the clocks that the two trees are of.
  const Clock* first = nullptr;
  const Clock* second = nullptr;
  // A host function's wait has to count as its own, even if another thread has waited first.
  bool inside_call = InsideCall::current() != nullptr;

  [[nodiscard]] bool is_needless(const Tree& tree, const Clock* other) const {
    if (!tree) {
      return false;
    }
    const Track& track = *tree->entry.track;
    return inside_call ? tree->is_leaf() && tree->entry.tick <= track.synced_by_function
                       : tree->entry.tick <= (other != nullptr ? other->at(track) : track.synced);
  }

  static Tree child_of(const Tree& tree, unsigned depth, unsigned side) {
    return !tree->is_leaf()                                  ? tree->children[side]
           : ((tree->entry.track->id >> depth) & 1U) == side ? tree
                                                             : nullptr;
  }

  [[nodiscard]] Tree merged(Tree a, Tree b, unsigned depth = 0) const {
    b = is_needless(b, first) ? nullptr : b;
    a = is_needless(a, b ? second : nullptr) ? nullptr : a;
    if (!a || !b || a == b) {
      return a ? a : b;
    }
    if (a->is_leaf() && b->is_leaf() && a->entry.track == b->entry.track) {
      return a->entry.tick >= b->entry.tick ? a : b;
    }
    std::array<Tree, 2> children;
    for (const unsigned side : {0U, 1U}) {
      children[side] = merged(child_of(a, depth, side), child_of(b, depth, side), depth + 1);
    }
    const Tree& only = children[0] ? children[0] : children[1];
    if (!only || (only->is_leaf() && !(children[0] && children[1]))) {
      return only;
    }
    return children == a->children   ? a
           : children == b->children ? b
                                     : std::make_shared<Node>(Node{point, std::move(children)});
  }
};

Tick Clock::at(const Track& track) const noexcept {
  if (own_.track.get() == &track) {
    return std::max(own_.tick, track.synced);
  }
  const Node* node = others_.get();
  for (std::uint64_t path = track.id; node != nullptr && !node->is_leaf(); path >>= 1U) {
    node = node->children[path & 1U].get();
  }
  return node != nullptr && node->entry.track.get() == &track
             ? std::max(node->entry.tick, track.synced)
             : track.synced;
}

bool Clock::follows(Sort sort) const noexcept {
  const auto index = static_cast<unsigned>(sort);
  const auto is_pending = [&](const Entry& entry) {
    return entry.last[index] > entry.track->synced;
  };
  return (own_.track && is_pending(own_)) || (others_ && others_->sweep(1U << index, is_pending));
}

bool Clock::has_ended() const noexcept {
  const auto is_pending = [](const Entry& entry) {
    return entry.last[static_cast<std::size_t>(Sort::work)] >
           std::max(entry.track->synced, entry.track->ended.load());
  };
  return !(own_.track && is_pending(own_)) && !(others_ && others_->sweep(ended_mark, is_pending));
}

void Clock::for_each_operation_beyond(
    const Known& known, detail::FunctionRef<const std::shared_ptr<Track>&, Tick> visit) const {
  const auto is_known = [&](const Entry& entry) { return entry.tick <= known.at(*entry.track); };
  const auto visit_entry = [&](const Entry& entry) {
    if (const Tick tick = entry.last[static_cast<std::size_t>(Sort::work)];
        tick > known.at(*entry.track)) {
      visit(entry.track, tick);
    }
  };
  const auto descend = [&](const auto& self, const Tree& tree) -> void {
    if (!tree || is_known(tree->entry)) {
      return;
    }
    if (tree->is_leaf()) {
      visit_entry(tree->entry);
    }
    for (const Tree& child : tree->children) {
      self(self, child);
    }
  };
  if (own_.track && !is_known(own_)) {
    visit_entry(own_);
    descend(descend, others_);
  }
}

// A merge takes a tick of its own, so that each point of a lane stands for one set of entries.
void Clock::merge(const Clock& other) {
  if (!other.own_.track ||
      (InsideCall::current() == nullptr && other.tick() <= at(*other.own_.track))) {
    return;
  }
  const Tree news =
      Merger{other.own_}.merged(other.others_, std::make_shared<Node>(Node{other.own_, {}}));
  others_ = Merger{{own_.track, own_.tick + 1}, this, &other}.merged(others_, news);
  advance();
}

void Clock::publish(Tick Track::* field, unsigned mark) const noexcept {
  const auto raise = [&](const Entry& entry) {
    (*entry.track).*field = std::max((*entry.track).*field, entry.tick);
    return false;
  };
  if (own_.track) {
    raise(own_);
  }
  if (others_) {
    static_cast<void>(others_->sweep(mark, raise));
  }
}

void Clock::note_awaited() const noexcept {
  publish(&Track::synced, synced_mark);
  if (InsideCall::current() != nullptr) {
    publish(&Track::synced_by_function, synced_by_function_mark);
  }
}

void Clock::note_handed_over() const noexcept { publish(&Track::handed_over, handed_over_mark); }

Tick Known::at(const Track& track) const noexcept {
  Tick tick = std::max(track.synced, counts_handed_over ? track.handed_over : 0);
  for (const Clock& clock : clocks) {
    tick = std::max(tick, clock.at(track));
  }
  return tick;
}

void Call::end(bool queued) const noexcept {
  if (!queued) {
    withdrawn = true;
  }
  std::atomic<Tick>& ended = track().ended;
  for (Tick seen = ended.load(); seen < tick() && !ended.compare_exchange_weak(seen, tick());) {
  }
}

bool is_after_running_code(const Clock& clock) noexcept {
  const InsideCall* inside = InsideCall::current();
  return inside != nullptr && inside->call.precedes(clock);
}

}  // namespace shoal::sim
