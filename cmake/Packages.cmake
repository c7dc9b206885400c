# CPack's .deb and tarball. The SYCL plugin and shoal-mpi-check are in neither: each works only with
# the toolchain that built it.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The Shoal authors")
set(CPACK_PACKAGE_VENDOR "The Shoal authors")
set(CPACK_PACKAGE_DESCRIPTION "The C++20 library, its headers and the shoal command.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME shoal-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/PackageFormats.cmake)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)

set(CPACK_COMPONENTS_ALL core)
if(TARGET shoal-hip)
  list(APPEND CPACK_COMPONENTS_ALL hip)
endif()

# The HIP plugin links AMD's runtime, which only those who want it should have to install.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_CORE_PACKAGE_NAME shoal)
set(CPACK_DEBIAN_HIP_DESCRIPTION "The plugin for AMD's GPUs.")
set(CPACK_DEBIAN_HIP_PACKAGE_DEPENDS "shoal (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

set(CPACK_ARCHIVE_COMPONENT_INSTALL ON)

include(CPack)
