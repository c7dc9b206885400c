# A toolchain file for arm64 macOS on Linux, with the zig in SHOAL_ZIG. That has macOS's C library
# and no SDK, so this folder declares the little that metal-cpp needs of the frameworks. What it
# builds shows that the code compiles and links; for a Mac, build on a Mac.

set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_CXX_COMPILER ${CMAKE_CURRENT_LIST_DIR}/c++.sh)
set(CMAKE_AR ${CMAKE_CURRENT_LIST_DIR}/ar.sh)
set(CMAKE_RANLIB true)
set(CMAKE_INSTALL_NAME_TOOL true)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_PROJECT_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/Overrides.cmake)

# Highway, fmt and nlohmann-json are used as headers alone, so the host's packages serve. Links to
# them keep the host's C library out of the search path.
set(headers ${CMAKE_BINARY_DIR}/host_headers)
file(MAKE_DIRECTORY ${headers})
foreach(library CLI fmt hwy nlohmann)
  file(CREATE_LINK /usr/include/${library} ${headers}/${library} SYMBOLIC)
endforeach()
set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${headers} ${CMAKE_CURRENT_LIST_DIR}/include)
list(APPEND CMAKE_PREFIX_PATH /usr /usr/lib/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux-gnu/cmake)
