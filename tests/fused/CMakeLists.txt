# The oracle is most of these tests' time.
add_library(shoal_fused_oracle OBJECT exact.cpp)
target_link_libraries(shoal_fused_oracle PUBLIC shoal_testkit)
target_include_directories(shoal_fused_oracle PUBLIC ..)
target_compile_options(shoal_fused_oracle PRIVATE -O2 -fno-sanitize=all)

add_library(shoal_fused_programs STATIC programs.cpp)
target_link_libraries(shoal_fused_programs PUBLIC shoal_fused_oracle)

shoal_add_test(fused
  SOURCES program_test.cpp
  LIBRARIES shoal_fused_programs shoal_routine_properties shoal_runtime_harness
  ISAS ${SHOAL_LOWER_ISAS})
