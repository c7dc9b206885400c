# The whole library but its plugin loader, in whose place stands a test double.
get_property(parts GLOBAL PROPERTY SHOAL_PARTS)
list(REMOVE_ITEM parts shoal_plugins)

add_executable(test_native backlog_test.cpp double.cpp native_test.cpp ../runtime/harness.cpp
  ../support/main.cpp)
target_include_directories(test_native PRIVATE ..)
set_source_files_properties(double.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_options(test_native PRIVATE -O0)
target_link_libraries(test_native PRIVATE ${parts} GTest::gtest)

add_test(NAME native COMMAND test_native)
set_tests_properties(native PROPERTIES LABELS "queue;quick" TIMEOUT 600)
add_dependencies(tests_queue test_native)
