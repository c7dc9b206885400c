add_subdirectory(cpu/simd)

shoal_add_part(shoal_cpu
  cpu/backend.cpp
  cpu/compute.cpp
  cpu/isa.cpp
  cpu/linalg/lapack.cpp
  cpu/multiply/column.cpp
  cpu/multiply/large.cpp
  cpu/multiply/lookahead.cpp
  cpu/multiply/small.cpp
  cpu/schedule.cpp
  cpu/scratch.cpp
  cpu/triangular/triangular.cpp
  cpu/vector/level1.cpp)
# A vector load of two fields that were just stored waits for all the arithmetic before it.
target_compile_options(shoal_cpu PRIVATE -fno-tree-slp-vectorize)

if(SHOAL_HOST_BLAS)
  set(BLA_SIZEOF_INTEGER 4)
  find_package(BLAS REQUIRED)
  target_sources(shoal_cpu PRIVATE cpu/multiply/host_blas.cpp)
  target_link_libraries(shoal_cpu PUBLIC BLAS::BLAS)
  target_link_libraries(shoal PRIVATE BLAS::BLAS)
else()
  target_sources(shoal_cpu PRIVATE cpu/multiply/host_blas_none.cpp)
endif()

shoal_add_whole_part(shoal_reference
  reference/backend.cpp
  reference/lapack.cpp
  reference/level1.cpp
  reference/level3.cpp)

shoal_add_whole_part(shoal_sim
  sim/backend.cpp
  sim/checks/entry.cpp
  sim/checks/footprint.cpp
  sim/checks/inspection.cpp
  sim/checks/kernel_check.cpp
  sim/checks/locator.cpp
  sim/checks/pattern.cpp
  sim/memory/arena.cpp
  sim/memory/arena_protection.cpp
  sim/memory/digest.cpp
  sim/memory/holds.cpp
  sim/memory/ledger.cpp
  sim/memory/range.cpp
  sim/memory/seal.cpp
  sim/monitor.cpp
  sim/order/history.cpp
  sim/order/lease.cpp
  sim/order/order.cpp
  sim/order/timeline.cpp
  sim/permit.cpp
  sim/reports/caller.cpp
  sim/reports/report.cpp
  sim/reports/watch.cpp
  sim/settings.cpp
  sim/stream.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/Plugins.cmake)
add_subdirectory(gpu/planner)
add_subdirectory(gpu/cuda_hip)
add_subdirectory(gpu/sycl)
add_subdirectory(metal)
