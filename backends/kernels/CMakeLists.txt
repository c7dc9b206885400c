shoal_add_plugin_part(shoal_gpu_host host/chunks.cpp host/device.cpp host/lapack.cpp host/planner.cpp
  host/program.cpp host/stream.cpp)
