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

shoal_add_plugin_part(shoal_cuda_host
  backend.cpp device.cpp graph.cpp handles.cpp properties.cpp routing.cpp stream.cpp)
target_include_directories(shoal_cuda_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_compile_definitions(shoal_cuda_host PRIVATE SHOAL_OLDEST_ARCHITECTURE=${oldest})
set_target_properties(shoal_cuda_host PROPERTIES UNITY_BUILD ON)

# The kernels use nothing that is newer than the oldest generation, so one PTX serves all, and later
# cards too. A spill is an error where warnings are.
add_custom_command(OUTPUT kernels.o DEPENDS kernels.cu DEPFILE kernels.d VERBATIM
  COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 -lineinfo --expt-relaxed-constexpr
    -gencode arch=compute_${oldest},code=[sm_${machine_code},compute_${oldest}]
    -Xcompiler -fPIC,-fvisibility=hidden -Xptxas --warn-on-spills -Xfatbin -compress-all
    "$<$<BOOL:${SHOAL_WERROR}>:--Werror;all-warnings>"
    ${kernel_includes} -MD -MF kernels.d -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu -o kernels.o
  COMMAND_EXPAND_LISTS COMMENT "Compiling the kernels for CUDA")

# With the static runtime the plugin needs no library of NVIDIA's to load, and can say what is missing.
add_library(shoal-cuda MODULE EXCLUDE_FROM_ALL loader.cpp ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
target_link_libraries(shoal-cuda PRIVATE shoal_cuda_host shoal_gpu_host shoal CUDA::cudart_static)
target_link_options(shoal-cuda PRIVATE LINKER:--no-undefined LINKER:--version-script=${plugin_exports})
set_target_properties(shoal-cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${plugin_dir}
  INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR} BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(shoal_gpu_plugins shoal-cuda)
if(SHOAL_INSTALL)
  install(PROGRAMS $<TARGET_FILE:shoal-cuda> TYPE LIB)
endif()
