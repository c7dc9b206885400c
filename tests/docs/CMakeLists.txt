# The manual's C++ samples, each included into a test that gives it its variables and checks what it
# did. python/tests runs those in Python, and tests/package the rest.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/README.md samples.py)
set(SHOAL_SAMPLES ${CMAKE_CURRENT_BINARY_DIR}/samples CACHE INTERNAL "")
execute_process(COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/samples.py extract ${SHOAL_SAMPLES}
  COMMAND_ERROR_IS_FATAL ANY)
include_directories(SYSTEM ${SHOAL_SAMPLES})

# Metal's sample can only be compiled.
if(TARGET shoal-metal)
  add_library(docs_metal OBJECT metal_sample.cpp)
  target_link_libraries(docs_metal PRIVATE shoal::shoal shoal_metal_cpp)
endif()
if(CMAKE_CROSSCOMPILING OR SHOAL_SANITIZE)
  return()
endif()

shoal_add_test(docs SOURCES blas_test.cpp runtime_test.cpp DEVICES cpu sim)

include(${PROJECT_SOURCE_DIR}/cmake/MpiFlavours.cmake)
if(SHOAL_MPI_FLAVOURS)
  list(GET SHOAL_MPI_FLAVOURS 0 flavour)
  shoal_add_mpi_program(docs_mpi ${flavour} mpi_samples.cpp)
  add_test(NAME docs.mpi COMMAND ${PROJECT_SOURCE_DIR}/scripts/mpirun ${flavour} 2 $<TARGET_FILE:docs_mpi.${flavour}>)
  set_tests_properties(docs.mpi PROPERTIES LABELS docs TIMEOUT 600 ENVIRONMENT SHOAL_DEVICE=sim)
endif()
