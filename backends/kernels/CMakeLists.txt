shoal_add_plugin_part(shoal_gpu_host host/chunks.cpp host/device.cpp host/lapack.cpp host/planner.cpp
  host/program.cpp host/stream.cpp)
set_target_properties(shoal_gpu_host PROPERTIES UNITY_BUILD ON)
