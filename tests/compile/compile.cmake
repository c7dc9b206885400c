# Compiles SOURCES with FLAGS, using the first of COMPILERS that is installed. With none it skips,
# unless REQUIRED_IN_CI is set and the environment has CI=true.
cmake_minimum_required(VERSION 3.22)

find_program(compiler NAMES ${COMPILERS} PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(NOT compiler)
  list(JOIN COMPILERS " or " wanted)
  if(REQUIRED_IN_CI AND "$ENV{CI}" STREQUAL "true")
    message(FATAL_ERROR "CI must check the headers with ${wanted}, which is not installed")
  endif()
  message("skipped: ${wanted} is not installed")
  return()
endif()

foreach(source ${SOURCES})
  execute_process(COMMAND ${compiler} ${FLAGS} -c ${source} -o ${OBJECT} RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(SEND_ERROR "${compiler} does not accept ${source}")
  endif()
endforeach()
