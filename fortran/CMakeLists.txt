# Puts shoal.f90 together. Fortran has no templates, so the procedures that take arrays are written
# once here, and repeated for each type. That needs no Fortran compiler.

set(status_arguments "integer, intent(out), optional :: stat\n    character(*), intent(inout), optional :: errmsg")
set(typed "")

# instantiate(FILE): adds the file's procedures to `typed`. Each of their names ends in _@s@.
macro(instantiate file)
  file(READ ${file} text)
  string(CONFIGURE "${text}" text @ONLY)
  string(APPEND typed "\n${text}")
endmacro()

# A suffix, the element, the type that the C API knows it by, its real type and its other precision.
# Integers are only ever moved, so they pass for reals of their size.
foreach(row
    "s|real(c_float)|float_type|real(c_float)|real(c_double)"
    "d|real(c_double)|double_type|real(c_double)|real(c_float)"
    "c|complex(c_float)|complex_float_type|real(c_float)|complex(c_double)"
    "z|complex(c_double)|complex_double_type|real(c_double)|complex(c_float)"
    "i|integer(c_int32_t)|float_type"
    "l|integer(c_int64_t)|double_type")
  string(REPLACE "|" ";" row "${row}")
  list(POP_FRONT row s element type real other)
  instantiate(arrays.f90.in)
  if(real)
    instantiate(blas.f90.in)
    instantiate(lapack.f90.in)
  endif()
endforeach()

# The procedures NAME_s, NAME_d and so on make up the generic shoal_NAME.
string(REGEX MATCHALL "\n  subroutine [a-z0-9_]+_[sdczil]\\(" procedures "${typed}")
list(TRANSFORM procedures REPLACE "\n  subroutine (.*)\\(" "\\1")
list(TRANSFORM procedures REPLACE "_.$" "" OUTPUT_VARIABLE names)
list(REMOVE_DUPLICATES names)
set(generics "")
foreach(name ${names})
  set(members ${procedures})
  list(FILTER members INCLUDE REGEX "^${name}_.$")
  list(JOIN members ", " members)
  string(APPEND generics
    "\n  public :: shoal_${name}\n  interface shoal_${name}\n    module procedure ${members}\n  end interface\n")
endforeach()

foreach(part bindings operands runtime)
  file(READ ${part}.f90.in ${part})
  string(CONFIGURE "${${part}}" ${part} @ONLY)
endforeach()
file(GLOB inputs *.f90.in)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${inputs})
set(SHOAL_FORTRAN_SOURCE ${CMAKE_CURRENT_BINARY_DIR}/shoal.f90 CACHE INTERNAL "")
configure_file(shoal.f90.in ${SHOAL_FORTRAN_SOURCE} @ONLY)

include(${PROJECT_SOURCE_DIR}/cmake/shoal-fortran.cmake)
