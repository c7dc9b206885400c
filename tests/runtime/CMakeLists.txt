find_package(nlohmann_json REQUIRED)

add_library(shoal_runtime_harness OBJECT harness.cpp)
target_link_libraries(shoal_runtime_harness PUBLIC shoal_test_main)

# The label "queue" marks what also runs under ThreadSanitizer.
shoal_add_test(runtime
  SOURCES
    allocator_test.cpp backlog_test.cpp concurrency_test.cpp device_test.cpp exit_test.cpp
    failure_test.cpp memory_test.cpp observer_test.cpp operation_test.cpp ordering_test.cpp
    plan_limits_test.cpp plan_test.cpp queue_test.cpp transfer_test.cpp
  LIBRARIES shoal_runtime_harness
  LABELS queue)

# A program of its own: once a sim device is open, every queue takes the path that reports to it.
shoal_add_test(stress SOURCES stress_test.cpp LIBRARIES shoal_runtime_harness LABELS queue)

if(APPLE)  # the rest read /proc, or fork a process that has threads
  return()
endif()

# These open the devices that they need, so one run is enough.
shoal_add_test(process
  SOURCES capability_test.cpp diagnostics_test.cpp process_test.cpp
  LIBRARIES shoal_runtime_harness nlohmann_json::nlohmann_json
  DEVICES cpu
  LABELS queue)
if(SHOAL_HWLOC)
  target_sources(test_process PRIVATE topology_test.cpp)
  target_compile_definitions(test_process PRIVATE
    TWO_SOCKETS_XML="${CMAKE_CURRENT_SOURCE_DIR}/two_sockets.xml")

  find_package(OpenMP REQUIRED COMPONENTS CXX)
  add_executable(openmp_binding openmp_binding.cpp)
  target_link_libraries(openmp_binding PRIVATE shoal::shoal OpenMP::OpenMP_CXX)
  add_test(NAME openmp_binding COMMAND openmp_binding)
  set_tests_properties(openmp_binding PROPERTIES ENVIRONMENT OMP_PROC_BIND=true)
endif()

# It replaces operator new and caps the address space, and a sanitizer allows neither.
if(NOT SHOAL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  shoal_add_test(no_memory
    SOURCES no_memory_test.cpp
    LIBRARIES shoal_runtime_harness
    DEVICES cpu sim)
endif()

# A program under AddressSanitizer, whether or not the library is.
if(NOT SHOAL_SANITIZE MATCHES thread AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLinkerFlag)
  set(CMAKE_REQUIRED_FLAGS -fsanitize=address)
  check_linker_flag(CXX -fsanitize=address SHOAL_HAS_ASAN)
  unset(CMAKE_REQUIRED_FLAGS)
  if(SHOAL_HAS_ASAN)
    add_executable(asan_user asan_user.cpp)
    target_compile_options(asan_user PRIVATE -fsanitize=address)
    target_link_options(asan_user PRIVATE -fsanitize=address)
    target_link_libraries(asan_user PRIVATE shoal::shoal)
    add_test(NAME asan_user COMMAND asan_user)
  endif()
endif()

# ThreadSanitizer cannot start a thread in the child of a process that had threads.
if(NOT SHOAL_SANITIZE MATCHES thread)
  shoal_add_test(fork
    SOURCES fork_test.cpp
    LIBRARIES shoal_runtime_harness
    DEVICES cpu reference sim)
endif()
