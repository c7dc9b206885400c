find_program(SHOAL_SYCL_COMPILER icpx HINTS ${SHOAL_TOOLCHAINS}/sycl/bin DOC "Intel's SYCL compiler")
shoal_wants_plugin(wanted SHOAL_SYCL "${SHOAL_SYCL_COMPILER}" "run ./dev setup sycl")
if(NOT wanted)
  return()
endif()
cmake_path(GET SHOAL_SYCL_COMPILER PARENT_PATH prefix)
cmake_path(GET prefix PARENT_PATH prefix)

# For code that uses SYCL's runtime, and has no kernel.
add_library(shoal_sycl_runtime INTERFACE)
target_include_directories(shoal_sycl_runtime SYSTEM INTERFACE ${prefix}/include)
target_compile_definitions(shoal_sycl_runtime INTERFACE SYCL_DISABLE_FSYCL_SYCLHPP_WARNING)
target_link_libraries(shoal_sycl_runtime INTERFACE ${prefix}/lib/libsycl.so)

shoal_add_plugin_part(shoal_sycl_host backend.cpp device.cpp shutdown.cpp stream.cpp)
target_link_libraries(shoal_sycl_host PRIVATE shoal_sycl_runtime)
set_target_properties(shoal_sycl_host PROPERTIES UNITY_BUILD ON)  # <sycl.hpp> is slow to read

# icpx takes the system's C++ library, which the program that loads the plugin has loaded already.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET libgcc PARENT_PATH gcc_dir)
# Without `precise` it uses unsafe math. That option does not reach the compiler that runs with the
# program, which needs the next two, at the link as well, to round a float division or root correctly.
# Each kernel is a module of its own, so that a device without fp64 meets no double, and only what is
# used is compiled at run time.
set(icpx ${SHOAL_SYCL_COMPILER} --no-default-config --sysroot=/ --gcc-install-dir=${gcc_dir}
  -fsycl -fsycl-device-code-split=per_kernel -fp-model=precise
  -foffload-fp32-prec-div -foffload-fp32-prec-sqrt -O2 -fPIC)

# See `Form` in kernels.hpp. A fused multiply and subtract has a negation: see `minus` in dialect.hpp.
set(gpu_kernels.o_options -DSHOAL_SYCL_FOR_CPU=0)
set(cpu_kernels.o_options -DSHOAL_SYCL_FOR_CPU=1 -ffp-contract=off -Wno-overriding-option)
set(kernels gpu_kernels.o cpu_kernels.o)
foreach(object ${kernels})
  add_custom_command(OUTPUT ${object} DEPENDS kernels.cpp DEPFILE ${object}.d VERBATIM
    COMMAND ${shoal_keep_warnings} ${icpx} -std=c++20 -fvisibility=hidden -Wall -Wextra
      $<$<BOOL:${SHOAL_WERROR}>:-Werror> ${${object}_options}
      ${kernel_includes} -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cpp -o ${object}
    COMMAND_EXPAND_LISTS COMMENT "Compiling ${object} for SYCL")
endforeach()

# An old-style rpath also holds for what the runtime loads in its turn.
set(plugin ${plugin_dir}/libshoal-sycl.so)
set(objects $<TARGET_OBJECTS:shoal_sycl_host> $<TARGET_OBJECTS:shoal_gpu_host>)
add_custom_command(OUTPUT ${plugin} DEPENDS ${kernels} ${objects} shoal_sycl_host shoal_gpu_host shoal VERBATIM
  COMMAND ${icpx} -shared ${kernels} ${objects} $<TARGET_LINKER_FILE:shoal> -o ${plugin}
    -Wl,--no-undefined,--version-script=${plugin_exports},--disable-new-dtags,-rpath,${prefix}/lib
  COMMAND_EXPAND_LISTS COMMENT "Linking the SYCL plugin")
add_custom_target(shoal_sycl DEPENDS ${plugin})
set_target_properties(shoal_sycl PROPERTIES COMPILE_COMMAND "${icpx}")
add_dependencies(shoal_gpu_plugins shoal_sycl)
if(SHOAL_INSTALL)
  install(PROGRAMS ${plugin} TYPE LIB COMPONENT sycl)
endif()
