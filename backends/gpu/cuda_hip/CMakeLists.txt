# The host code that each of the two compiles for itself.
set(common_sources backend.cpp device.cpp graph.cpp handles.cpp handover.cpp lapack_routing.cpp routing.cpp
  shutdown.cpp stream.cpp)
list(TRANSFORM common_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(loader_source ${CMAKE_CURRENT_SOURCE_DIR}/loader.cpp)
set(kernel_source ${CMAKE_CURRENT_SOURCE_DIR}/kernels.cu)

add_subdirectory(cuda)
add_subdirectory(hip)
