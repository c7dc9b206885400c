# Installs the library, its headers and the command. Nothing that is installed names the prefix,
# so it may be moved.

include(CMakePackageConfigHelpers)

install(TARGETS shoal EXPORT shoal INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/shoal TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
foreach(program shoal_cli shoal-mpi-check)
  if(TARGET ${program})
    set_property(TARGET ${program} APPEND PROPERTY
      INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${bin_to_lib})
    install(TARGETS ${program})
  endif()
endforeach()

# The library is shared and its dependencies are private, so the package looks for none.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)
install(EXPORT shoal NAMESPACE shoal:: FILE shoal-targets.cmake DESTINATION ${package_dir})
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/shoal-config.cmake cmake/shoal-mpi.cmake ${PROJECT_BINARY_DIR}/shoal-config-version.cmake
  DESTINATION ${package_dir})

file(RELATIVE_PATH lib_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" lib_to_prefix ${lib_to_prefix})
configure_file(cmake/shoal.pc.in shoal.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/shoal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
