! Solves a thousand small systems with one call, on the best device.
program solve_in_fortran
  use, intrinsic :: iso_fortran_env, only: real64
  use shoal
  implicit none
  integer, parameter :: n = 4, count = 1000
  real(real64), allocatable :: a(:, :, :), b(:, :, :), x(:, :, :)
  integer :: info(count), i
  type(shoal_queue) :: queue

  allocate (a(n, n, count), b(n, 1, count), x(n, 1, count))
  a = 1
  do i = 1, n
    a(i, i, :) = 5
  end do
  b = 24

  call shoal_queue_create(queue)
  call shoal_solve(queue, a, b, x, info)
  print '(a, f5.3, a, i0, 2a)', 'x = ', x(1, 1, count), ' with info ', info(count), ' on ', trim(shoal_device_id(queue))
  call shoal_queue_destroy(queue)
  deallocate (a, b, x)
end program
