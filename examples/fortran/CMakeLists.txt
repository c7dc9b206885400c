# A project of its own, over an installed Shoal.
cmake_minimum_required(VERSION 3.22)
project(solve_in_fortran LANGUAGES Fortran)

add_executable(solver main.f90)
find_package(shoal 0.1 REQUIRED COMPONENTS fortran)
target_link_libraries(solver PRIVATE shoal::fortran)
