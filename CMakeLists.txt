cmake_minimum_required(VERSION 3.22)

include(${CMAKE_CURRENT_LIST_DIR}/cmake/Version.cmake)
project(shoal
  VERSION ${SHOAL_VERSION}
  DESCRIPTION "A device layer with asynchronous BLAS for batches of small matrices"
  LANGUAGES CXX)

option(SHOAL_BUILD_CLI "Build the shoal command" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_BUILD_TESTS "Build the tests" OFF)
option(SHOAL_BUILD_BENCH "Build the benchmarks, which need the peers' libraries" OFF)
option(SHOAL_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
option(SHOAL_HWLOC "Read the topology with hwloc; without it locality is unknown" ON)
option(SHOAL_HOST_BLAS "Hand large items on the CPU to the BLAS that CMake finds" OFF)
set(SHOAL_CUDA AUTO CACHE STRING "Build the CUDA plugin: ON, OFF, or AUTO if nvcc is found")
set(SHOAL_SYCL AUTO CACHE STRING "Build the SYCL plugin: ON, OFF, or AUTO if icpx is found")
option(SHOAL_WERROR "Treat warnings as errors" OFF)
set(SHOAL_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize: address,undefined or thread")
option(SHOAL_SANITIZE_KERNELS "Whether those also cover the CPU's kernels, which is slow" ON)
set(SHOAL_TOOLCHAINS "" CACHE PATH "The folder into which ./dev setup put optional toolchains")

include(GNUInstallDirs)
include(cmake/Settings.cmake)

add_subdirectory(src)
add_subdirectory(backends)

add_subdirectory(validation)
add_subdirectory(cli)
if(SHOAL_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(SHOAL_BUILD_BENCH)
  add_subdirectory(bench)
endif()
if(SHOAL_INSTALL)
  include(cmake/Install.cmake)
endif()
if(SHOAL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
