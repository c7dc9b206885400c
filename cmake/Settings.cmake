# What every target of the project is compiled with.

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

# In a run-time path: the folder of the file that has it.
set(SHOAL_ORIGIN $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# A parent project with no build type would otherwise get unoptimised kernels.
add_compile_options($<$<CONFIG:>:-O2>)

set(SHOAL_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
if(SHOAL_WERROR)
  list(APPEND SHOAL_WARNINGS -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${SHOAL_WARNINGS}>")
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;-Wextra>")
endif()
if(SHOAL_KEEP_WARNINGS)
  set(shoal_keep_warnings ${PROJECT_SOURCE_DIR}/scripts/keep_warnings)
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${shoal_keep_warnings})
  set(CMAKE_Fortran_COMPILER_LAUNCHER ${shoal_keep_warnings})
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # In a unity build it takes each source for a header.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()

if(SHOAL_SANITIZE)
  set(SHOAL_SANITIZER_OPTIONS -fsanitize=${SHOAL_SANITIZE} -fno-sanitize-recover=all
    -fno-omit-frame-pointer -w)  # they cause false warnings
  add_compile_options(${SHOAL_SANITIZER_OPTIONS})
  add_link_options(-fsanitize=${SHOAL_SANITIZE})
  # These checks are a third of a test's compile time, and ASan still reports a null pointer's use.
  set(SHOAL_SANITIZER_TEST_OPTIONS -fno-sanitize=null,alignment,vptr)
endif()
