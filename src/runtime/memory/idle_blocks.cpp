#include "runtime/memory/idle_blocks.hpp"

#include "runtime/memory/memory_pool.hpp"
#include "support/arithmetic.hpp"
#include "support/asan.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace shoal::runtime {
namespace {

// Beside these two, a backlog's address is the owner of what only its queue may take.
constexpr std::uintptr_t anybody = 0;
constexpr std::uintptr_t nobody = 1;

// An allocation looks at no more lines than this whose work is pending, however many queues there
// are. The next allocation goes on from there.
constexpr int most_stuck_lines = 32;

bool is_over(const Block& block) {
  return block.last_use.passed() && (!block.spans_queues || block.other_use.passed());
}

// Whether all that its queue is given from now on runs after its last use, on whichever lane.
bool precedes(const Block& block, const QueuePlace& place) {
  return !block.spans_queues && (block.last_use.fork == 0 || block.last_use.fork != place.fork);
}

bool fits(const Block& block, const IdleBlocks::Request& request) {
  return block.bytes >= request.least && block.bytes <= request.most && !block.leaving &&
         block.exposed <= request.most_exposed;
}

IdleBlocks::Key after_line(const IdleBlocks::Key& key) { return {key.owner, key.group + 1}; }

}  // namespace

IdleBlocks::Entry::Entry() {
  Map maker{{Key{}, nullptr}};
  node_ = maker.extract(maker.begin());
}

void IdleBlocks::Entry::file(Map& map, Key key, Block& block) noexcept {
  node_.key() = key;
  node_.mapped() = &block;
  at_ = map.insert(map.end(), std::move(node_));
}

void IdleBlocks::Entry::remove(Map& map) noexcept {
  if (filed()) {
    node_ = map.extract(at_);
  }
}

void IdleBlocks::add(Block& block) noexcept {
  if (recent_count_ == recent_.size()) {
    line_up_recent();
  }
  recent_[recent_count_++] = &block;
  if (block.leaving || poisons_) {
    line_up_recent();
  }
}

void IdleBlocks::line_up_recent() noexcept {
  for (Block* block : std::span(recent_.data(), std::exchange(recent_count_, 0))) {
    line_up(*block);
  }
}

void IdleBlocks::line_up(Block& block) noexcept {
  Backlog& backlog = *block.backlog;
  const std::uintptr_t other = block.spans_queues ? block.other_queue : 0;
  block.in_line.file(lines_, {address_of(&backlog), other, ++serial_}, block);
  backlog.bytes += block.bytes;
  ++backlog.blocks;
  waiting_bytes_ += block.bytes;
  spanning_ += block.spans_queues ? 1 : 0;
  if (block.leaving) {
    ++leaving_;
  }
}

void IdleBlocks::end_wait(Block& block) noexcept {
  Backlog& backlog = *block.backlog;
  block.in_line.remove(lines_);
  block.by_size.remove(sizes_);
  backlog.bytes -= block.bytes;
  --backlog.blocks;
  waiting_bytes_ -= block.bytes;
  spanning_ -= block.spans_queues ? 1 : 0;
}

void IdleBlocks::file_by_size(Block& block, std::uintptr_t owner) noexcept {
  block.by_size.file(sizes_, {owner, static_cast<std::uintptr_t>(block.bytes), ~++serial_}, block);
}

Block* IdleBlocks::smallest(std::uintptr_t owner, const Request& request) const noexcept {
  const auto found = sizes_.lower_bound({owner, static_cast<std::uintptr_t>(request.least)});
  return found != sizes_.end() && found->first.owner == owner && fits(*found->second, request)
             ? found->second
             : nullptr;
}

Block* IdleBlocks::take(const Request& request) noexcept {
  const Backlog& backlog = *request.place.backlog;
  if (Block* block = take_recent(request)) {
    return block;
  }
  line_up_recent();
  if (poisons_) {
    sweep(backlog);
  }
  if (Block* block = request.in_order ? take_waiting(request) : nullptr) {
    end_wait(*block);
    return block;
  }
  if (Block* block = take_free(request)) {
    return block;
  }
  sweep_some(backlog);
  return take_free(request);
}

Block* IdleBlocks::take_free(const Request& request) noexcept {
  Block* block = smallest(anybody, request);
  if (block != nullptr) {
    block->by_size.remove(sizes_);
  }
  return block;
}

