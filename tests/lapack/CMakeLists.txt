shoal_add_test(lapack
  SOURCES backward_error_test.cpp contract_test.cpp
  LIBRARIES shoal_validation shoal_runtime_harness
  ISAS ${SHOAL_LOWER_ISAS})
