#include "cpu/fused/program.hpp"

#include "ops/lowering/interner.hpp"
#include "support/fork.hpp"

#include <list>
#include <mutex>
#include <unordered_map>

namespace shoal::cpu {
namespace {

struct KeyHash {
  std::size_t operator()(const LaneProgram::Key& key) const {
    std::uint64_t hash = ops::mix(0, key.options.lines);
    for (const ops::Step& step : key.function->steps) {
      hash = ops::mix(ops::mix(hash, step.rows * 1021 + step.cols),
                      static_cast<Index>(step.bits[0] + static_cast<unsigned>(step.kind)));
    }
    return hash;
  }
};

class ProgramCache {
  using Key = LaneProgram::Key;
  using Held = std::shared_ptr<const LaneProgram>;

 public:
  Held find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = places_.find(key);
    if (found == places_.end()) {
      return nullptr;
    }
    entries_.splice(entries_.end(), entries_, found->second);
    return found->second->program;
  }

  void keep(const Key& key, const Held& program) {
    const Index bytes =
        program->bytes() + std::ssize(key.function->steps) * Index{sizeof(ops::Step)};
    std::list<Entry> own{{key, program, bytes}};
    const std::lock_guard lock(mutex_);
    if (bytes > LaneProgram::cache_bytes || !places_.try_emplace(key, own.begin()).second) {
      return;
    }
    entries_.splice(entries_.end(), own);
    for (bytes_ += bytes; bytes_ > LaneProgram::cache_bytes; entries_.pop_front()) {
      bytes_ -= entries_.front().bytes;
      places_.erase(entries_.front().key);
    }
  }

 private:
  struct Entry {
    Key key;
    Held program;
    Index bytes;
  };

  ForkSafeMutex mutex_;
  std::list<Entry> entries_;  // the one that was asked for last is at the back
  std::unordered_map<Key, std::list<Entry>::iterator, KeyHash> places_;
  Index bytes_ = 0;
};

}  // namespace

std::shared_ptr<const LaneProgram> LaneProgram::of(const Key& key) {
  auto& cache = immortal<ProgramCache>();
  auto program = cache.find(key);
  if (!program) {
    program = std::make_shared<const LaneProgram>(key);
    cache.keep(key, program);
  }
  return program;
}

LaneProgram::LaneProgram(const Key& key) : tape_(make_tape(*key.function, key.options)) {
  if (key.walk) {
    code_.emplace(generate(tape_, *key.walk, key.options.isa));
  }
}

Index LaneProgram::bytes() const {
  std::size_t words = tape_.prologue.capacity() + tape_.body.capacity();
  for (const Tape::Port& port : tape_.ports) {
    words += port.inputs.size() + port.outputs.size();
  }
  return static_cast<Index>(words * sizeof(Cell)) + (code_ ? code_->bytes() : 0) + 1024;
}

}  // namespace shoal::cpu
