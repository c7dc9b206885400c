# The manual's C++ samples, each included into a test that gives it its variables and checks what it
# did. python/tests runs those in Python, and tests/package the rest.

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs} ${PROJECT_SOURCE_DIR}/README.md
  samples.py tutorial.py)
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

shoal_add_test(docs SOURCES blas_test.cpp fused_test.cpp runtime_test.cpp DEVICES cpu sim)

set(python ${Python3_EXECUTABLE} -B)
add_test(NAME docs.pages COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/pages.py)
set_tests_properties(docs.pages PROPERTIES LABELS docs TIMEOUT 60)

# The tutorial's programs are whole, so each is built on its own, along with test_docs.
set(tutorial ${python} ${CMAKE_CURRENT_SOURCE_DIR}/tutorial.py)
execute_process(COMMAND ${tutorial} write ${SHOAL_SAMPLES}/tutorial
  OUTPUT_VARIABLE programs COMMAND_ERROR_IS_FATAL ANY)
foreach(name ${programs})
  add_executable(tutorial-${name} ${SHOAL_SAMPLES}/tutorial/${name}.cpp)
  target_link_libraries(tutorial-${name} PRIVATE shoal::shoal)
  # They are written for a reader, and not to the rules that clang-tidy enforces.
  set_target_properties(tutorial-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(test_docs tutorial-${name})
  add_test(NAME docs.tutorial.${name} COMMAND ${tutorial} check ${name} $<TARGET_FILE:tutorial-${name}>)
  set_tests_properties(docs.tutorial.${name} PROPERTIES LABELS docs TIMEOUT 60)
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/MpiFlavours.cmake)
if(SHOAL_MPI_FLAVOURS)
  list(GET SHOAL_MPI_FLAVOURS 0 flavour)
  shoal_add_mpi_program(docs_mpi ${flavour} mpi_samples.cpp)
  add_test(NAME docs.mpi COMMAND ${PROJECT_SOURCE_DIR}/scripts/mpirun ${flavour} 2 $<TARGET_FILE:docs_mpi.${flavour}>)
  set_tests_properties(docs.mpi PROPERTIES LABELS docs TIMEOUT 600 ENVIRONMENT SHOAL_DEVICE=sim)
endif()
