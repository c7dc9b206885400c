# Sets SHOAL_VERSION from the public header, its one source.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../include/shoal/version.hpp SHOAL_VERSION
  REGEX "^#define SHOAL_VERSION_")
list(TRANSFORM SHOAL_VERSION REPLACE "^.* " "")
list(JOIN SHOAL_VERSION "." SHOAL_VERSION)
