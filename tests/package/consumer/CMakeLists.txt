# A project outside Shoal, from which the manual quotes. It sets no C++ standard: the target must
# bring it.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

add_executable(solver ${PROGRAM})

if(SHOAL_URL)
  include(FetchContent)
  FetchContent_Declare(shoal GIT_REPOSITORY ${SHOAL_URL} GIT_TAG ${SHOAL_COMMIT})
  FetchContent_MakeAvailable(shoal)
  target_link_libraries(solver PRIVATE shoal::shoal)
elseif(WITH_MPI)
  find_package(shoal REQUIRED COMPONENTS mpi)
  target_link_libraries(solver PRIVATE shoal::mpi)
elseif(WITH_BLASPP)
  set_target_properties(solver PROPERTIES CXX_STANDARD 17)
  find_package(shoal 0.1 REQUIRED)
  target_link_libraries(solver PRIVATE shoal::blaspp)
  target_link_libraries(solver PRIVATE shoal::batch)
else()
  find_package(shoal 0.1 REQUIRED)
  target_link_libraries(solver PRIVATE shoal::shoal)
endif()

add_test(NAME solver.sim COMMAND solver)
set_tests_properties(solver.sim PROPERTIES
  ENVIRONMENT SHOAL_DEVICE=sim FAIL_REGULAR_EXPRESSION "shoal: [^\n]*sim: ")
