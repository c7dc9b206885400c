// A kernel of your own between Shoal's calls, on one queue: a small dense layer, ReLU(W x), for a
// batch of inputs.

#include <shoal/shoal.hpp>

#include <cstdio>
#include <exception>
#include <stdexcept>

__global__ void relu(float* values, shoal::Index count) {
  const shoal::Index i = shoal::Index{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) {
    values[i] = fmaxf(values[i], 0);
  }
}

int main() try {
  constexpr shoal::Index width = 16;
  constexpr shoal::Index items = 1000;
  shoal::Queue queue{shoal::Device::open("cuda")};
  shoal::Buffer<float> weights{queue, width * width}, x{queue, width * items},
      y{queue, width * items}, sum{queue, 1};
  queue.fill(weights.data(), weights.size(), 0.25);
  queue.fill(x.data(), x.size() / 2, 1);
  queue.fill(x.data() + x.size() / 2, x.size() / 2, -1);

  const auto columns = [&](float* data) {
    return shoal::strided(shoal::column(data, width), width, items);
  };
  shoal::gemv(queue, 1, shoal::col_major(weights.data(), width, width), columns(x.data()), 0,
              columns(y.data()));

  // The body runs on the host with the card current, and launches into the queue's stream.
  queue.run("relu", shoal::on_cuda([values = y.span()](shoal::CudaContext& cuda) {
              const auto blocks = static_cast<unsigned>((values.size() + 255) / 256);
              relu<<<blocks, 256, 0, cuda.stream()>>>(values.data(), std::ssize(values));
              if (const cudaError_t status = cudaGetLastError(); status != cudaSuccess) {
                throw std::runtime_error(cudaGetErrorString(status));
              }
            }),
            shoal::reads(y.span()), shoal::writes(y.span()));

  float total = 0;
  shoal::asum(queue, shoal::column(y.data(), y.size()), sum.span());
  queue.copy(sum.data(), &total, 1);
  queue.sync();

  constexpr float expected = 4.0F * width * items / 2;
  std::printf("the outputs add up to %g, and should to %g\n", total, expected);
  return total == expected ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "cuda_kernel: %s\n", error.what());
  return 1;
}
