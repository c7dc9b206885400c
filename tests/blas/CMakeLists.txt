shoal_add_test(blas
  SOURCES
    aliasing_test.cpp
    answers_test.cpp
    any_type_test.cpp
    bad_batches_test.cpp
    bad_views_test.cpp
    convert_test.cpp
    float_mode_test.cpp
    known_faults_test.cpp
    level1_test.cpp
    level2_test.cpp
    level3_test.cpp
    list_test.cpp
    lone_product_test.cpp
    long_sum_test.cpp
    routines.cpp
    trsm_range_test.cpp
  LIBRARIES shoal_routine_properties shoal_runtime_harness
  ISAS ${SHOAL_LOWER_ISAS})

if(SHOAL_HOST_BLAS)
  shoal_add_test(host_blas SOURCES host_blas_test.cpp LIBRARIES shoal_routine_fixture DEVICES cpu)
endif()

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

if(NOT SHOAL_MACHINE_CODE OR CMAKE_CROSSCOMPILING)
  return()
endif()

# Left to itself the CPU makes machine code only for shapes that it has seen many times.
add_executable(print_code_digests print_code_digests.cpp)
target_link_libraries(print_code_digests PRIVATE shoal_testkit)
target_include_directories(print_code_digests PRIVATE ..)
set(code_filter Level3.*:Gemm.*:Trsm.*:Lists.*:*/gem?_*:*/sy*:*/he*:*/tr*-*CacheBlock*:*LongThin*:*Refuses*/*)
function(shoal_add_code_tests isa)
  add_test(NAME blas.cpu.code${isa} COMMAND test_blas --gtest_filter=${code_filter})
  add_test(NAME blas_bits.cpu.code${isa} COMMAND ${CMAKE_COMMAND}
    -DCOMMAND=$<TARGET_FILE:print_code_digests> "-DWAYS=lanes code lanes"
    -P ${PROJECT_SOURCE_DIR}/tests/routines/thread_counts.cmake)
  string(REPLACE . SHOAL_CPU_ISA= variable "${isa}")
  set_tests_properties(blas.cpu.code${isa} blas_bits.cpu.code${isa} PROPERTIES LABELS blas TIMEOUT 600
    ENVIRONMENT "SHOAL_DEVICE=cpu;SHOAL_BLAS_CODE=always;${variable}" SKIP_RETURN_CODE 77)
endfunction()
shoal_add_code_tests("")
if(avx2 IN_LIST SHOAL_LOWER_ISAS AND NOT covered_isa)
  shoal_add_code_tests(.avx2)
endif()
