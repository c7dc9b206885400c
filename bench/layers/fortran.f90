! The calls of main.cpp, on ordinary arrays.
subroutine call_from_fortran(solves, n, count, a, b, c) bind(c)
  use, intrinsic :: iso_c_binding
  use shoal
  implicit none
  logical(c_bool), value :: solves
  integer(c_int), value :: n, count
  real(c_double), intent(in) :: a(n, n, count), b(n, n, count)
  real(c_double), intent(inout) :: c(n, n, count)
  type(shoal_queue), save :: queue
  if (.not. c_associated(queue%handle)) call shoal_queue_create(queue, 'cpu')
  if (solves) then
    call shoal_trsm(queue, shoal_left, shoal_lower, shoal_non_unit, 1, a, c)
  else
    call shoal_gemm(queue, 1, a, b, 1, c)
  end if
end subroutine
