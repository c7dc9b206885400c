if(SHOAL_BUILD_CLI OR SHOAL_BUILD_BENCH)
  add_subdirectory(measure)
endif()
if(NOT SHOAL_BUILD_CLI)
  return()
endif()

add_executable(shoal_cli
  arguments.cpp bench.cpp check.cpp devices.cpp main.cpp output.cpp progress.cpp system.cpp)
set_target_properties(shoal_cli PROPERTIES OUTPUT_NAME shoal UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(shoal_cli PRIVATE -O1)  # it is mostly CLI11 and JSON
target_link_libraries(shoal_cli PRIVATE
  shoal_measure CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json)

add_custom_target(shoal_commands DEPENDS shoal_cli)
if(TARGET shoal::mpi)
  add_executable(shoal-mpi-check mpi_check/checks.cpp mpi_check/main.cpp)
  target_compile_options(shoal-mpi-check PRIVATE -O1)
  target_link_libraries(shoal-mpi-check PRIVATE shoal::mpi)
  # An MPI from a module is not where the loader looks.
  set_target_properties(shoal-mpi-check PROPERTIES UNITY_BUILD ON INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(shoal_commands shoal-mpi-check)
endif()
