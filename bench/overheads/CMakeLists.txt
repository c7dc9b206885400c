find_package(benchmark REQUIRED)

add_library(shoal_overheads OBJECT main.cpp)
target_link_libraries(shoal_overheads PUBLIC shoal::shoal benchmark::benchmark)

# Two programs: once a sim device is open, every queue of the process reports to it.
add_executable(shoal-bench-runtime runtime.cpp)
target_link_libraries(shoal-bench-runtime PRIVATE shoal_overheads shoal_shared_library)

add_executable(shoal-bench-sim sim.cpp)
target_link_libraries(shoal-bench-sim PRIVATE shoal_overheads)
