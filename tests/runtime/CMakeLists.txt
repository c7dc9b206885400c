# These tests compute nothing themselves, and compile in half the time unoptimised.
add_compile_options(-O0)

add_library(shoal_runtime_harness OBJECT harness.cpp)
target_link_libraries(shoal_runtime_harness PUBLIC shoal_test_main)

# The label "queue" marks what also runs under ThreadSanitizer.
shoal_add_test(runtime
  SOURCES
    concurrency_test.cpp device_test.cpp exit_test.cpp failure_test.cpp memory_test.cpp
    ordering_test.cpp plan_test.cpp queue_test.cpp transfer_test.cpp
  LIBRARIES shoal_runtime_harness
  LABELS queue)

# These open the devices that they need, so one run is enough.
shoal_add_test(process
  SOURCES process_test.cpp sim_test.cpp
  LIBRARIES shoal_runtime_harness
  DEVICES cpu
  LABELS queue)

# ThreadSanitizer cannot start a thread in the child of a process that had threads.
if(NOT SHOAL_SANITIZE MATCHES thread)
  shoal_add_test(fork
    SOURCES fork_test.cpp
    LIBRARIES shoal_runtime_harness
    DEVICES cpu reference sim)
endif()
