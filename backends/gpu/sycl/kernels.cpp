// The kernels' dialect, in SYCL. It is compiled once for each `Form`.

#include "gpu/sycl/kernels.hpp"

#include "gpu/kernels/catalogue.hpp"

namespace shoal::sycl_backend {

constexpr Form form = SHOAL_SYCL_FOR_CPU ? Form::cpu : Form::gpu;

template <Form Which>
struct WorkGroup : gpu::PlainMemory {
  sycl::nd_item<1> item;

  // SYCL does not say which work-items share a sub-group, so the threads are numbered by those.
  // Blocks and sub-groups are powers of two, so each is whole unless it is the only one.
  [[nodiscard]] int thread() const {
    const sycl::sub_group own = item.get_sub_group();
    return static_cast<int>(Which == Form::cpu ? item.get_local_id(0)
                                               : own.get_group_linear_id() * sub_group() +
                                                     own.get_local_linear_id());
  }
  void barrier() const { sycl::group_barrier(item.get_group()); }
  [[nodiscard]] bool any(bool mine) const {
    barrier();  // a group algorithm need not order memory
    return sycl::any_of_group(item.get_group(), mine);
  }

  [[nodiscard]] int sub_group() const {
    return Which == Form::cpu ? 1 : static_cast<int>(item.get_sub_group().get_max_local_range()[0]);
  }
  void sub_group_barrier() const { sycl::group_barrier(item.get_sub_group()); }
  [[nodiscard]] unsigned shuffle(unsigned word, int from, int width) const {
    const sycl::sub_group own = item.get_sub_group();
    return sycl::select_from_group(own, word,
                                   (static_cast<int>(own.get_local_linear_id()) & -width) + from);
  }
  [[nodiscard]] unsigned shuffle_xor(unsigned word, int distance) const {
    return sycl::permute_group_by_xor(item.get_sub_group(), word, distance);
  }
  [[nodiscard]] bool any_in_sub_group(bool mine) const {
    return sycl::any_of_group(item.get_sub_group(), mine);
  }
};

template <class K, Form Which>
struct Entry {
  gpu::Arguments arguments;
  sycl::local_accessor<typename K::Shared, 1> shared;

  [[sycl::reqd_work_group_size(K::threads)]] void operator()(
      [[maybe_unused]] sycl::nd_item<1> item) const {
#ifdef __SYCL_DEVICE_ONLY__  // a copy for the host would never run
    gpu::run_blocks<K>(WorkGroup<Which>{{}, item}, shared[0], arguments,
                       static_cast<Index>(item.get_group(0)),
                       static_cast<Index>(item.get_group_range(0)));
#endif
  }
};

template <Form Which>
void start_kernel(sycl::queue& queue, const gpu::Launch& launch) {
  const auto groups = static_cast<std::size_t>(std::min(launch.arguments.blocks, gpu::most_blocks));
  gpu::visit_kernel(launch.kernel, launch.type, [&]<class K>(gpu::KernelTag<K>) {
    queue.submit([&](sycl::handler& handler) {
      handler.parallel_for(sycl::nd_range<1>{groups * K::threads, K::threads},
                           Entry<K, Which>{launch.arguments, {1, handler}});
    });
  });
}

template void start_kernel<form>(sycl::queue& queue, const gpu::Launch& launch);

}  // namespace shoal::sycl_backend
