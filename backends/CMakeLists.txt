# Only Highway's headers are used; cpu/kernels/targets.hpp says why.
find_path(SHOAL_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED DOC "The folder that holds hwy/highway.h")

# Unoptimised, a register tile is a hundred times slower. -O3 would unroll loops that run twice.
set(kernel_optimisation -O2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # With generic tuning g++ parks addresses in vector and mask registers, which is slow on AMD too.
  list(APPEND kernel_optimisation -mtune=icelake-server)
endif()
if(SHOAL_SANITIZE)
  # With a check on every pointer, unrolled tiles are slow to compile.
  set(kernel_optimisation -O1 -g0 -fno-sanitize=null,alignment,pointer-overflow,object-size,bounds)
endif()

if(SHOAL_SANITIZE MATCHES thread)
  # Threads meet in the same places on every instruction set.
  list(APPEND kernel_optimisation -DSHOAL_BASELINE_ONLY)
endif()

function(shoal_add_kernels name source)
  shoal_add_part(shoal_kernels_${name} cpu/kernels/${source})
  target_include_directories(shoal_kernels_${name} SYSTEM PRIVATE ${SHOAL_HIGHWAY_INCLUDE_DIR})
  target_compile_options(shoal_kernels_${name} PRIVATE -fno-strict-aliasing ${kernel_optimisation})
endfunction()

# One object for each element type, so that they compile side by side.
foreach(element f32=float f64=double c32=std::complex<float> c64=std::complex<double>)
  string(REPLACE "=" ";" element ${element})
  list(GET element 0 name)
  list(GET element 1 type)
  shoal_add_kernels(${name} kernels.cpp)
  target_compile_definitions(shoal_kernels_${name} PRIVATE "SHOAL_ELEMENT=${type}")
endforeach()

shoal_add_kernels(lanes lanes.cpp)
shoal_add_kernels(convert convert.cpp)
if(NOT SHOAL_SANITIZE)
  target_compile_options(shoal_kernels_convert PRIVATE -O3)
endif()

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

shoal_add_part(shoal_reference
  reference/backend.cpp
  reference/lapack.cpp
  reference/level1.cpp
  reference/level3.cpp)

shoal_add_part(shoal_sim
  sim/arena.cpp
  sim/backend.cpp
  sim/footprint.cpp
  sim/history.cpp
  sim/inspection.cpp
  sim/ledger.cpp
  sim/monitor.cpp
  sim/order.cpp
  sim/permit.cpp
  sim/range.cpp
  sim/report.cpp
  sim/settings.cpp
  sim/stream.cpp
  sim/watch.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/Plugins.cmake)
add_subdirectory(kernels)
add_subdirectory(cuda_hip)
add_subdirectory(sycl)

