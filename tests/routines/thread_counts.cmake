# Runs COMMAND (print_digests) with 1, 2 and 5 threads, and fails unless all results are the same.
# WAYS may give a value of SHOAL_FUSE for each of the three runs.
cmake_minimum_required(VERSION 3.22)

separate_arguments(WAYS)
set(counts 1 2 5)
foreach(threads way IN ZIP_LISTS counts WAYS)
  set(ENV{SHOAL_FUSE} ${way})
  set(ENV{SHOAL_NUM_THREADS} ${threads})
  execute_process(COMMAND ${COMMAND}
    OUTPUT_VARIABLE output ERROR_VARIABLE errors RESULT_VARIABLE status
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(status EQUAL 77 AND DEFINED ENV{SHOAL_CPU_ISA})
    message("skipped: ${errors}")
    return()
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "SHOAL_NUM_THREADS=${threads} ended with ${status}: ${errors}")
  endif()

  string(REPLACE "\n" ";" digests "${output}")
  list(POP_FRONT digests heading)
  if(NOT heading STREQUAL "threads ${threads}" OR NOT digests)
    message(FATAL_ERROR "SHOAL_NUM_THREADS=${threads} printed: ${output}")
  endif()
  if(threads EQUAL 1)
    set(expected_digests ${digests})
  endif()
  foreach(found expected IN ZIP_LISTS digests expected_digests)
    if(NOT "${found}" STREQUAL "${expected}")
      message(SEND_ERROR "${threads} threads gave \"${found}\", but one gave \"${expected}\"")
    endif()
  endforeach()
endforeach()
