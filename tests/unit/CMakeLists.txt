# The only tests that see the library's insides. They compile the few files that they need, since
# the library exports none of them.
shoal_add_test(unit
  SOURCES
    addresses_test.cpp
    cgroup_test.cpp
    overlap_test.cpp
    partition_test.cpp
    schedule_test.cpp
    sharing_test.cpp
    ${PROJECT_SOURCE_DIR}/backends/cpu/schedule.cpp
    ${PROJECT_SOURCE_DIR}/backends/cpu/scratch.cpp
    ${PROJECT_SOURCE_DIR}/src/ops/aliasing/intersection.cpp
    ${PROJECT_SOURCE_DIR}/src/ops/aliasing/overlap.cpp
    ${PROJECT_SOURCE_DIR}/src/api/mpi/sharing.cpp
  LIBRARIES shoal_internal shoal_support
  DEVICES cpu)
