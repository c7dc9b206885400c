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
add_compile_options(-O0)
# Reading GoogleTest's headers is most of what remains.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 7)

add_library(shoal_test_main STATIC support/main.cpp)
target_include_directories(shoal_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(shoal_test_main PUBLIC shoal::shoal GTest::gtest GTest::gmock)

# SYCL runs on the CPU, so where its plugin is built a missing device is a failure.
if(TARGET shoal_sycl)
  set(SHOAL_TEST_PLUGIN_DEVICES sycl)
elseif(TARGET shoal-metal)
  set(SHOAL_TEST_PLUGIN_DEVICES metal)
endif()

# Without the cache, each test would compile SYCL's kernels anew.
set(SHOAL_TEST_ENVIRONMENT SYCL_CACHE_PERSISTENT=1 SYCL_CACHE_DIR=${PROJECT_BINARY_DIR}/sycl_cache)

# shoal_add_test(NAME SOURCES ... [LIBRARIES ...] [DEVICES ...] [ISAS ...] [LABELS ...])
#
# Builds test_NAME, and registers it once for each device (by default cpu, reference, sim, and sycl
# or metal) as NAME.DEVICE, and once for each instruction set on the CPU as NAME.cpu.ISA. The target
# tests_LABEL builds all that have a label.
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
    add_test(NAME ${name}.${device} COMMAND test_${name})
    set_tests_properties(${name}.${device} PROPERTIES
      ENVIRONMENT "SHOAL_DEVICE=${device};${SHOAL_TEST_ENVIRONMENT}"
      LABELS "${name};${arg_LABELS}" TIMEOUT 600
      FAIL_REGULAR_EXPRESSION "shoal: [^\n]*sim: ")  # a leak, or a hazard that no sync saw
  endforeach()
  foreach(isa ${arg_ISAS})
    add_test(NAME ${name}.cpu.${isa} COMMAND test_${name})
    set_tests_properties(${name}.cpu.${isa} PROPERTIES
      ENVIRONMENT "SHOAL_DEVICE=cpu;SHOAL_CPU_ISA=${isa}" LABELS "${name};${arg_LABELS}"
      TIMEOUT 600 SKIP_RETURN_CODE 77)
  endforeach()
endfunction()

# The levels below the widest, which a run without SHOAL_CPU_ISA covers.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(SHOAL_LOWER_ISAS avx2 baseline)
else()
  set(SHOAL_LOWER_ISAS baseline)
endif()

set(parts runtime blas lapack docs)
if(APPLE)
  list(APPEND parts blaspp metal)
elseif(NOT CMAKE_CROSSCOMPILING)  # the others start programs, or need Linux or the host's packages
  list(APPEND parts unit native sim blaspp plugins cuda_hip metal sycl compile cli examples mpi package)
endif()
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()
