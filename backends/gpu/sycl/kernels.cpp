// The kernels' dialect, in SYCL.

#include "gpu/sycl/kernels.hpp"

#include "gpu/kernels/catalogue.hpp"

namespace shoal::sycl_backend {

struct WorkGroup {
  sycl::nd_item<1> item;

  [[nodiscard]] int thread() const { return static_cast<int>(item.get_local_id(0)); }
  void barrier() const { sycl::group_barrier(item.get_group()); }
  [[nodiscard]] bool any(bool mine) const {
    barrier();  // a group algorithm need not order memory
    return sycl::any_of_group(item.get_group(), mine);
  }
};

template <class K>
struct Entry {
  gpu::Arguments arguments;
  sycl::local_accessor<typename K::Shared, 1> shared;

  [[sycl::reqd_work_group_size(K::threads)]] void operator()(sycl::nd_item<1> item) const {
    gpu::run_blocks<K>(WorkGroup{item}, shared[0], arguments, static_cast<Index>(item.get_group(0)),
                       static_cast<Index>(item.get_group_range(0)));
  }
};

void start_kernel(sycl::queue& queue, const gpu::Launch& launch) {
  const auto groups = static_cast<std::size_t>(std::min(launch.arguments.blocks, gpu::most_blocks));
  gpu::visit_kernel(launch.kernel, launch.type, [&]<class K>(gpu::KernelTag<K>) {
    queue.submit([&](sycl::handler& handler) {
      handler.parallel_for(sycl::nd_range<1>{groups * K::threads, K::threads},
                           Entry<K>{launch.arguments, {1, handler}});
    });
  });
}

}  // namespace shoal::sycl_backend
