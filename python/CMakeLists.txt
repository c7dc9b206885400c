find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_dir OUTPUT_STRIP_TRAILING_WHITESPACE)

# nanobind's own sources are not held to this project's warnings.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_dir})

nanobind_add_module(_core NB_SUPPRESS_WARNINGS NOMINSIZE
  src/arrays.cpp
  src/bad_items.cpp
  src/blas.cpp
  src/call.cpp
  src/call_log.cpp
  src/collisions.cpp
  src/devices.cpp
  src/dropped_memory.cpp
  src/errors.cpp
  src/export.cpp
  src/findings.cpp
  src/import.cpp
  src/job.cpp
  src/lapack.cpp
  src/location.cpp
  src/module.cpp
  src/overlap.cpp
  src/pending.cpp
  src/pieces.cpp
  src/pivots.cpp
  src/queues.cpp
  src/shared_queue.cpp
  src/slicing.cpp
  src/stack.cpp
  src/staging.cpp
  src/tensor.cpp)
target_compile_options(_core PRIVATE ${SHOAL_WARNINGS})
target_link_libraries(_core PRIVATE shoal::shoal fmt::fmt-header-only)
set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13
  INSTALL_RPATH ${SHOAL_ORIGIN}/${CMAKE_INSTALL_LIBDIR})
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

# The prefix is the package's folder.
install(TARGETS _core DESTINATION . COMPONENT core)
