# An object library, because nothing refers to the test instantiations in it.
add_library(shoal_blas_fixture OBJECT fixture.cpp)
target_link_libraries(shoal_blas_fixture PUBLIC shoal_validation shoal_test_main)

shoal_add_test(blas
  SOURCES
    aliasing_test.cpp
    answers_test.cpp
    any_type_test.cpp
    bad_batches_test.cpp
    bad_views_test.cpp
    bounds_test.cpp
    convert_test.cpp
    fenced_memory.cpp
    float_mode_test.cpp
    known_faults_test.cpp
    level1_test.cpp
    level2_test.cpp
    lone_product_test.cpp
    long_sum_test.cpp
    properties_test.cpp
    refusal.cpp
    repeatability_test.cpp
    trsm_range_test.cpp
  LIBRARIES shoal_blas_fixture shoal_runtime_harness
  ISAS ${SHOAL_LOWER_ISAS})

shoal_add_test(blas_checker
  SOURCES checker_test.cpp
  LIBRARIES shoal_blas_fixture
  DEVICES reference
  LABELS blas)

if(SHOAL_HOST_BLAS)
  shoal_add_test(host_blas SOURCES host_blas_test.cpp LIBRARIES shoal_blas_fixture DEVICES cpu)
endif()

add_executable(print_digests print_digests.cpp)
target_link_libraries(print_digests PRIVATE shoal_validation)

function(shoal_add_thread_count_test name environment)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
    "-DCOMMAND=${CMAKE_CROSSCOMPILING_EMULATOR};$<TARGET_FILE:print_digests>"
    -P ${CMAKE_CURRENT_SOURCE_DIR}/thread_counts.cmake)
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS blas TIMEOUT 600 SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

shoal_add_thread_count_test(blas_thread_counts.cpu SHOAL_DEVICE=cpu)
shoal_add_thread_count_test(blas_thread_counts.cpu.baseline
  "SHOAL_DEVICE=cpu;SHOAL_CPU_ISA=baseline")

# sim runs the CPU's kernels, and the reference device has no tiles or cache blocks to aim at.
set_property(TEST blas.reference blas.sim APPEND PROPERTY ENVIRONMENT
  "GTEST_FILTER=-*EverySize*:*CacheBlock*:*LongThin*")

# Under an emulator this is most of the run, so it goes in two halves.
if(CMAKE_CROSSCOMPILING)
  add_test(NAME blas.cpu_rest COMMAND test_blas)
  set_property(TEST blas.cpu APPEND PROPERTY ENVIRONMENT GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=0)
  set_property(TEST blas.cpu_rest PROPERTY ENVIRONMENT
    SHOAL_DEVICE=cpu GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=1)
endif()
