# Workloads, timing and limits, shared by `shoal bench` and the comparison with peers in bench/.

find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

add_library(shoal_measure STATIC
  cell.cpp form.cpp host_loops.cpp limits.cpp operands.cpp operation.cpp timing.cpp workload.cpp)
target_include_directories(shoal_measure PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(shoal_measure
  PUBLIC shoal_testkit
  PRIVATE fmt::fmt-header-only Threads::Threads)
set_target_properties(shoal_measure PROPERTIES UNITY_BUILD ON)
target_compile_options(shoal_measure PRIVATE -O1)

# These loops measure the machine, which is the same in every build type.
set_source_files_properties(host_loops.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all")
