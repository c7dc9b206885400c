# shoal::fortran: the module in SHOAL_FORTRAN_SOURCE, built by the project's own compiler, since
# one compiler cannot read another's modules.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET shoal::fortran)
  add_library(shoal_fortran STATIC EXCLUDE_FROM_ALL "${SHOAL_FORTRAN_SOURCE}")
  add_library(shoal::fortran ALIAS shoal_fortran)
  set_target_properties(shoal_fortran PROPERTIES POSITION_INDEPENDENT_CODE ON
    Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/shoal_modules")
  target_include_directories(shoal_fortran PUBLIC "${CMAKE_CURRENT_BINARY_DIR}/shoal_modules")
  target_link_libraries(shoal_fortran PUBLIC shoal::c)
endif()
