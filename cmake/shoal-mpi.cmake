# Makes shoal::mpi, if an MPI is found. The calls of MPI are all in headers, so it is the MPI of whoever
# includes this: Shoal's own build, or the project that has found an installed Shoal.
if(NOT TARGET shoal::mpi)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Whether MPI's removed C++ bindings are left out")
  find_package(MPI 3 QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    add_library(shoal::mpi INTERFACE IMPORTED ${shoal_mpi_scope})
    target_link_libraries(shoal::mpi INTERFACE shoal::shoal MPI::MPI_CXX)
  endif()
endif()
