find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# Debian keeps each threading flavour of OpenBLAS in a folder of its own; the OpenMP one is wanted.
find_library(SHOAL_OPENBLAS_LIBRARY NAMES openblas PATH_SUFFIXES openblas-openmp REQUIRED
  DOC "The OpenBLAS shared library that shoal-bench-peers loads by default")

add_library(shoal_peers STATIC
  blas_loop.cpp comparison.cpp openblas.cpp report.cpp shared_library.cpp)
target_include_directories(shoal_peers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_peers
  PUBLIC shoal_measure
  PRIVATE fmt::fmt-header-only OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

add_executable(shoal-bench-peers main.cpp)
target_compile_definitions(shoal-bench-peers PRIVATE
  SHOAL_OPENBLAS_LIBRARY="${SHOAL_OPENBLAS_LIBRARY}")
target_link_libraries(shoal-bench-peers PRIVATE shoal_peers CLI11::CLI11)

add_executable(shoal-bench-vectors vectors.cpp)
target_compile_definitions(shoal-bench-vectors PRIVATE
  SHOAL_OPENBLAS_LIBRARY="${SHOAL_OPENBLAS_LIBRARY}")
target_link_libraries(shoal-bench-vectors PRIVATE shoal_peers fmt::fmt-header-only OpenMP::OpenMP_CXX)

if(TARGET shoal-cuda)
  find_package(CUDAToolkit REQUIRED)
  add_executable(shoal-bench-cuda cuda/contest.cpp cuda/main.cpp)
  target_include_directories(shoal-bench-cuda PRIVATE .)
  target_compile_options(shoal-bench-cuda PRIVATE -O1)
  target_link_libraries(shoal-bench-cuda PRIVATE shoal_measure fmt::fmt-header-only CUDA::cublas)
endif()

add_subdirectory(overheads)
