find_package(Threads REQUIRED)

# What the library's own sources, the backends and their unit tests are compiled with.
add_library(shoal_internal INTERFACE)
target_include_directories(shoal_internal INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/backends)
target_link_libraries(shoal_internal INTERFACE fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
# Results must not depend on the flags of a project that embeds this one, or on where the
# compiler sees fit to fuse a multiplication and an addition.
target_compile_options(shoal_internal INTERFACE -fno-fast-math -ffp-contract=off)
# A new enumerator must not fall into the case of an old one.
target_compile_options(shoal_internal INTERFACE -Werror=switch -Werror=switch-enum)

# shoal_add_part(NAME SOURCE...): a part of the library that unit tests can also link alone.
# A SOURCE may be a pattern, so that a new file in a folder needs no entry here.
function(shoal_add_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${sources})
  target_link_libraries(${name} PUBLIC shoal_internal)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_sources(shoal PRIVATE $<TARGET_OBJECTS:${name}>)
  set_property(GLOBAL APPEND PROPERTY SHOAL_PARTS ${name})
endfunction()

# shoal_add_whole_part(NAME SOURCE...): the same as a unity build, for sources that are quicker to
# compile than their headers.
function(shoal_add_whole_part name)
  shoal_add_part(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 14)
endfunction()

# In a large unit g++ stops inlining even the smallest functions.
set(SHOAL_INLINE_FREELY $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200> CACHE INTERNAL "")

# Always shared: a process must have one registry and one compute pool, however many of its
# libraries use Shoal.
add_library(shoal SHARED api/version.cpp)
add_library(shoal::shoal ALIAS shoal)
include(GNUInstallDirs)
target_include_directories(shoal PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(shoal PUBLIC cxx_std_20)
target_compile_definitions(shoal PRIVATE SHOAL_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(shoal PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(shoal PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  # Its threads outlive dlclose, so its code must too.
  target_link_options(shoal PRIVATE
    LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  set_property(TARGET shoal APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

  # Darwin's linker has no --wrap, and Darwin refuses no memory until the process is ended.
  target_sources(shoal PRIVATE support/wrapped_new.cpp)
  target_include_directories(shoal PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_options(shoal PRIVATE
    LINKER:--wrap=_Znwm,--wrap=_Znam,--wrap=_ZnwmSt11align_val_t)
endif()

shoal_add_whole_part(shoal_support
  support/asan.cpp
  support/convert.cpp
  support/fork.cpp
  support/format.cpp
  support/host/cgroup.cpp
  support/host/host_cache.cpp
  support/host/host_memory.cpp
  support/host/platform.cpp
  support/log.cpp
  support/text.cpp)

if(SHOAL_HWLOC)
  target_sources(shoal_support PRIVATE support/host/topology_hwloc.cpp)
  target_include_directories(shoal_support SYSTEM PRIVATE ${SHOAL_HWLOC_INCLUDE_DIR})
  target_link_libraries(shoal_support PUBLIC ${SHOAL_HWLOC_LIBRARY})
  target_link_libraries(shoal PRIVATE ${SHOAL_HWLOC_LIBRARY})
else()
  target_sources(shoal_support PRIVATE support/host/topology_none.cpp)
endif()

shoal_add_whole_part(shoal_aliasing ops/aliasing/aliasing.cpp ops/aliasing/intersection.cpp
  ops/aliasing/overlap.cpp)
# One unit, so that the checks which every call goes through are inlined.
shoal_add_whole_part(shoal_ops api/submit.cpp api/views.cpp ops/aliasing/arguments.cpp
  ops/lowering/*.cpp ops/blas/*.cpp ops/linalg/*.cpp)
set_target_properties(shoal_ops PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(shoal_ops PRIVATE ${SHOAL_INLINE_FREELY})

shoal_add_whole_part(shoal_fused api/fuse.cpp api/memory_check.cpp ops/fused/*.cpp)

shoal_add_whole_part(shoal_blaspp api/blaspp/*.cpp)
shoal_add_whole_part(shoal_batch_calls api/batch/*.cpp)

shoal_add_whole_part(shoal_runtime api/device.cpp api/layers.cpp api/self_test.cpp device/*.cpp
  runtime/devices/device*.cpp runtime/devices/registry.cpp runtime/memory/*.cpp runtime/plans/*.cpp
  runtime/queue/*.cpp runtime/threads/*.cpp runtime/trace/*.cpp)
target_link_libraries(shoal_runtime PRIVATE nlohmann_json::nlohmann_json)

# The logic of <shoal/mpi.hpp>. The calls of MPI are in that header, so this needs none.
shoal_add_whole_part(shoal_ranks api/mpi/*.cpp)

# A part of its own, so that a test can put a double in its place.
shoal_add_part(shoal_plugins runtime/devices/plugins.cpp)

# shoal_add_layer(NAME SOURCE...): libshoal-NAME, for callers in other languages. Its ABI does not
# change, so a program that links it outlives the library's own soname.
function(shoal_add_layer name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(shoal_${name} SHARED ${sources})
  add_library(shoal::${name} ALIAS shoal_${name})
  target_link_libraries(shoal_${name} PRIVATE $<BUILD_INTERFACE:shoal_internal>)
  target_include_directories(shoal_${name} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(shoal_${name} PROPERTIES OUTPUT_NAME shoal-${name} EXPORT_NAME ${name} SOVERSION 1
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD ON)
  if(NOT APPLE)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/${name}/exports.map)
    target_link_options(shoal_${name} PRIVATE LINKER:--version-script=${exports})
    set_property(TARGET shoal_${name} APPEND PROPERTY LINK_DEPENDS ${exports})
  endif()
endfunction()

if(NOT SHOAL_PYTHON OR SHOAL_BUILD_TESTS)  # a wheel has neither
  shoal_add_layer(c c/*.cpp support/format.cpp)
  target_link_libraries(shoal_c PRIVATE shoal)
  if(NOT APPLE)  # which has no MKL to stand in for
    shoal_add_layer(batch batch/*.cpp)
    add_dependencies(shoal_batch shoal)
    target_compile_definitions(shoal_batch PRIVATE SHOAL_SONAME="$<TARGET_SONAME_FILE_NAME:shoal>")
    target_compile_options(shoal_batch PRIVATE -fno-exceptions)
    target_link_options(shoal_batch PRIVATE LINKER:--as-needed)
  endif()
endif()

# <blas.hh>, which asks for no more than C++17.
add_library(shoal_blas_hh INTERFACE)
add_library(shoal::blaspp ALIAS shoal_blas_hh)
set_target_properties(shoal_blas_hh PROPERTIES EXPORT_NAME blaspp)
target_compile_features(shoal_blas_hh INTERFACE cxx_std_17)
target_link_libraries(shoal_blas_hh INTERFACE $<LINK_ONLY:shoal>)
target_include_directories(shoal_blas_hh INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/shoal-blaspp;${PROJECT_SOURCE_DIR}/include>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/shoal-blaspp> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
