if(NOT TARGET shoal-cuda)
  return()
endif()
find_package(CUDAToolkit REQUIRED)

# The plugin's own host code, over the double in place of the vendor's libraries and compiler.
add_library(cuda_double SHARED double/runtime.cpp)
target_include_directories(cuda_double SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
add_library(cuda_double_plugin MODULE double/kernels.cpp double/libraries.cpp)
target_link_libraries(cuda_double_plugin PRIVATE shoal_cuda_host shoal_gpu_host shoal cuda_double)
target_compile_options(cuda_double_plugin PRIVATE -O1 -U_FORTIFY_SOURCE)  # it forbids jumps between stacks
target_link_options(cuda_double_plugin PRIVATE LINKER:--no-undefined)
set_target_properties(cuda_double_plugin PROPERTIES
  OUTPUT_NAME shoal-cuda LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(cuda_tests OBJECT cuda_test.cpp)
target_link_libraries(cuda_tests PUBLIC shoal_runtime_harness shoal_validation)
target_include_directories(cuda_tests SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

add_executable(test_cuda_double double_test.cpp)
target_link_libraries(test_cuda_double PRIVATE cuda_tests shoal_blas_fixture shoal_runtime_harness cuda_double)

# For a real card, in the GPU bundle.
add_executable(test_cuda)
target_link_libraries(test_cuda PRIVATE cuda_tests shoal_blas_fixture shoal_runtime_harness CUDA::cudart_static)

# on_double(NAME ENVIRONMENT COMMAND...)
function(on_double name environment)
  add_test(NAME ${name}.cuda_double COMMAND ${ARGN})
  set_tests_properties(${name}.cuda_double PROPERTIES LABELS cuda TIMEOUT 600
    ENVIRONMENT "SHOAL_DEVICE=cuda;SHOAL_PLUGIN_DIR=${CMAKE_CURRENT_BINARY_DIR};${environment}")
endfunction()

on_double(cuda "" test_cuda_double --gtest_filter=Cuda*)
on_double(routes SHOAL_CUDA_ROUTE=cublas test_cuda_double --gtest_filter=CudaRoutes.*)
on_double(runtime "" test_runtime)
on_double(blaspp "" test_blaspp)
on_double(check "" shoal_cli check)

# The real plugin loads without any library of NVIDIA's, and says what is missing.
add_test(NAME cuda.loads COMMAND shoal_cli devices)
set_tests_properties(cuda.loads PROPERTIES LABELS cuda
  PASS_REGULAR_EXPRESSION "\ncuda(:0 | +absent: [^\n]*NVIDIA driver)")
