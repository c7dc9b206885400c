# An outside program cannot load a library that was built with a sanitizer or for another machine.
if(NOT SHOAL_INSTALL OR SHOAL_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

# FetchContent builds the whole library again, so .ci/run alone runs that check.
function(shoal_add_package_test check fixture)
  add_test(NAME package.${check}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh ${check} ${CMAKE_CURRENT_BINARY_DIR}/work ${ARGN})
  set_tests_properties(package.${check} PROPERTIES
    ${fixture} moved_prefix ENVIRONMENT CXX=${CMAKE_CXX_COMPILER} LABELS package TIMEOUT 600)
endfunction()

shoal_add_package_test(install FIXTURES_SETUP ${PROJECT_BINARY_DIR})
shoal_test_needs(package.install shoal shoal_gpu_plugins)
shoal_add_package_test(find_package FIXTURES_REQUIRED)
shoal_add_package_test(pkg_config FIXTURES_REQUIRED ${CMAKE_INSTALL_LIBDIR})
shoal_add_package_test(exports FIXTURES_REQUIRED ${CMAKE_INSTALL_LIBDIR})
if(SHOAL_BUILD_CLI)
  shoal_test_needs(package.install shoal_commands)
  shoal_add_package_test(command FIXTURES_REQUIRED)
  if(SHOAL_BUILD_EXAMPLES)
    shoal_add_package_test(manual FIXTURES_REQUIRED ${PROJECT_BINARY_DIR})
    shoal_test_needs(package.manual examples/all)
  endif()
  if(TARGET test_mpi.mpich)
    shoal_add_package_test(mpi FIXTURES_REQUIRED)
  endif()
  if(TARGET shoal_sycl)
    shoal_add_package_test(sycl FIXTURES_REQUIRED)
  endif()
endif()

add_test(NAME package.dev COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/dev_test.sh)
set_tests_properties(package.dev PROPERTIES LABELS package TIMEOUT 600)

add_test(NAME package.architectures COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.sh ${CMAKE_COMMAND})
set_tests_properties(package.architectures PROPERTIES LABELS package TIMEOUT 600)

if(TARGET shoal-cuda)
  find_package(CUDAToolkit REQUIRED)
  add_test(NAME cuda.report COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/gpu_report_test.sh ${CUDAToolkit_NVCC_EXECUTABLE})
  set_tests_properties(cuda.report PROPERTIES LABELS cuda TIMEOUT 600)
endif()

# Never built here: it gives the consumer a compile command, for clang-tidy.
add_library(shoal_package_consumer OBJECT EXCLUDE_FROM_ALL consumer/main.cpp)
target_link_libraries(shoal_package_consumer PRIVATE shoal::shoal)
if(TARGET shoal::mpi)
  target_sources(shoal_package_consumer PRIVATE consumer/ranks.cpp)
  target_link_libraries(shoal_package_consumer PRIVATE shoal::mpi)
  set_target_properties(shoal_package_consumer PROPERTIES UNITY_BUILD OFF)
endif()
