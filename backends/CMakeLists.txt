add_subdirectory(cpu/simd)

shoal_add_part(shoal_cpu cpu/*.cpp cpu/linalg/*.cpp cpu/multiply/*.cpp cpu/triangular/*.cpp
  cpu/vector/*.cpp cpu/code/executable.cpp cpu/code/kernel_cache.cpp)
# A vector load of two fields that were just stored waits for all the arithmetic before it.
target_compile_options(shoal_cpu PRIVATE -fno-tree-slp-vectorize ${SHOAL_INLINE_FREELY})
set_source_files_properties(cpu/vector/accumulate.cpp PROPERTIES
  COMPILE_OPTIONS -ftree-slp-vectorize SKIP_UNITY_BUILD_INCLUSION ON)  # there the fields are numbers

if(SHOAL_HOST_BLAS)
  set(BLA_SIZEOF_INTEGER 4)
  find_package(BLAS REQUIRED)
  target_sources(shoal_cpu PRIVATE cpu/host_blas/host_blas.cpp)
  target_link_libraries(shoal_cpu PUBLIC BLAS::BLAS)
  target_link_libraries(shoal PRIVATE BLAS::BLAS)
else()
  target_sources(shoal_cpu PRIVATE cpu/host_blas/host_blas_none.cpp)
endif()

shoal_add_whole_part(shoal_cpu_decompose cpu/decompose/*.cpp)
shoal_add_whole_part(shoal_cpu_fused cpu/fused/*.cpp)
shoal_add_whole_part(shoal_cpu_tapes cpu/fused/tape/*.cpp)
if(SHOAL_MACHINE_CODE)
  shoal_add_whole_part(shoal_cpu_generator cpu/fused/generator/*.cpp cpu/code/x86/*.cpp)
  target_include_directories(shoal_cpu_generator SYSTEM PRIVATE ${SHOAL_XBYAK_INCLUDE_DIR})
else()
  target_sources(shoal_cpu PRIVATE cpu/code/none.cpp)
endif()

shoal_add_whole_part(shoal_reference reference/*.cpp)
shoal_add_whole_part(shoal_sim sim/*.cpp sim/*/*.cpp)

include(${PROJECT_SOURCE_DIR}/cmake/Plugins.cmake)
add_subdirectory(gpu/planner)
add_subdirectory(gpu/cuda_hip)
add_subdirectory(gpu/sycl)
add_subdirectory(metal)
