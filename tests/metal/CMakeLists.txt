if(TARGET shoal-metal)
  shoal_add_test(shader SOURCES shader_test.cpp LIBRARIES shoal_runtime_harness shoal_metal_cpp DEVICES metal)
  return()
endif()

add_library(metal_double_plugin MODULE double.cpp)
target_link_libraries(metal_double_plugin PRIVATE shoal_metal_host)
shoal_link_as_plugin(metal_double_plugin)
set_target_properties(metal_double_plugin PROPERTIES
  OUTPUT_NAME shoal-metal LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(test_metal_double double_test.cpp ${PROJECT_SOURCE_DIR}/backends/metal/timeline.cpp)
target_link_libraries(test_metal_double PRIVATE shoal_runtime_harness shoal_internal)
add_dependencies(test_metal_double metal_double_plugin)
add_dependencies(tests_queue test_metal_double)

# on_metal_double(NAME LABELS COMMAND...)
function(on_metal_double name labels)
  add_test(NAME ${name}.metal_double COMMAND ${ARGN})
  set_tests_properties(${name}.metal_double PROPERTIES LABELS "metal;${labels}" TIMEOUT 600
    ENVIRONMENT "SHOAL_DEVICE=metal;SHOAL_PLUGIN_DIR=${CMAKE_CURRENT_BINARY_DIR}")
  shoal_test_needs(${name}.metal_double metal_double_plugin)
endfunction()

on_metal_double(plugin queue test_metal_double)
if(NOT SHOAL_SANITIZE)
  on_metal_double(runtime "" test_runtime)
  on_metal_double(blaspp "" test_blaspp)
  on_metal_double(fused "" test_fused --gtest_filter=-*LongSums*)
  on_metal_double(check "" shoal_cli check)
endif()
