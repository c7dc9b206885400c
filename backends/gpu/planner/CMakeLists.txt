shoal_add_plugin_part(shoal_gpu_host chunks.cpp device.cpp fused.cpp lapack.cpp planner.cpp
  program.cpp stream.cpp)
set_target_properties(shoal_gpu_host PROPERTIES UNITY_BUILD ON)
