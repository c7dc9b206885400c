find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(peers)

add_library(shoal_comparison STATIC comparison.cpp json.cpp options.cpp report.cpp suites.cpp)
target_include_directories(shoal_comparison PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(shoal_comparison PRIVATE -O1)
set_target_properties(shoal_comparison shoal_peers PROPERTIES UNITY_BUILD ON)
target_link_libraries(shoal_comparison PUBLIC shoal_measure PRIVATE fmt::fmt-header-only)

add_executable(shoal-bench-peers main.cpp)
target_compile_options(shoal-bench-peers PRIVATE -O0)  # it is mostly CLI11
target_link_libraries(shoal-bench-peers PRIVATE shoal_comparison shoal_peers CLI11::CLI11)

if(TARGET shoal-cuda)
  find_package(CUDAToolkit REQUIRED)
  # Its parts that need no card, and so have tests.
  add_library(shoal_gpu_cells STATIC cuda/cell.cpp cuda/decomposition_job.cpp cuda/hard_inputs.cpp
    cuda/routes_file.cpp cuda/sectors.cpp)
  target_include_directories(shoal_gpu_cells PUBLIC .)
  target_compile_options(shoal_gpu_cells PRIVATE -O1)
  target_link_libraries(shoal_gpu_cells PUBLIC shoal_measure PRIVATE fmt::fmt-header-only)

  add_executable(shoal-bench-cuda cuda/contest.cpp cuda/main.cpp cuda/routes.cpp cuda/tables.cpp)
  target_compile_options(shoal-bench-cuda PRIVATE -O1)
  target_link_libraries(shoal-bench-cuda PRIVATE shoal_gpu_cells fmt::fmt-header-only
    CUDA::cublas CUDA::cusolver)
  set_target_properties(shoal_gpu_cells shoal-bench-cuda PROPERTIES UNITY_BUILD ON)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/MpiFlavours.cmake)
foreach(flavour ${SHOAL_MPI_FLAVOURS})
  shoal_add_mpi_program(shoal-bench-mpi ${flavour} mpi.cpp)
  set_target_properties(shoal-bench-mpi.${flavour} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()

add_subdirectory(overheads)

find_package(Eigen3 3.4 REQUIRED NO_MODULE)
# Without -ffp-contract, strict C++ would keep Eigen's scalar code from fused multiply-adds.
set(eigen_at_its_best -O3 -march=native -ffp-contract=fast)

# shoal_compile_as_eigen_peer(TARGET ELEMENT OPTION...): it sees none of Shoal's headers, so that
# no change to the library compiles it again.
function(shoal_compile_as_eigen_peer target element)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/bench)
  target_compile_definitions(${target} PRIVATE "SHOAL_ELEMENT=${element}" NDEBUG EIGEN_DONT_PARALLELIZE)
  target_compile_features(${target} PRIVATE cxx_std_20)
  # g++ 12 finds uninitialised values in its own AVX-512 header.
  target_compile_options(${target} PRIVATE -Wno-maybe-uninitialized ${ARGN})
  target_link_libraries(${target} PRIVATE Eigen3::Eigen)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_subdirectory(decompositions)
add_subdirectory(jobs)
add_subdirectory(layers)
