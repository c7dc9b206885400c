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
shoal_choose_architectures(generations cuda ${known})
shoal_gencode_options(images ${generations})
list(GET known 0 oldest_known)
list(GET generations 0 oldest)

shoal_add_plugin_part(shoal_cuda_common ${common_sources} lapack.cpp libraries.cpp routes.cpp
  runtime.cpp)
target_include_directories(shoal_cuda_common SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(shoal_cuda_common PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
shoal_add_host_for_double(cuda SHOAL_OLDEST_ARCHITECTURE=${oldest_known})

# Line tables, for profilers and sanitizers, more than double the size of the machine code. So only a
# build for one generation has them.
set(line_tables "")
if(generations STREQUAL oldest)
  set(line_tables -lineinfo)
endif()
set(launchers "")
if(SHOAL_KEEP_WARNINGS)
  set(launchers ${shoal_keep_warnings} ${PROJECT_SOURCE_DIR}/scripts/keep_machine_code machine_code)
endif()

# A spill counts as a warning. The generations are compiled side by side; --split-compile would do
# that for the kernels of one generation, but it changes their machine code.
add_custom_command(OUTPUT kernels.o DEPENDS ${kernel_source} DEPFILE kernels.d VERBATIM
  COMMAND ${launchers} ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O2 --expt-relaxed-constexpr
    ${images} ${line_tables} --threads 0
    -Xcompiler -fPIC,-fvisibility=hidden -Xptxas --warn-on-spills -Xfatbin -compress-all
    "$<$<BOOL:${SHOAL_WERROR}>:--Werror;all-warnings>"
    ${kernel_includes} -MD -MF kernels.d -c ${kernel_source} -o kernels.o
  COMMAND_EXPAND_LISTS COMMENT "Compiling the kernels for CUDA")

# With the static runtime a plugin needs no library of NVIDIA's to load, and can say what is missing.
add_library(shoal_nvidia_kernels STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
set_target_properties(shoal_nvidia_kernels PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(shoal_nvidia_kernels INTERFACE CUDA::cudart_static)

shoal_add_plugin(cuda ${loader_source} properties.cpp)
target_compile_definitions(shoal-cuda PRIVATE SHOAL_OLDEST_ARCHITECTURE=${oldest})
target_link_libraries(shoal-cuda PRIVATE shoal_cuda_common shoal_gpu_host shoal_nvidia_kernels)
set_target_properties(shoal-cuda PROPERTIES INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR})
