# The peers come from one conda prefix, which `./dev setup peers` makes.
set(SHOAL_PEERS_PREFIX ${SHOAL_TOOLCHAINS}/peers CACHE PATH "The conda prefix that holds the peers")
set(libraries ${SHOAL_PEERS_PREFIX}/lib)
if(NOT EXISTS ${libraries}/libblaspp.so)
  message(FATAL_ERROR "The peers are not in ${SHOAL_PEERS_PREFIX}: run ./dev setup peers, "
    "and set SHOAL_TOOLCHAINS or SHOAL_PEERS_PREFIX")
endif()

add_library(shoal_shared_library STATIC shared_library.cpp)
target_include_directories(shoal_shared_library PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_definitions(shoal_shared_library PUBLIC SHOAL_PEER_LIBRARIES="${libraries}")
target_link_libraries(shoal_shared_library PUBLIC shoal::shoal PRIVATE ${CMAKE_DL_LIBS})

add_library(shoal_peers STATIC
  blas_batch.cpp blas_loop.cpp blaspp.cpp environment.cpp lapack.cpp libxsmm.cpp mkl.cpp
  mkl_jit.cpp openblas.cpp parallel.cpp peer.cpp stream.cpp)
target_include_directories(shoal_peers SYSTEM PRIVATE ${SHOAL_PEERS_PREFIX}/include)
# The loops here run on the prefix's OpenMP runtime, as all the peers do: with two runtimes, a
# library could not see that it is called from a parallel loop. The run path that this gives the
# programs is not inherited by libshoal, which keeps the system's hwloc.
target_compile_options(shoal_peers PUBLIC -fopenmp PRIVATE -O2)
target_link_options(shoal_peers PUBLIC LINKER:--enable-new-dtags)
target_link_libraries(shoal_peers PUBLIC shoal_measure shoal_shared_library
  PRIVATE ${libraries}/libblaspp.so ${libraries}/libomp.so)
