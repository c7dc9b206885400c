# Only Highway's headers are used; cpu/kernels/targets.hpp says why.
find_path(SHOAL_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED DOC "The folder that holds hwy/highway.h")

# One object for each element type, so that they compile side by side.
foreach(element f32=float f64=double c32=std::complex<float> c64=std::complex<double>)
  string(REPLACE "=" ";" element ${element})
  list(GET element 0 name)
  list(GET element 1 type)
  shoal_add_part(shoal_kernels_${name} cpu/kernels/kernels.cpp)
  target_compile_definitions(shoal_kernels_${name} PRIVATE "SHOAL_ELEMENT=${type}")
  target_include_directories(shoal_kernels_${name} SYSTEM PRIVATE ${SHOAL_HIGHWAY_INCLUDE_DIR})
  # Unoptimised, a register tile is a hundred times slower. -O3 would unroll loops that run twice.
  target_compile_options(shoal_kernels_${name} PRIVATE -fno-strict-aliasing
    $<IF:$<BOOL:${SHOAL_SANITIZE}>,-O1,-O2>)
endforeach()

shoal_add_part(shoal_cpu
  cpu/backend.cpp
  cpu/compute.cpp
  cpu/isa.cpp
  cpu/multiply_large.cpp
  cpu/multiply_small.cpp
  cpu/schedule.cpp
  cpu/scratch.cpp
  cpu/triangular.cpp)

shoal_add_part(shoal_reference
  reference/backend.cpp
  reference/level3.cpp)

shoal_add_part(shoal_sim
  sim/arena.cpp
  sim/backend.cpp
  sim/stream.cpp)
