find_program(SHOAL_NETLIB_PROGRAM xdcblat3 REQUIRED PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas
  DOC "One of Netlib's test programs, from Debian's libblas-test")
cmake_path(GET SHOAL_NETLIB_PROGRAM PARENT_PATH programs)

add_library(netlib_shim MODULE level1.cpp level23.cpp session.cpp)
target_link_libraries(netlib_shim PRIVATE shoal::shoal ${CMAKE_DL_LIBS})

foreach(type s d c z)
  set(devices cpu sim)
  if(type MATCHES "s|z")  # on a plugin they are slow, and test_blas has every type there
    list(APPEND devices ${SHOAL_TEST_PLUGIN_DEVICES})
  endif()
  foreach(device ${devices})
    shoal_add_device_test(netlib_${type} ${device} netlib
      ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${programs} $<TARGET_FILE:netlib_shim> ${type})
  endforeach()
  # Two threads take turns for each small call. On one core that is fifteen times slower.
  set_tests_properties(netlib_${type}.cpu PROPERTIES PROCESSORS 2)
endforeach()
