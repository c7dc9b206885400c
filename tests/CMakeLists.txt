if(CMAKE_CROSSCOMPILING)
  # No package has it for the other machine, but Debian's comes with its source.
  set(INSTALL_GTEST OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
  foreach(library gtest gmock)
    target_compile_options(${library} PRIVATE -O0 -w)
  endforeach()
else()
  find_package(GTest REQUIRED)
endif()

# The tests compute little themselves, and compile in half the time unoptimised.
add_compile_options(-O0 ${SHOAL_SANITIZER_TEST_OPTIONS})
# Much of what remains is GoogleTest's templates, which a unity build instantiates once.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 7)
set(CMAKE_PCH_WARN_INVALID OFF)

add_library(shoal_test_main STATIC support/main.cpp)
target_include_directories(shoal_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_test_main PUBLIC shoal::shoal GTest::gtest GTest::gmock)

# SYCL runs on the CPU, so where its plugin is built a missing device is a failure.
if(TARGET shoal_sycl)
  set(SHOAL_TEST_PLUGIN_DEVICES sycl)
  set(test_plugin shoal_sycl)
elseif(TARGET shoal-metal)
  set(SHOAL_TEST_PLUGIN_DEVICES metal)
  set(test_plugin shoal-metal)
endif()

# shoal_test_needs(TEST TARGET...)
#
# ./dev test builds the files that a test's command and environment name, and what those depend on.
# This adds what the test finds by itself, such as a plugin.
function(shoal_test_needs test)
  list(TRANSFORM ARGN PREPEND SHOAL_TEST_NEEDS=)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT ${ARGN})
endfunction()

# shoal_add_device_test(NAME DEVICE LABELS COMMAND...): the test NAME.DEVICE.
function(shoal_add_device_test name device labels)
  add_test(NAME ${name}.${device} COMMAND ${ARGN})
  set_tests_properties(${name}.${device} PROPERTIES
    ENVIRONMENT SHOAL_DEVICE=${device} LABELS "${labels}" TIMEOUT 600
    FAIL_REGULAR_EXPRESSION "shoal: [^\n]*sim: ")  # a leak, or a hazard that no sync saw
  if(device MATCHES "^(cpu|sim)$" AND NOT bench IN_LIST labels)  # the benchmarks need their peers
    set_property(TEST ${name}.${device} APPEND PROPERTY LABELS quick)
  elseif(device IN_LIST SHOAL_TEST_PLUGIN_DEVICES)
    shoal_test_needs(${name}.${device} ${test_plugin})
    # Without the cache, each test would compile SYCL's kernels anew. Its key leaves out the vectoriser.
    set(sycl SYCL_CACHE_DIR=${PROJECT_BINARY_DIR}/sycl_cache)
    if(name MATCHES "^(blas|callers|decompositions|fused|lapack|netlib_.)$")
      set(sycl ${sycl}_scalar CL_CONFIG_USE_VECTORIZER=False)
    endif()
    set_property(TEST ${name}.${device} APPEND PROPERTY ENVIRONMENT SYCL_CACHE_PERSISTENT=1 ${sycl})
  endif()
endfunction()

# The levels below the widest, which a run without SHOAL_CPU_ISA covers.
set(SHOAL_LOWER_ISAS baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(PREPEND SHOAL_LOWER_ISAS avx2)
  if(EXISTS /proc/cpuinfo)
    file(STRINGS /proc/cpuinfo avx512 REGEX avx512f LIMIT_COUNT 1)
    if(NOT avx512)
      set(covered_isa avx2)
    endif()
  endif()
endif()

# shoal_add_test(NAME SOURCES ... [LIBRARIES ...] [DEVICES ...] [ISAS ...] [LABELS ...])
#
# Builds test_NAME, and registers it once for each device (by default cpu, reference, sim, and sycl
# or metal) as NAME.DEVICE, and once for each instruction set on the CPU as NAME.cpu.ISA. NAME.cpu and
# NAME.sim get the label `quick`. The target tests_LABEL builds all that have one of LABELS.
function(shoal_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;DEVICES;ISAS;LABELS")
  if(NOT arg_DEVICES)
    set(arg_DEVICES cpu reference sim ${SHOAL_TEST_PLUGIN_DEVICES})
  endif()
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE shoal_test_main ${arg_LIBRARIES})
  foreach(label ${arg_LABELS})
    if(NOT TARGET tests_${label})
      add_custom_target(tests_${label})
    endif()
    add_dependencies(tests_${label} test_${name})
  endforeach()
  foreach(device ${arg_DEVICES})
    shoal_add_device_test(${name} ${device} "${name};${arg_LABELS}" test_${name})
  endforeach()
  foreach(isa ${arg_ISAS})
    add_test(NAME ${name}.cpu.${isa} COMMAND test_${name})
    set_tests_properties(${name}.cpu.${isa} PROPERTIES
      ENVIRONMENT "SHOAL_DEVICE=cpu;SHOAL_CPU_ISA=${isa}" LABELS "${name};${arg_LABELS}"
      TIMEOUT 600 SKIP_RETURN_CODE 77)
    if(isa STREQUAL "${covered_isa}")  # it would repeat NAME.cpu
      set_tests_properties(${name}.cpu.${isa} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endfunction()

set(parts runtime routines blas lapack decompositions fused docs)
if(APPLE)
  list(APPEND parts blaspp metal)
elseif(NOT CMAKE_CROSSCOMPILING)  # the others start programs, or need Linux or the host's packages
  list(APPEND parts unit native sim blaspp callers plugins cuda_hip metal sycl compile cli examples mpi package)
endif()
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()

# Reading headers takes a third of a test's compile time. If a target's flags do not fit the
# precompiled header, g++ reads the headers as usual, whereas clang would refuse it.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_precompile_headers(shoal_test_main PRIVATE support/precompiled.hpp <shoal/shoal.hpp>)
  foreach(part ${parts})
    get_directory_property(targets DIRECTORY ${part} BUILDSYSTEM_TARGETS)
    list(FILTER targets INCLUDE REGEX "^test_|_fixture$|_harness$")
    foreach(target ${targets})
      target_precompile_headers(${target} REUSE_FROM shoal_test_main)
    endforeach()
  endforeach()
endif()
