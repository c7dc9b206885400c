# A project of its own, over an installed Shoal.
cmake_minimum_required(VERSION 3.22)
project(solve_in_c LANGUAGES C)

add_executable(solver main.c)
find_package(shoal 0.1 REQUIRED)
target_link_libraries(solver PRIVATE shoal::c)
