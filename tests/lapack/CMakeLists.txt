shoal_add_test(lapack
  SOURCES
    backward_error_test.cpp
    complex_range_test.cpp
    contract_test.cpp
    singular_test.cpp
    small_stack_test.cpp
  LIBRARIES shoal_routine_properties shoal_runtime_harness
  ISAS ${SHOAL_LOWER_ISAS})
