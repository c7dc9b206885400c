# Installs the library, its headers and the command. Nothing that is installed names the prefix,
# so it may be moved. Each install rule has a component, by which Packages.cmake picks.

include(CMakePackageConfigHelpers)

install(FILES LICENSE TYPE DOC COMPONENT core)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
function(shoal_install_program target component)
  if(TARGET ${target})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${SHOAL_ORIGIN}/${bin_to_lib})
    install(TARGETS ${target} COMPONENT ${component})
  endif()
endfunction()
shoal_install_program(shoal_cli core)
shoal_install_program(shoal-mpi-check mpi)

# A wheel and the tarball carry the libraries that a system may lack, in a folder of their own. An
# old-style run-time path also holds for what those load in their turn.
if(NOT APPLE)
  set_target_properties(shoal PROPERTIES INSTALL_RPATH $ORIGIN/shoal-libs)
  target_link_options(shoal PRIVATE LINKER:--disable-new-dtags)
  install(CODE "
    set(library \"$<TARGET_FILE:shoal>\")
    set(library_dir \"${CMAKE_INSTALL_LIBDIR}/shoal-libs\")
    set(licence_dir \"${CMAKE_INSTALL_DOCDIR}\")
    include(\"${CMAKE_CURRENT_LIST_DIR}/Carry.cmake\")" COMPONENT carried EXCLUDE_FROM_ALL)
endif()

# A wheel holds no links, so there the library has its soname alone.
if(SHOAL_PYTHON)
  get_target_property(soversion shoal SOVERSION)
  set_target_properties(shoal PROPERTIES VERSION ${soversion})
  install(TARGETS shoal LIBRARY COMPONENT core NAMELINK_SKIP)
  return()
endif()

install(TARGETS shoal EXPORT shoal COMPONENT core INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS shoal_blas_hh EXPORT shoal COMPONENT core)
foreach(layer shoal_c shoal_batch)
  if(TARGET ${layer})
    set_target_properties(${layer} PROPERTIES INSTALL_RPATH ${SHOAL_ORIGIN})
    install(TARGETS ${layer} EXPORT shoal COMPONENT core)
  endif()
endforeach()
install(DIRECTORY include/shoal include/shoal-blaspp TYPE INCLUDE COMPONENT core)
install(FILES ${SHOAL_FORTRAN_SOURCE} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/shoal COMPONENT core)

# The library is shared and its dependencies are private, so the package looks for none.
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/shoal)
install(EXPORT shoal NAMESPACE shoal:: FILE shoal-targets.cmake DESTINATION ${package_dir} COMPONENT core)
write_basic_package_version_file(shoal-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/shoal-config.cmake cmake/shoal-fortran.cmake cmake/shoal-mpi.cmake
  ${PROJECT_BINARY_DIR}/shoal-config-version.cmake DESTINATION ${package_dir} COMPONENT core)

file(RELATIVE_PATH lib_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" lib_to_prefix ${lib_to_prefix})
function(shoal_install_pc name library description cflags)
  configure_file(cmake/shoal.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT core)
endfunction()
set(headers "-I\${includedir}")
shoal_install_pc(shoal shoal "${PROJECT_DESCRIPTION}" "${headers}")
shoal_install_pc(shoal-c shoal-c "Shoal for C and Fortran" "${headers}")
shoal_install_pc(shoal-blaspp shoal "The blas.hh of BLAS++, over Shoal" "${headers}/shoal-blaspp ${headers}")
if(TARGET shoal_batch)
  shoal_install_pc(shoal-batch shoal-batch "The batch calls of MKL, over Shoal" "")
endif()
