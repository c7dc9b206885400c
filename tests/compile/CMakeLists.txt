# The public headers under other compilers and stricter warnings than the build's own.
set(sources obvious_blas.cpp obvious_fuse.cpp obvious_runtime.cpp rejected_calls.cpp)

# Never built: it puts the sources in the compilation database, for editors and clang-tidy.
add_library(shoal_compile_tests OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(shoal_compile_tests PRIVATE shoal::shoal)

function(shoal_add_compile_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "REQUIRED_IN_CI" "" "COMPILERS;FLAGS")
  add_test(NAME compile.${name}
    COMMAND ${CMAKE_COMMAND}
      "-DCOMPILERS=${arg_COMPILERS}"
      "-DFLAGS=-std=c++20;-I${PROJECT_SOURCE_DIR}/include;${arg_FLAGS}"
      "-DSOURCES=${sources}"
      -DOBJECT=${CMAKE_CURRENT_BINARY_DIR}/${name}.o
      -DREQUIRED_IN_CI=${arg_REQUIRED_IN_CI}
      -P compile.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(compile.${name} PROPERTIES
    LABELS compile TIMEOUT 600 SKIP_REGULAR_EXPRESSION "^skipped: ")
endfunction()

set(strict -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Werror)

# Some of g++'s warnings come from its optimiser.
shoal_add_compile_test(gcc COMPILERS g++ FLAGS ${strict} -Wpedantic -O2 REQUIRED_IN_CI)
shoal_add_compile_test(clang COMPILERS clang++ FLAGS ${strict} -Wpedantic REQUIRED_IN_CI)

foreach(compiler g++ clang++)
  string(REPLACE ++ "" name ${compiler})
  add_test(NAME compile.messages.${name} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${compiler}
    -DINCLUDE=${PROJECT_SOURCE_DIR}/include -P messages.cmake
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(compile.messages.${name} PROPERTIES LABELS compile TIMEOUT 600)
endforeach()

# Not -Wpedantic, which objects to the line markers in the code that nvcc generates.
list(JOIN strict "," host_flags)
shoal_add_compile_test(nvcc COMPILERS nvcc
  FLAGS -x cu --Werror all-warnings -Xcompiler ${host_flags})
