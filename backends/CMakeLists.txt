add_subdirectory(cpu/kernels)

shoal_add_part(shoal_cpu
  cpu/backend.cpp
  cpu/compute.cpp
  cpu/isa.cpp
  cpu/lapack.cpp
  cpu/level1.cpp
  cpu/lookahead.cpp
  cpu/multiply_large.cpp
  cpu/multiply_small.cpp
  cpu/multiply_vector.cpp
  cpu/schedule.cpp
  cpu/scratch.cpp
  cpu/triangular.cpp)
# A vector load of two fields that were just stored waits for all the arithmetic before it.
target_compile_options(shoal_cpu PRIVATE -fno-tree-slp-vectorize)

if(SHOAL_HOST_BLAS)
  set(BLA_SIZEOF_INTEGER 4)
  find_package(BLAS REQUIRED)
  target_sources(shoal_cpu PRIVATE cpu/host_blas.cpp)
  target_link_libraries(shoal_cpu PUBLIC BLAS::BLAS)
  target_link_libraries(shoal PRIVATE BLAS::BLAS)
else()
  target_sources(shoal_cpu PRIVATE cpu/host_blas_none.cpp)
endif()

shoal_add_whole_part(shoal_reference
  reference/backend.cpp
  reference/lapack.cpp
  reference/level1.cpp
  reference/level3.cpp)

shoal_add_whole_part(shoal_sim
  sim/arena.cpp
  sim/arena_protection.cpp
  sim/backend.cpp
  sim/caller.cpp
  sim/digest.cpp
  sim/entry.cpp
  sim/footprint.cpp
  sim/history.cpp
  sim/holds.cpp
  sim/inspection.cpp
  sim/kernel_check.cpp
  sim/lease.cpp
  sim/ledger.cpp
  sim/locator.cpp
  sim/monitor.cpp
  sim/order.cpp
  sim/pattern.cpp
  sim/permit.cpp
  sim/range.cpp
  sim/report.cpp
  sim/seal.cpp
  sim/settings.cpp
  sim/stream.cpp
  sim/timeline.cpp
  sim/watch.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/Plugins.cmake)
add_subdirectory(kernels)
add_subdirectory(cuda_hip)
add_subdirectory(sycl)
add_subdirectory(metal)
