if(SHOAL_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
shoal_wants_plugin(wanted SHOAL_CUDA "${CUDAToolkit_FOUND}" "put nvcc of CUDA 12 or 13 on the PATH")
if(NOT wanted)
  return()
endif()

# A card runs the code of its major generation, so sm_80 also serves sm_86 and sm_89.
set(known 75 80 90)
if(CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  list(APPEND known 100 120)
endif()
set(SHOAL_CUDA_ARCHITECTURES "${known}" CACHE STRING "The generations to compile for, oldest first")
list(GET SHOAL_CUDA_ARCHITECTURES 0 oldest)
list(JOIN SHOAL_CUDA_ARCHITECTURES ",sm_" machine_code)

shoal_add_plugin_part(shoal_cuda_host ${common_sources} libraries.cpp properties.cpp runtime.cpp)
target_include_directories(shoal_cuda_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(shoal_cuda_host PRIVATE SHOAL_OLDEST_ARCHITECTURE=${oldest})
set_target_properties(shoal_cuda_host PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# The kernels use nothing that is newer than the oldest generation, so one PTX serves all, and later
# cards too. A spill counts as a warning.
add_custom_command(OUTPUT kernels.o DEPENDS ${kernel_source} DEPFILE kernels.d VERBATIM
  COMMAND ${shoal_keep_warnings} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 -lineinfo --expt-relaxed-constexpr
    -gencode arch=compute_${oldest},code=[sm_${machine_code},compute_${oldest}]
    -Xcompiler -fPIC,-fvisibility=hidden -Xptxas --warn-on-spills -Xfatbin -compress-all
    "$<$<BOOL:${SHOAL_WERROR}>:--Werror;all-warnings>"
    ${kernel_includes} -MD -MF kernels.d -c ${kernel_source} -o kernels.o
  COMMAND_EXPAND_LISTS COMMENT "Compiling the kernels for CUDA")

# With the static runtime a plugin needs no library of NVIDIA's to load, and can say what is missing.
add_library(shoal_nvidia_kernels STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
set_target_properties(shoal_nvidia_kernels PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(shoal_nvidia_kernels INTERFACE CUDA::cudart_static)

shoal_add_plugin(cuda ${loader_source})
target_link_libraries(shoal-cuda PRIVATE shoal_cuda_host shoal_gpu_host shoal_nvidia_kernels)
set_target_properties(shoal-cuda PROPERTIES INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
