# What the builds of the GPU plugins share.

include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)

# shoal_wants_plugin(RESULT OPTION TOOL ADVICE): whether to build one, by an ON, OFF or AUTO option.
function(shoal_wants_plugin result option tool advice)
  set(${result} OFF PARENT_SCOPE)
  if(${option} AND tool)
    set(${result} ON PARENT_SCOPE)
  elseif(${option} AND NOT ${option} STREQUAL AUTO)
    message(FATAL_ERROR "${option} is on, but its compiler was not found: ${advice}")
  endif()
endfunction()

# shoal_add_plugin_part(NAME SOURCE...): host code of a plugin, for the project's own compiler.
function(shoal_add_plugin_part name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${name} PUBLIC shoal_internal)
  target_compile_definitions(${name} PRIVATE SHOAL_VERSION_TEXT="${PROJECT_VERSION}")
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# shoal_add_host_for_double(VENDOR DEFINITION): shoal_VENDOR_host, the host code for the test double.
# It is the plugin's own, but for the list of architectures in DEFINITION: the double has cards of
# every generation, whichever the real kernels are compiled for.
function(shoal_add_host_for_double vendor definition)
  shoal_add_plugin_part(shoal_${vendor}_host properties.cpp)
  target_compile_definitions(shoal_${vendor}_host PRIVATE ${definition})
  target_link_libraries(shoal_${vendor}_host PUBLIC shoal_${vendor}_common)
  target_sources(shoal_${vendor}_host INTERFACE $<TARGET_OBJECTS:shoal_${vendor}_common>)
endfunction()

# A plugin goes beside the library, which looks for it there.
if(CMAKE_LIBRARY_OUTPUT_DIRECTORY)
  set(plugin_dir ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
else()
  set(plugin_dir ${PROJECT_BINARY_DIR}/src)
endif()
set(plugin_exports ${PROJECT_SOURCE_DIR}/backends/plugin.map)
set(kernel_includes
  -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -I${PROJECT_SOURCE_DIR}/backends)

# All that were built.
add_custom_target(shoal_gpu_plugins ALL)

# shoal_link_as_plugin(TARGET): it lacks no symbol, and exports only its entry.
function(shoal_link_as_plugin target)
  target_link_libraries(${target} PRIVATE shoal)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(NOT APPLE)  # whose linker refuses undefined symbols unasked
    target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:--version-script=${PROJECT_SOURCE_DIR}/backends/plugin.map)
  endif()
endfunction()

# shoal_add_plugin(NAME SOURCE...): libshoal-NAME.so, which is built by default and installed.
function(shoal_add_plugin name)
  add_library(shoal-${name} MODULE EXCLUDE_FROM_ALL ${ARGN})
  shoal_link_as_plugin(shoal-${name})
  set_target_properties(shoal-${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${plugin_dir} BUILD_WITH_INSTALL_RPATH ON)
  add_dependencies(shoal_gpu_plugins shoal-${name})
  if(SHOAL_INSTALL)
    set(component core)
    if(name MATCHES "^hip")
      set(component hip)
    endif()
    install(PROGRAMS $<TARGET_FILE:shoal-${name}> TYPE LIB COMPONENT ${component})
  endif()
endfunction()
