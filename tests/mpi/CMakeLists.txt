include(${PROJECT_SOURCE_DIR}/cmake/MpiFlavours.cmake)
if(NOT SHOAL_MPI_FLAVOURS OR NOT TARGET block_jacobi_cg)
  return()
endif()
find_package(fmt REQUIRED)
set(launcher ${PROJECT_SOURCE_DIR}/scripts/mpirun)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(mpi_yield MODULE yield.cpp)
add_library(mpi_aware MODULE aware.cpp)

add_executable(test_mpi_programs programs_test.cpp)
target_link_libraries(test_mpi_programs PRIVATE shoal_test_main shoal_test_process)
target_compile_definitions(test_mpi_programs PRIVATE MPI_LAUNCHER="${launcher}"
  PROGRAM_FOLDER="${CMAKE_CURRENT_BINARY_DIR}" BLOCK_JACOBI_CG="$<TARGET_FILE:block_jacobi_cg>"
  SHOAL_TEST_MATRICES="${SHOAL_TEST_MATRICES}")
add_dependencies(test_mpi_programs block_jacobi_cg)
if(TARGET cuda_double_plugin)
  target_compile_definitions(test_mpi_programs PRIVATE
    CUDA_DOUBLE="$<TARGET_FILE_DIR:cuda_double_plugin>" AWARE_MPI="$<TARGET_FILE:mpi_aware>")
  add_dependencies(test_mpi_programs cuda_double_plugin mpi_aware)
endif()
if(TARGET hip_double_plugin)
  add_library(mpi_rocm_aware MODULE rocm_aware.cpp)
  target_compile_definitions(mpi_rocm_aware PRIVATE HIP_DOUBLE="$<TARGET_FILE:hip_double>")
  target_link_libraries(mpi_rocm_aware PRIVATE ${CMAKE_DL_LIBS})
  target_compile_definitions(test_mpi_programs PRIVATE
    HIP_DOUBLE="$<TARGET_FILE_DIR:hip_double_plugin>" ROCM_AWARE_MPI="$<TARGET_FILE:mpi_rocm_aware>")
  add_dependencies(test_mpi_programs hip_double_plugin mpi_rocm_aware)
endif()

# add_mpi_test(NAME ENVIRONMENT COMMAND...)
function(add_mpi_test name environment)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 600 PROCESSORS 2
    ENVIRONMENT "LD_PRELOAD=$<TARGET_FILE:mpi_yield>;${environment}" FAIL_REGULAR_EXPRESSION "shoal: [^\n]*sim: ")
endfunction()

foreach(flavour ${SHOAL_MPI_FLAVOURS})
  shoal_add_mpi_program(test_mpi ${flavour} collectives_test.cpp failures_test.cpp main.cpp place_test.cpp)
  target_include_directories(test_mpi.${flavour} PRIVATE ..)
  target_compile_definitions(test_mpi.${flavour} PRIVATE TWO_SOCKETS_XML="${PROJECT_SOURCE_DIR}/tests/runtime/two_sockets.xml")
  target_link_libraries(test_mpi.${flavour} PRIVATE $<TARGET_OBJECTS:shoal_runtime_harness> GTest::gtest)
  shoal_add_mpi_program(shoal-mpi-check ${flavour} ${PROJECT_SOURCE_DIR}/cli/mpi_check/checks.cpp ${PROJECT_SOURCE_DIR}/cli/mpi_check/main.cpp)
  shoal_add_mpi_program(block_jacobi_cg_mpi ${flavour} ${PROJECT_SOURCE_DIR}/examples/block_jacobi_cg/main_mpi.cpp)
  target_link_libraries(block_jacobi_cg_mpi.${flavour} PRIVATE shoal_block_jacobi fmt::fmt-header-only)

  set(tests $<TARGET_FILE:test_mpi.${flavour}> --gtest_brief=1)
  foreach(ranks 1 2 4)
    foreach(device cpu sim)
      add_mpi_test(mpi.${flavour}.${ranks}.${device} SHOAL_DEVICE=${device}
        ${launcher} ${flavour} ${ranks} ${tests} --gtest_filter=-World.*:Topology.*)
    endforeach()
  endforeach()
  if(TARGET cuda_double_plugin)  # whose memory an MPI can read
    add_mpi_test(mpi.${flavour}.direct
      "SHOAL_DEVICE=cuda;SHOAL_PLUGIN_DIR=$<TARGET_FILE_DIR:cuda_double_plugin>;SHOAL_MPI_GPU_AWARE=1"
      ${launcher} ${flavour} 4 ${tests} --gtest_filter=Collectives.*-*Staging*)
    shoal_test_needs(mpi.${flavour}.direct cuda_double_plugin)
  endif()
  add_mpi_test(mpi.${flavour}.huge SHOAL_DEVICE=cpu ${launcher} ${flavour} 2 ${tests} --gtest_filter=World.*)
  if(SHOAL_HWLOC)
    add_mpi_test(mpi.${flavour}.topology "" ${launcher} ${flavour} 2 ${tests} --gtest_filter=Topology.*)
  endif()
  add_mpi_test(mpi.${flavour}.programs MPI_FLAVOUR=${flavour} test_mpi_programs)
  shoal_test_needs(mpi.${flavour}.programs shoal-mpi-check.${flavour} block_jacobi_cg_mpi.${flavour})
endforeach()
