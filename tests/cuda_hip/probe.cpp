// cuda_probe: the GPU bundle's first step. It says what it is about to try, so that the last line
// of its output names what failed or hung.

#include <shoal/shoal.hpp>

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <vector>

namespace {

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace

int main() try {
  say("opening the card");
  const shoal::Device card = shoal::Device::open("cuda");
  say("note: " + card.description() + "; " + card.info().driver.value_or(""));

  say("making a context and loading the kernels");
  shoal::Queue queue{card};
  shoal::Buffer<float> x{queue, 2};
  std::vector<float> values{1, 2};
  const auto require = [&](const std::vector<float>& right) {
    queue.copy(x.data(), values.data(), 2);
    queue.sync();
    if (values != right) {
      throw std::runtime_error("the card gave wrong numbers back");
    }
  };

  say("copying to the card and back");
  queue.copy(values.data(), x.data(), 2);
  queue.sync();
  values = {0, 0};
  require({1, 2});

  say("running a kernel");
  scal(queue, 3, shoal::column(x.data(), 2));
  require({3, 6});
  say("CUDA works");
} catch (const std::exception& error) {
  say(error.what());
  return 1;
}