Block* IdleBlocks::take_recent(const Request& request) noexcept {
  for (std::size_t i = recent_count_; i-- > 0;) {
    Block* block = recent_[i];
    if (fits(*block, request) && ((request.in_order && block->backlog == request.place.backlog &&
                                   precedes(*block, request.place)) ||
                                  is_over(*block))) {
      for (--recent_count_; i < recent_count_; ++i) {
        recent_[i] = recent_[i + 1];
      }
      return block;
    }
  }
  return nullptr;
}

// The blocks of a fork are filed by size only once it is joined.
Block* IdleBlocks::take_waiting(const Request& request) noexcept {
  Backlog& backlog = *request.place.backlog;
  const std::uintptr_t owner = address_of(&backlog);
  for (auto next = lines_.upper_bound({owner, 0, backlog.filed});
       next != lines_.end() && next->first < Key{owner, 1} &&
       precedes(*next->second, request.place);
       ++next) {
    backlog.filed = next->first.serial;
    if (!next->second->leaving) {
      file_by_size(*next->second, owner);
    }
  }
  return smallest(owner, request);
}

Block* IdleBlocks::take_gone(Key& cursor, bool users_too) noexcept {
  for (auto next = sizes_.lower_bound(std::max(cursor, Key{nobody}));
       next != sizes_.end() && next->first.owner == nobody; ++next) {
    if (Block* block = next->second; users_too || !block->source) {
      cursor = next->first;
      block->by_size.remove(sizes_);
      --leaving_;
      return block;
    }
  }
  return nullptr;
}

void IdleBlocks::mark_leaving(Block& block) noexcept {
  if (!std::exchange(block.leaving, true)) {
    ++leaving_;
  }
  block.by_size.remove(sizes_);
}

void IdleBlocks::drop_free(bool users_too) noexcept {
  for (auto next = sizes_.begin(); next != sizes_.end() && next->first.owner == anybody;) {
    if (Block& block = *next++->second; users_too || !block.source) {
      mark_leaving(block);
      file_by_size(block, nobody);
    }
  }
}

void IdleBlocks::evict() noexcept {
  line_up_recent();
  drop_free(true);
  for (const auto& [key, block] : lines_) {
    mark_leaving(*block);
  }
}

// Sweeps the line that `cursor` is in, and moves past it. Returns whether work still holds it up.
bool IdleBlocks::sweep_line(Key& cursor) noexcept {
  auto next = lines_.lower_bound({cursor.owner, cursor.group});
  cursor = after_line(cursor);
  while (next != lines_.end() && next->first < cursor) {
    Block& block = *next++->second;
    if (!is_over(block)) {
      return true;
    }
    end_wait(block);
    block.backlog->allowed_bytes = block.backlog->allowed_blocks = 0;
    file_by_size(block, block.leaving ? nobody : anybody);
    if (poisons_) {
      asan::poison(block.data, std::exchange(block.exposed, 0));
    }
  }
  return false;
}

void IdleBlocks::sweep_line_of(const Block& block) noexcept {
  Key line = block.in_line.key();
  sweep_line(line);
}

void IdleBlocks::sweep() noexcept {
  line_up_recent();
  for (Key cursor; const Block* head = next_head(cursor);) {
    sweep_line_of(*head);
  }
}

void IdleBlocks::sweep(const Backlog& backlog) noexcept {
  line_up_recent();
  for (Key cursor{address_of(&backlog)}; const Block* head = next_head(cursor);) {
    if (head->backlog.get() != &backlog) {
      return;
    }
    sweep_line_of(*head);
  }
}

void IdleBlocks::sweep_some(const Backlog& own) noexcept {
  if (const Block* head = oldest(own)) {
    sweep_line_of(*head);
  }
  const Key start = next_line_;
  bool wrapped = false;
  for (int stuck = 0; stuck < most_stuck_lines;) {
    const auto head = lines_.lower_bound(next_line_);
    if (wrapped && (head == lines_.end() || head->first >= start)) {
      return;
    }
    if (head == lines_.end()) {
      wrapped = true;
      next_line_ = {};
    } else {
      next_line_ = head->first;
      stuck += sweep_line(next_line_) ? 1 : 0;
    }
  }
}

const Block* IdleBlocks::oldest(const Backlog& backlog) const noexcept {
  return backlog.blocks > 0 ? lines_.lower_bound({address_of(&backlog)})->second : nullptr;
}

const Block* IdleBlocks::next_head(Key& cursor) const noexcept {
  const auto head = lines_.lower_bound(cursor);
  if (head == lines_.end()) {
    return nullptr;
  }
  cursor = after_line(head->first);
  return head->second;
}

}  // namespace shoal::runtime
