# Plugins that must be passed over, each in a folder of its own.
foreach(fault stale anonymous throwing)
  add_library(plugin_${fault} MODULE faulty_plugin.cpp)
  target_link_libraries(plugin_${fault} PRIVATE shoal_internal)
  target_compile_definitions(plugin_${fault} PRIVATE "FAULT_$<UPPER_CASE:${fault}>"
    SHOAL_VERSION_TEXT="$<IF:$<STREQUAL:${fault},stale>,0.0.0,${PROJECT_VERSION}>")
  set_target_properties(plugin_${fault} PROPERTIES
    OUTPUT_NAME shoal-cuda LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${fault})
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/truncated/libshoal-cuda.so "not a library")

shoal_add_test(plugins SOURCES loading_test.cpp LIBRARIES shoal_runtime_harness DEVICES cpu)
target_compile_definitions(test_plugins PRIVATE FAULTY_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(test_plugins plugin_stale plugin_anonymous plugin_throwing)
