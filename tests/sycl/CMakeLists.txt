if(TARGET shoal_sycl)
  shoal_add_test(sycl SOURCES sycl_test.cpp LIBRARIES shoal_runtime_harness shoal_sycl_runtime DEVICES sycl)

  # A CPU divides exactly in any case, so the test looks for the options in the kernels' images.
  add_test(NAME sycl.precise COMMAND
    grep --count --text -e "-foffload-fp32-prec-div.*-foffload-fp32-prec-sqrt" ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libshoal-sycl.so)
  set_tests_properties(sycl.precise PROPERTIES LABELS sycl)
endif()
