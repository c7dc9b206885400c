#include "native/double.hpp"

#include "device/backend.hpp"

#include <cstdlib>
#include <utility>

namespace shoal {
namespace test {

void FakeStream::enqueue(std::function<void()> step) {
  const std::lock_guard lock{mutex};
  steps.push_back(std::move(step));
}

void FakeStream::run_to(std::size_t count) {
  const std::lock_guard lock{mutex};
  while (done < std::min(count, steps.size())) {
    steps[done++]();
  }
}

namespace {

thread_local int current = 0;

struct Marker final : backend::Marker {
  explicit Marker(std::shared_ptr<FakeStream> marked) : stream(std::move(marked)) {
    const std::lock_guard lock{stream->mutex};
    stream->enqueue([at = reached] { *at = backend::Clock::now(); });
    position = stream->steps.size();
  }

  bool ready() noexcept override { return time().has_value(); }
  void sync() override { stream->run_to(position); }
  std::optional<backend::Clock::time_point> time() noexcept override {
    const std::lock_guard lock{stream->mutex};
    return *reached;
  }

  std::shared_ptr<FakeStream> stream;
  std::size_t position = 0;
  std::shared_ptr<std::optional<backend::Clock::time_point>> reached =
      std::make_shared<std::optional<backend::Clock::time_point>>();
};

struct Stream final : backend::Stream {
  Stream(std::shared_ptr<FakeStream> given, int device) : fake(std::move(given)), index(device) {}

  void launch(std::shared_ptr<const backend::Work>, std::shared_ptr<backend::Permit>) override {
    throw Unsupported("the double runs only native bodies");
  }
  std::shared_ptr<backend::Marker> mark(backend::Timing) override {
    return std::make_shared<Marker>(fake);
  }
  bool wait(const std::shared_ptr<backend::Marker>&) override { return false; }
  void sync() override { fake->run_to(SIZE_MAX); }

  void* native(detail::Handle which) override {
    fake->device_was_current &= current == index;
    return which == detail::Handle::stream ? static_cast<void*>(fake.get())
           : which == detail::Handle::blas ? &fake->blas
                                           : &fake->sparse;
  }

  std::shared_ptr<FakeStream> fake;
  int index;
};

struct Device final : backend::DiscreteDevice {
  explicit Device(int given) : index(given) {}

  [[nodiscard]] DeviceInfo info() const override { return {}; }
  [[nodiscard]] Support support(Precision) const override { return Support::none; }
  [[nodiscard]] MemoryInfo memory() const override { return {1000, 1000, true}; }
  void* allocate(Index bytes, MemoryKind) override { return std::malloc(bytes); }
  void deallocate(void* memory, Index, MemoryKind) noexcept override { std::free(memory); }
  [[nodiscard]] std::string kernel_name(const backend::Work&) const override { return "nothing"; }

  std::intptr_t make_current() override { return std::exchange(current, index); }
  void restore(std::intptr_t previous) noexcept override { current = static_cast<int>(previous); }
  [[nodiscard]] bool is_current() const override { return current == index; }

  std::unique_ptr<backend::Stream> make_stream() override {
    return std::make_unique<Stream>(std::make_shared<FakeStream>(), index);
  }
  std::unique_ptr<backend::Stream> adopt_stream(void* native) override {
    const std::shared_ptr<FakeStream> borrowed{std::shared_ptr<void>{},
                                               static_cast<FakeStream*>(native)};
    return std::make_unique<Stream>(borrowed, index);
  }
  [[nodiscard]] bool owns(const void*) const noexcept override { return false; }
  [[nodiscard]] std::optional<MemoryKind> foreign_kind(const void*) const override {
    return std::nullopt;
  }
  void transfer(const ops::Copy&) override { throw Unsupported("the double owns no memory"); }
  void transfer(const ops::Level1&, std::span<std::byte>) override { transfer({}); }
  [[nodiscard]] bool reaches(const DiscreteDevice* peer, ops::Copying) const override {
    return peer == nullptr;
  }

  int index;
};

struct Backend final : backend::Backend {
  [[nodiscard]] int count() const override { return 2; }
  std::unique_ptr<backend::Device> open(int index) override {
    return std::make_unique<Device>(index);
  }
};

}  // namespace
}  // namespace test

std::unique_ptr<backend::Backend> backend::load_plugin(DeviceType /*type*/) {
  return std::make_unique<test::Backend>();
}

}  // namespace shoal
