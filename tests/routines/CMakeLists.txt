# What is asked of every routine in testkit/routines.inc.

add_library(shoal_routine_fixture STATIC fixture.cpp refusal.cpp)
target_link_libraries(shoal_routine_fixture PUBLIC shoal_testkit shoal_test_main)

# The test program of each family runs these for its own routines. It is an object library, because
# nothing refers to the tests in it.
add_library(shoal_routine_properties OBJECT bounds_test.cpp fenced_memory.cpp properties_test.cpp)
target_link_libraries(shoal_routine_properties PUBLIC shoal_routine_fixture)

shoal_add_test(blas_checker
  SOURCES checker_test.cpp oracle_test.cpp ratios_test.cpp
  LIBRARIES shoal_routine_fixture
  DEVICES reference
  LABELS blas)

add_executable(print_digests print_digests.cpp)
target_link_libraries(print_digests PRIVATE shoal_testkit)
target_include_directories(print_digests PRIVATE ..)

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
