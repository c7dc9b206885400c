shoal_add_test(blaspp
  SOURCES batch_test.cpp queue_test.cpp routines_test.cpp
  LIBRARIES shoal_runtime_harness)

target_include_directories(test_blaspp PRIVATE ${PROJECT_SOURCE_DIR})

# The real BLAS++'s validators are all in its headers.
find_path(SHOAL_BLASPP_INCLUDE_DIR blas/batch_common.hh HINTS ${SHOAL_TOOLCHAINS}/blaspp/include
  DOC "The headers of BLAS++, to compare the validators with")
if(SHOAL_BLASPP_INCLUDE_DIR)
  shoal_add_test(blaspp_validators SOURCES validators_test.cpp DEVICES cpu)
  target_include_directories(test_blaspp_validators PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(test_blaspp_validators SYSTEM PRIVATE ${SHOAL_BLASPP_INCLUDE_DIR})
endif()

# A sanitized library cannot be preloaded into Debian's programs.
if(NOT SHOAL_SANITIZE AND NOT APPLE)
  add_subdirectory(netlib)
endif()
