# All but apple.cpp, for the plugin and for its test double.
shoal_add_plugin_part(shoal_metal_host buffer_map.cpp device.cpp stream.cpp timeline.cpp)
set_target_properties(shoal_metal_host PROPERTIES UNITY_BUILD ON)

if(APPLE)
  find_path(SHOAL_METAL_CPP_DIR Metal/Metal.hpp HINTS ${SHOAL_TOOLCHAINS}/metal
    NO_CMAKE_FIND_ROOT_PATH DOC "The folder of Apple's metal-cpp")
endif()
shoal_wants_plugin(wanted SHOAL_METAL "${SHOAL_METAL_CPP_DIR}" "on macOS, run ./dev setup metal")
if(NOT wanted)
  return()
endif()

add_library(shoal_metal_cpp INTERFACE)
target_include_directories(shoal_metal_cpp SYSTEM INTERFACE ${SHOAL_METAL_CPP_DIR})
target_link_libraries(shoal_metal_cpp INTERFACE "-framework Metal" "-framework Foundation" objc)

shoal_add_plugin(metal apple.cpp)
target_link_libraries(shoal-metal PRIVATE shoal_metal_host shoal_metal_cpp)
set_target_properties(shoal-metal PROPERTIES INSTALL_RPATH @loader_path)
