if(TARGET shoal_sycl)
  shoal_add_test(sycl SOURCES sycl_test.cpp LIBRARIES shoal_runtime_harness shoal_sycl_runtime DEVICES sycl)
endif()
