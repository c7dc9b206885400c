# CMake's own support for HIP does not work with Debian's packages.
find_program(SHOAL_HIP_COMPILER hipcc HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES bin DOC "AMD's HIP compiler")
shoal_wants_plugin(wanted SHOAL_HIP "${SHOAL_HIP_COMPILER}" "run ./dev setup hip, or set ROCM_PATH")
if(NOT wanted)
  return()
endif()
file(REAL_PATH ${SHOAL_HIP_COMPILER} prefix)
cmake_path(GET prefix PARENT_PATH prefix)
cmake_path(GET prefix PARENT_PATH prefix)
find_path(SHOAL_HIP_INCLUDE_DIR hip/hip_version.h HINTS ${prefix}/include REQUIRED)
find_library(SHOAL_HIP_LIBRARY amdhip64 HINTS ${prefix}/lib REQUIRED)
cmake_path(GET SHOAL_HIP_LIBRARY PARENT_PATH library_dir)

file(READ ${SHOAL_HIP_INCLUDE_DIR}/hip/hip_version.h text)
string(REGEX MATCH "HIP_VERSION_MAJOR ([0-9]+).*HIP_VERSION_MINOR ([0-9]+)\n" text "${text}")
set(version ${CMAKE_MATCH_1}.${CMAKE_MATCH_2})

# AMD's cards have no portable code, so each needs its own. These are by the first release to know them.
set(known gfx90a gfx1030)
foreach(entry 5.5=gfx1100 6.0=gfx942 6.4=gfx1201 7.0=gfx950)
  string(REPLACE "=" ";" entry ${entry})
  list(POP_FRONT entry since)
  if(version VERSION_GREATER_EQUAL since)
    list(APPEND known ${entry})
  endif()
endforeach()
shoal_choose_architectures(cards hip ${known})
list(JOIN known " " known_targets)
list(JOIN cards " " targets)
list(TRANSFORM cards PREPEND --offload-arch= OUTPUT_VARIABLE offloads)

# add_host_code(NAME PLATFORM SOURCE...)
function(add_host_code name platform)
  shoal_add_plugin_part(${name} ${common_sources} libraries.cpp runtime.cpp second_runtime.cpp ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${SHOAL_HIP_INCLUDE_DIR})
  target_compile_definitions(${name} PUBLIC SHOAL_FOR_HIP __HIP_PLATFORM_${platform}__)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_host_code(shoal_hip_common AMD)
shoal_add_host_for_double(hip SHOAL_HIP_TARGETS="${known_targets}")

add_custom_command(OUTPUT kernels.o DEPENDS ${kernel_source} DEPFILE kernels.d VERBATIM
  COMMAND ${shoal_keep_warnings} ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${SHOAL_HIP_COMPILER}
    -std=c++20 -O2 ${offloads} -fPIC -fvisibility=hidden
    -Wall -Wextra -Wno-unused-command-line-argument $<$<BOOL:${SHOAL_WERROR}>:-Werror>
    ${kernel_includes} -MD -MF kernels.d -c ${kernel_source} -o kernels.o
  COMMAND_EXPAND_LISTS COMMENT "Compiling the kernels for HIP")

shoal_add_plugin(hip ${loader_source} kernel_library.cpp properties.cpp)
target_compile_definitions(shoal-hip PRIVATE SHOAL_HIP_TARGETS="${targets}")
target_link_libraries(shoal-hip PRIVATE shoal_hip_common shoal_gpu_host ${SHOAL_HIP_LIBRARY})
shoal_add_plugin(hip-kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.o)
target_link_libraries(shoal-hip-kernels PRIVATE ${SHOAL_HIP_LIBRARY})
set_target_properties(shoal-hip shoal-hip-kernels PROPERTIES
  LINKER_LANGUAGE CXX INSTALL_RPATH ${library_dir})

# For the GPU bundle. On this platform hipcc is nvcc, so the kernels are those of the CUDA plugin.
if(TARGET shoal_nvidia_kernels AND version VERSION_LESS 6)
  find_package(CUDAToolkit REQUIRED)
  add_host_code(shoal_hip_nvidia_host NVIDIA nvidia_properties.cpp)
  target_include_directories(shoal_hip_nvidia_host SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
  add_library(shoal_hip_nvidia MODULE EXCLUDE_FROM_ALL ${loader_source})
  target_link_libraries(shoal_hip_nvidia PRIVATE shoal_hip_nvidia_host shoal_gpu_host shoal_nvidia_kernels)
  shoal_link_as_plugin(shoal_hip_nvidia)
  set_target_properties(shoal_hip_nvidia PROPERTIES
    OUTPUT_NAME shoal-hip LIBRARY_OUTPUT_DIRECTORY ${plugin_dir}/hip-nvidia)
endif()
