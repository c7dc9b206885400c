# The layers for programs that exist. <blas.hh> is tested in ../blaspp.

shoal_add_test(callers SOURCES blocks_test.cpp c_routines_test.cpp c_runtime_test.cpp
  LIBRARIES shoal::c shoal_runtime_harness DEVICES cpu sim ${SHOAL_TEST_PLUGIN_DEVICES})
target_include_directories(test_callers PRIVATE ${PROJECT_SOURCE_DIR})

find_package(OpenMP REQUIRED COMPONENTS CXX)
shoal_add_test(batch SOURCES batch_test.cpp
  LIBRARIES shoal::batch shoal_runtime_harness OpenMP::OpenMP_CXX DEVICES cpu)

# The rest need the toolchain `callers`, and load libraries that know no sanitizer.
if(SHOAL_SANITIZE)
  return()
endif()

find_package(Eigen3 3.4 QUIET NO_MODULE)
find_path(SHOAL_MDSPAN_INCLUDE_DIR experimental/mdspan HINTS ${SHOAL_TOOLCHAINS}/callers/include)
if(TARGET Eigen3::Eigen AND SHOAL_MDSPAN_INCLUDE_DIR)
  shoal_add_test(view SOURCES view_test.cpp LIBRARIES Eigen3::Eigen DEVICES cpu)
  target_include_directories(test_view SYSTEM PRIVATE ${SHOAL_MDSPAN_INCLUDE_DIR} ${SHOAL_SAMPLES})
  get_target_property(eigen Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
  add_test(NAME view.messages COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
    "-DINCLUDE=${PROJECT_SOURCE_DIR}/include;${eigen};${SHOAL_MDSPAN_INCLUDE_DIR}"
    -P ${PROJECT_SOURCE_DIR}/tests/compile/messages.cmake WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(view.messages PROPERTIES LABELS compile TIMEOUT 600)
endif()

find_file(SHOAL_MKL libmkl_rt.so.2 HINTS ${SHOAL_TOOLCHAINS}/peers/lib DOC "MKL, to compare libshoal-batch with")
if(SHOAL_MKL)
  shoal_add_test(mkl SOURCES mkl_test.cpp LIBRARIES ${CMAKE_DL_LIBS} DEVICES cpu)
  target_include_directories(test_mkl PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(test_mkl PRIVATE MKL_PATH="${SHOAL_MKL}" BATCH_PATH="$<TARGET_FILE:shoal_batch>")
  target_link_options(test_mkl PRIVATE LINKER:--export-dynamic-symbol=xerbla)
  add_dependencies(test_mkl shoal_batch)
endif()

find_program(SHOAL_TORCH_PYTHON python PATHS ${SHOAL_TOOLCHAINS}/python/bin NO_DEFAULT_PATH)
if(SHOAL_TORCH_PYTHON)
  add_test(NAME batch.torch
    COMMAND ${SHOAL_TORCH_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/torch_bmm.py $<TARGET_FILE:shoal_batch>)
  set_tests_properties(batch.torch PROPERTIES TIMEOUT 600)
endif()

if(TARGET shoal::fortran)
  add_executable(fortran_test fortran_test.f90)
  target_include_directories(fortran_test PRIVATE ${SHOAL_SAMPLES})
  target_link_libraries(fortran_test PRIVATE shoal::fortran)
  foreach(device cpu sim)
    shoal_add_device_test(fortran ${device} fortran fortran_test)
  endforeach()
endif()
