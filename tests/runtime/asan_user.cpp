// A user's program under AddressSanitizer. Each case runs in a child, which the sanitizer must end
// if the case has a bug, and only then.

#include <shoal/shoal.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <future>
#include <string>

extern "C" void __asan_set_error_report_callback(  // NOLINT(readability-identifier-naming)
    void (*callback)(const char*));

namespace {

using shoal::Buffer;
using shoal::Index;
using shoal::MemoryKind;
using shoal::Queue;

constexpr int reported = 42;

struct Setting {
  Index bytes;
  MemoryKind kind;
};

void touch(char* byte) { *static_cast<volatile char*>(byte) = 1; }

/// Blocks a queue until it is opened.
class Gate {
 public:
  explicit Gate(Queue& queue) {
    queue.call([opened = open_.get_future()] { opened.wait(); });
  }
  void open() { open_.set_value(); }

 private:
  std::promise<void> open_;
};

char* released(Queue& queue, Setting with) {
  return Buffer<char>{queue, with.bytes, with.kind}.data();
}

void overrun(Queue& queue, Setting with) {
  Buffer<char> x{queue, with.bytes, with.kind};
  touch(x.data() + with.bytes);
}

void overrun_of_a_block_that_was_larger(Queue& queue, Setting with) {
  Gate gate{queue};
  released(queue, with);
  Buffer<char> x{queue, with.bytes - 8, with.kind};
  queue.call([&] { touch(x.data() + x.size()); });
  gate.open();
  queue.sync();
}

void use_after_release(Queue& queue, Setting with) { touch(released(queue, with)); }

void use_after_the_block_was_reused(Queue& queue, Setting with) {
  char* stale = released(queue, with);
  const Buffer<char> next{queue, with.bytes, with.kind};
  touch(stale);
}

void use_by_later_work(Queue& queue, Setting with) {
  Gate gate{queue};
  queue.call([stale = released(queue, with)] { touch(stale); });
  gate.open();
  queue.sync();
}

void use_after_an_event(Queue& queue, Setting with) {
  Gate gate{queue};
  char* stale = released(queue, with);
  const shoal::Event event = queue.record();
  gate.open();
  event.sync();
  touch(stale);
}

void legal_uses(Queue& queue, Setting with) {
  const auto use = [&](Index bytes) {
    Buffer<char> x{queue, bytes, with.kind};
    queue.fill(x.data(), bytes, 1);
    queue.call([data = x.data(), bytes] { std::memset(data, 2, bytes); });
  };
  for (const bool caching : {true, false}) {
    queue.pool(with.kind).set_caching(caching);
    Gate gate{queue};
    for (const Index bytes : {with.bytes - 8, with.bytes, with.bytes - 16}) {
      use(bytes);
    }
    queue.fork(2);
    queue.revolve();
    use(with.bytes);
    queue.join();
    const shoal::Plan plan = queue.plan([&] { use(with.bytes); });
    queue.run(plan);
    gate.open();
    queue.sync();
    queue.run(plan);
    use(with.bytes);
  }
  queue.sync();
}

// Under a limit a smaller buffer has to take a block whose pending work uses all of it.
void legal_reuse_at_the_limit(Queue& queue, Setting with) {
  Gate gate{queue};
  {
    Buffer<char> x{queue, with.bytes};
    queue.call([data = x.data(), with] { std::memset(data, 2, with.bytes); });
  }
  queue.pool().set_limit(queue.pool().stats().reserved);
  const Buffer<char> smaller{queue, with.bytes - 8};
  gate.open();
  queue.sync();
}

void legal_use_of_returned_memory(Queue& queue, Setting with) {
  struct Scrubbing : shoal::Allocator {
    void* allocate(Index bytes, MemoryKind /*kind*/) override { return std::malloc(bytes); }
    void deallocate(void* memory, Index bytes, MemoryKind /*kind*/) noexcept override {
      std::memset(memory, 0, bytes);
      touch(static_cast<char*>(memory));
      std::free(memory);
    }
  };
  Queue own{queue.device(), std::make_shared<Scrubbing>()};
  legal_uses(own, with);
}

struct Case {
  const char* name;
  void (*run)(Queue&, Setting);
  bool has_bug;
};

bool behaves(const Case& test, Setting with) {
  const pid_t child = fork();
  if (child == 0) {
    if (test.has_bug) {
      close(STDERR_FILENO);
    }
    __asan_set_error_report_callback([](const char*) { _exit(reported); });
    Queue queue{shoal::Device::host()};
    test.run(queue, with);
    _exit(EXIT_SUCCESS);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return WIFEXITED(status) && WEXITSTATUS(status) == (test.has_bug ? reported : EXIT_SUCCESS);
}

}  // namespace

// Naming the frames of a report takes far longer than the rest.
extern "C" const char* __asan_default_options() {  // NOLINT(readability-identifier-naming)
  return "symbolize=0";
}

int main() {
  int failures = 0;
  for (const Case& test : {
           Case{"overrun", overrun, true},
           Case{"overrun of a block that was larger", overrun_of_a_block_that_was_larger, true},
           Case{"use after release", use_after_release, true},
           Case{"use after the block was reused", use_after_the_block_was_reused, true},
           Case{"use by later work", use_by_later_work, true},
           Case{"use after an event", use_after_an_event, true},
           Case{"legal uses", legal_uses, false},
           Case{"legal reuse at the limit", legal_reuse_at_the_limit, false},
           Case{"legal use of returned memory", legal_use_of_returned_memory, false},
       }) {
    // With and without slack, from malloc and from a mapping.
    for (const Index bytes : {100, 1024, 2 << 20, (2 << 20) + 100}) {
      for (const MemoryKind kind : {MemoryKind::device, MemoryKind::pinned}) {
        if (!behaves(test, {bytes, kind})) {
          std::printf("failed: %s, with %s bytes of %s memory\n", test.name,
                      std::to_string(bytes).c_str(), to_string(kind).c_str());
          std::fflush(stdout);
          ++failures;
        }
      }
    }
  }
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
