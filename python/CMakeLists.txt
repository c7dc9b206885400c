find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_dir OUTPUT_STRIP_TRAILING_WHITESPACE)

# nanobind's own sources are not held to this project's warnings.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_dir})

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE
  src/arrays/arrays.cpp
  src/arrays/dropped_memory.cpp
  src/arrays/export.cpp
  src/arrays/import.cpp
  src/arrays/slicing.cpp
  src/arrays/staging.cpp
  src/arrays/tensor.cpp
  src/calls/bad_items.cpp
  src/calls/blas.cpp
  src/calls/call.cpp
  src/calls/collisions.cpp
  src/calls/decompositions.cpp
  src/calls/fused.cpp
  src/calls/job.cpp
  src/calls/lapack.cpp
  src/calls/overlap.cpp
  src/calls/pieces.cpp
  src/calls/pivots.cpp
  src/calls/short_calls.cpp
  src/calls/stack.cpp
  src/calls/tape.cpp
  src/devices.cpp
  src/errors.cpp
  src/location.cpp
  src/module.cpp
  src/queues/call_log.cpp
  src/queues/findings.cpp
  src/queues/pending.cpp
  src/queues/queues.cpp
  src/queues/shared_queue.cpp)
target_include_directories(_core PRIVATE src)
target_compile_options(_core PRIVATE ${SHOAL_WARNINGS})
target_link_libraries(_core PRIVATE shoal::shoal fmt::fmt-header-only)
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 15
  INSTALL_RPATH ${SHOAL_ORIGIN}/${CMAKE_INSTALL_LIBDIR})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

# The prefix is the package's folder.
install(TARGETS _core DESTINATION . COMPONENT core)
