# Runs at install time: copies what `library` needs beyond the C and C++ runtimes into
# `library_dir`, and the licences that Debian's packages have for it into `licence_dir`.

file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${library}" RESOLVED_DEPENDENCIES_VAR needed
  PRE_EXCLUDE_REGEXES "^ld-" "^lib(c|dl|gcc_s|m|pthread|rt|stdc[+][+])[.]so")

foreach(file IN LISTS needed)
  get_filename_component(soname "${file}" NAME)
  get_filename_component(file "${file}" REALPATH)
  file(INSTALL "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}/${library_dir}" RENAME "${soname}")

  get_filename_component(name "${file}" NAME)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" owner "${owner}")
  if(EXISTS "/usr/share/doc/${owner}/copyright")
    file(INSTALL "/usr/share/doc/${owner}/copyright" DESTINATION "${CMAKE_INSTALL_PREFIX}/${licence_dir}"
      RENAME "${owner}.copyright")
  endif()
endforeach()
