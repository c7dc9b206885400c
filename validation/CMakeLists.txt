# The oracle, the problem generator and the device checks, for the tests and for `shoal check`.
add_library(shoal_validation STATIC EXCLUDE_FROM_ALL
  describe.cpp
  device_check.cpp
  element.cpp
  lapack_problem.cpp
  lapack_submit.cpp
  lapack_verify.cpp
  memory_checks.cpp
  operand.cpp
  oracle.cpp
  ordering_checks.cpp
  problem.cpp
  recipe.cpp
  runner.cpp
  submit.cpp
  vector_problem.cpp
  vector_submit.cpp
  vector_verify.cpp
  verify.cpp)
target_include_directories(shoal_validation PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(shoal_validation PUBLIC shoal::shoal)
set_target_properties(shoal_validation PROPERTIES UNITY_BUILD ON)

# They only build calls, so their many instantiations are not worth optimising.
set_source_files_properties(lapack_submit.cpp submit.cpp vector_submit.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

# Under a sanitizer the oracle's arithmetic would take most of the suite's time.
if(SHOAL_SANITIZE)
  set_source_files_properties(element.cpp lapack_problem.cpp lapack_verify.cpp operand.cpp
    oracle.cpp problem.cpp vector_problem.cpp vector_verify.cpp verify.cpp
    PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")
endif()
