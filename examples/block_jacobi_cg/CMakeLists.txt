add_library(shoal_block_jacobi STATIC cg.cpp device_matrix.cpp preconditioner.cpp system.cpp)
target_include_directories(shoal_block_jacobi PUBLIC .)
target_link_libraries(shoal_block_jacobi
  PUBLIC shoal::shoal shoal_matrix_market PRIVATE fmt::fmt-header-only ${CMAKE_DL_LIBS})
set_target_properties(shoal_block_jacobi PROPERTIES UNITY_BUILD ON)

add_executable(block_jacobi_cg main.cpp)
target_link_libraries(block_jacobi_cg PRIVATE shoal_block_jacobi fmt::fmt-header-only)

if(TARGET shoal::mpi)
  add_executable(block_jacobi_cg_mpi main_mpi.cpp)
  target_link_libraries(block_jacobi_cg_mpi PRIVATE shoal_block_jacobi shoal::mpi fmt::fmt-header-only)
endif()

if(TARGET shoal-cuda)
  find_package(CUDAToolkit REQUIRED)
  target_sources(shoal_block_jacobi PRIVATE product_cuda.cpp)
  target_include_directories(shoal_block_jacobi SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(shoal_block_jacobi PRIVATE WITH_CUDA)
endif()

if(TARGET shoal_sycl)
  get_target_property(icpx shoal_sycl COMPILE_COMMAND)
  set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libblock_jacobi_sycl.so)
  add_custom_command(OUTPUT ${module} DEPENDS product_sycl.cpp device_matrix.hpp VERBATIM
    COMMAND ${icpx} -std=c++20 -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR}/../matrix_market
      -shared ${CMAKE_CURRENT_SOURCE_DIR}/product_sycl.cpp -o ${module}
    COMMENT "Compiling the example's kernel for SYCL")
  add_custom_target(block_jacobi_sycl ALL DEPENDS ${module})  # loaded only on a SYCL device
  target_compile_definitions(shoal_block_jacobi PRIVATE WITH_SYCL)
endif()
