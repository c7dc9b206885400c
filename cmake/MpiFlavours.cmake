# Debian can have MPICH and Open MPI side by side. The tests and the benchmark are built for each that
# is there, and scripts/mpirun starts them.

set(SHOAL_MPI_FLAVOURS)
find_package(PkgConfig QUIET)
foreach(entry mpich=mpich openmpi=ompi-c)
  string(REPLACE "=" ";" entry ${entry})
  list(POP_FRONT entry flavour)
  if(SHOAL_MPI AND PKG_CONFIG_FOUND AND EXISTS /usr/bin/mpirun.${flavour})
    pkg_check_modules(${flavour} QUIET ${entry})
    if(${flavour}_FOUND)
      list(APPEND SHOAL_MPI_FLAVOURS ${flavour})
    endif()
  endif()
endforeach()

# shoal_add_mpi_program(NAME FLAVOUR SOURCE...): NAME.FLAVOUR
function(shoal_add_mpi_program name flavour)
  add_executable(${name}.${flavour} ${ARGN})
  target_include_directories(${name}.${flavour} SYSTEM PRIVATE ${${flavour}_INCLUDE_DIRS})
  target_compile_definitions(${name}.${flavour} PRIVATE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
  target_link_libraries(${name}.${flavour} PRIVATE shoal::shoal ${${flavour}_LINK_LIBRARIES})
  # The code is the same for each, so clang-tidy reads one.
  list(GET SHOAL_MPI_FLAVOURS 0 first)
  if(NOT flavour STREQUAL first)
    set_target_properties(${name}.${flavour} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()
