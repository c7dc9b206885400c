# A project outside Shoal. It sets no C++ standard: the target must bring it.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(SHOAL_URL)
  include(FetchContent)
  FetchContent_Declare(shoal GIT_REPOSITORY ${SHOAL_URL} GIT_TAG ${SHOAL_COMMIT})
  FetchContent_MakeAvailable(shoal)
else()
  find_package(shoal 0.1 REQUIRED ${COMPONENTS})
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE shoal::shoal)

if(COMPONENTS STREQUAL mpi)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE shoal::mpi)
endif()
