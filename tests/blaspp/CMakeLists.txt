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

# It links no C++20 target, and its name keeps it from the precompiled header.
if(NOT APPLE)
  add_executable(blas_hh_test whole_program_test.cpp)
  set_target_properties(blas_hh_test PROPERTIES CXX_STANDARD 17)
  target_link_libraries(blas_hh_test PRIVATE shoal::blaspp GTest::gtest_main)
  find_path(SHOAL_LAPACKPP_INCLUDE_DIR lapack.hh PATHS ${SHOAL_TOOLCHAINS}/callers/include NO_DEFAULT_PATH)
  if(SHOAL_LAPACKPP_INCLUDE_DIR)
    target_include_directories(blas_hh_test SYSTEM PRIVATE ${SHOAL_LAPACKPP_INCLUDE_DIR})
    target_compile_definitions(blas_hh_test PRIVATE WITH_LAPACKPP)
  endif()
  foreach(device cpu sim)
    shoal_add_device_test(blas_hh ${device} blaspp blas_hh_test)
  endforeach()
endif()

# A sanitized library cannot be preloaded into Debian's programs.
if(NOT SHOAL_SANITIZE AND NOT APPLE)
  add_subdirectory(netlib)
endif()
