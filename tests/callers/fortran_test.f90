! The Fortran module: every procedure beside the intrinsics, on ordinary arrays and on Shoal's own.
program fortran_test
  use, intrinsic :: iso_fortran_env, only: int32, int64, real32, dp => real64
  use shoal
  implicit none

  integer, parameter :: n = 3, items = 4
  type(shoal_queue) :: queue
  complex(dp) :: a(n, n, items), b(n, n, items), c(n, n, items), h(n, n, items), eye(n, n, items)
  integer(int32) :: info(items), pivots(n, items)
  integer :: stat, i, j, k
  character(200) :: message

  do concurrent(i=1:n, j=1:n, k=1:items)
    a(i, j, k) = cmplx(sin(real(i + 5 * j * j + 7 * k * i, dp)), cos(real(i * j + k, dp)), dp)
    b(i, j, k) = cmplx(cos(real(2 * i * j + k, dp)), sin(real(i - 3 * j + k, dp)), dp)
    eye(i, j, k) = merge(1, 0, i == j)
  end do
  h = times(a, adjoint(a)) + eye
  call shoal_queue_create(queue)
  call level_3
  call level_1
  call factorisations
  call decompositions
  call sections
  call own_memory
  call mistakes
  call manual
  call shoal_queue_destroy(queue)

contains

  subroutine expect(what, holds)
    character(*), intent(in) :: what
    logical, intent(in) :: holds
    if (.not. holds) error stop 'wrong: '//what
  end subroutine

  subroutine same(what, found, wanted)
    character(*), intent(in) :: what
    complex(dp), intent(in) :: found(:, :, :), wanted(:, :, :)
    call expect(what, all(abs(found - wanted) < 1e-11_dp))
  end subroutine

  function times(x, y) result(z)
    complex(dp), intent(in) :: x(:, :, :), y(:, :, :)
    complex(dp) :: z(size(x, 1), size(y, 2), size(x, 3))
    integer :: item
    do item = 1, size(x, 3)
      z(:, :, item) = matmul(x(:, :, item), y(:, :, item))
    end do
  end function

  function turned(x) result(z)
    complex(dp), intent(in) :: x(n, n, items)
    complex(dp) :: z(n, n, items)
    z = reshape(x, shape(x), order=[2, 1, 3])
  end function

  function adjoint(x) result(z)
    complex(dp), intent(in) :: x(n, n, items)
    complex(dp) :: z(n, n, items)
    z = conjg(turned(x))
  end function

  function lower(x) result(z)
    complex(dp), intent(in) :: x(n, n, items)
    complex(dp) :: z(n, n, items)
    z = x
    z(1, 2:, :) = 0
    z(2, 3, :) = 0
  end function

  subroutine level_3
    complex(dp) :: y(n, items)
    c = b
    call shoal_gemm(queue, (0, 2), a, b, 0.5, c, transa=shoal_conj_trans, transb=shoal_trans)
    call same('gemm', c, (0, 2) * times(adjoint(a), turned(b)) + b / 2)
    call shoal_gemm(queue, 1, a(:, :, 2), b, 0, c)
    call same('gemm with a shared A', c, times(spread(a(:, :, 2), 3, items), b))
    call shoal_gemv(queue, 1, a, b(:, 2, :), 0, y, shoal_trans)
    call same('gemv', reshape(y, [n, 1, items]), times(turned(a), b(:, 2:2, :)))
    call shoal_hemm(queue, shoal_right, shoal_lower, 1, lower(h), b, 0, c)
    call same('hemm', c, times(b, h))
    call shoal_symm(queue, shoal_left, shoal_lower, 1, lower(a + turned(a)), b, 0, c)
    call same('symm', c, times(a + turned(a), b))
    c = 0
    call shoal_herk(queue, shoal_lower, 2, a, 0, c, shoal_conj_trans)
    call same('herk', c, 2 * lower(times(adjoint(a), a)))
    call shoal_syrk(queue, shoal_lower, 1, a, 0, c)
    call same('syrk', c, lower(times(a, turned(a))))
    call shoal_syr2k(queue, shoal_lower, 1, a, b, 0, c, shoal_trans)
    call same('syr2k', c, lower(times(turned(a), b) + times(turned(b), a)))
    call shoal_her2k(queue, shoal_lower, 1, a, b, 0, c)
    call same('her2k', c, lower(times(a, adjoint(b)) + times(b, adjoint(a))))
    c = b
    call shoal_trmm(queue, shoal_left, shoal_lower, shoal_non_unit, 1, h, c, shoal_conj_trans)
    call same('trmm', c, times(adjoint(lower(h)), b))
    y = c(:, 1, :)
    call shoal_trsv(queue, shoal_lower, shoal_non_unit, 1, h, y, shoal_conj_trans)
    call same('trsv', reshape(y, [n, 1, items]), b(:, 1:1, :))
    call shoal_trsm(queue, shoal_left, shoal_lower, shoal_non_unit, 1, h, c, shoal_conj_trans)
    call same('trsm', c, b)
  end subroutine

  subroutine level_1
    complex(dp) :: d(n, n, items), sums(items)
    complex(real32) :: narrow(n, n, items)
    real(dp) :: reals(items)
    real(real32) :: quotients(2)
    integer(int64) :: places(items)
    call shoal_copy(queue, a, c)
    call shoal_scal(queue, 2_int64, c)
    call shoal_axpy(queue, -1.0_dp, b, c)
    call same('copy, scal and axpy', c, 2 * a - b)
    c = a
    d = b
    call shoal_swap(queue, c, d)
    call shoal_rot(queue, c, d, 0.5, (0.0_dp, 1.0_dp))
    call same('swap and rot', c, b / 2 + (0, 1) * a)
    call shoal_fill(queue, 0, c)
    call shoal_fill_triangle(queue, shoal_lower, shoal_non_unit, 3, c)
    call same('fill', c, lower(0 * a + 3))
    call shoal_convert(queue, a, narrow)
    call expect('convert', all(abs(narrow - cmplx(a, kind=real32)) <= 0))
    call shoal_dot(queue, a(:, 1, :), b(:, 1, :), sums)
    call expect('dot', all(abs(sums - sum(conjg(a(:, 1, :)) * b(:, 1, :), 1)) < 1e-12_dp))
    call shoal_dotu(queue, a(:, 1, 1), b(:, 1, 1), sums(2))
    call expect('dotu', abs(sums(2) - sum(a(:, 1, 1) * b(:, 1, 1))) < 1e-12_dp)
    call shoal_nrm2(queue, a, reals)
    call expect('nrm2', abs(reals(3) - norm2(abs(a(:, :, 3)))) < 1e-12_dp)
    call shoal_asum(queue, real(a), reals)
    call expect('asum', abs(reals(2) - sum(abs(real(a(:, :, 2))))) < 1e-12_dp)
    call shoal_iamax(queue, real(a(:, 1, :)), places)
    call expect('iamax', all(places + 1 == maxloc(abs(real(a(:, 1, :))), 1)))
    call shoal_divide(queue, [1.0, 0.0], [4.0, 0.0], quotients)
    call expect('divide', all(abs(quotients - [0.25, 0.0]) <= 0))
  end subroutine

  subroutine factorisations
    complex(dp) :: f(n, n, items), values(items), signs(items)
    real(dp) :: logs(items)
    f = h
    c = b
    call shoal_potrf(queue, shoal_lower, f, info)
    call same('potrf', times(lower(f), adjoint(lower(f))), h)
    call shoal_potrs(queue, shoal_lower, f, c)
    call same('potrs', times(h, c), b)
    call shoal_potri(queue, shoal_lower, f, c, info)
    call same('potri', times(h, c), eye)
    call shoal_determinant(queue, h, values)
    call expect('determinant', all(abs(values - (f(1, 1, :) * f(2, 2, :) * f(3, 3, :))**2) < 1e-10_dp))
    call shoal_slogdet(queue, h, signs, logs)
    call expect('slogdet', all(abs(signs * exp(logs) - values) < 1e-10_dp))
    f = a
    c = b
    call shoal_getrf(queue, f, pivots, info)
    call shoal_getrs(queue, shoal_trans, f, pivots, c)
    call same('getrs', times(turned(a), c), b)
    call shoal_getri(queue, f, pivots, c)
    call same('getri', times(a, c), eye)
    c = a
    call shoal_laswp(queue, shoal_no_trans, pivots, c)
    call same('laswp', c, times(lower(f) - f * eye + eye, turned(lower(turned(f)))))
    call shoal_solve(queue, a, b, c, info)
    call same('solve', times(a, c), b)
    call shoal_solve_positive(queue, shoal_upper, h, b, c, info)
    call same('solve_positive', times(h, c), b)
    f = a
    f(:, :, 2) = 0
    call shoal_inverse(queue, f, c, info)
    call same('inverse', times(a(:, :, 3:), c(:, :, 3:)), eye(:, :, 3:))
    call expect('info', all(info == [0, 1, 0, 0]))
  end subroutine

  subroutine decompositions
    complex(dp) :: u(n, n, items)
    real(dp) :: w(n, items), alone(n, items)
    call shoal_eigh(queue, shoal_lower, h, w, u, info)
    call same('eigh', times(h, u), u * spread(w, 1, n))
    call shoal_eigvalsh(queue, shoal_upper, h, alone, info)
    call expect('eigvalsh', all(abs(alone - w) < 1e-12_dp))
    call shoal_svd(queue, a, u, w, c, info)
    call same('svd', times(u * spread(w, 1, n), c), a)
    call shoal_svdvals(queue, a, alone, info)
    call expect('svdvals', all(abs(alone - w) < 1e-12_dp))
    call shoal_qr(queue, a, u, c)
    call same('qr', times(u, c), a)
    call shoal_lstsq(queue, a, b, c, info)
    call same('lstsq', times(a, c), b)
  end subroutine

  subroutine sections
    type :: pair
      real(dp) :: x, y
    end type
    type(pair), target :: pairs(2, 2, 2)
    real(dp), pointer :: ys(:, :, :)
    real(dp) :: shifted(0:1, -3:-2, 5:6)
    complex(dp) :: wanted(n, n, items)
    integer(int32) :: spaced(2 * items)
    c = b
    wanted = b
    wanted(::2, 2:, 4:1:-3) = times(a(2:, ::2, :2), a(3:2:-1, :2, [4, 1]))
    call shoal_gemm(queue, 1, a(2:, ::2, :2), a(3:2:-1, :2, [4, 1]), 0, c(::2, 2:, 4:1:-3))
    call same('sections', c, wanted)

    pairs = pair(3, 5)
    ys => pairs%y
    shifted = 1
    call shoal_axpy(queue, 2, shifted, pairs%y)
    call shoal_scal(queue, 2, ys)
    call expect('components', all(nint(pairs%y) == 14 .and. nint(pairs%x) == 3))

    spaced = 9
    call shoal_inverse(queue, a, c, spaced(::2))
    call expect('a spaced info', all(spaced(::2) == 0 .and. spaced(2::2) == 9))
    call shoal_gemm(queue, 1, a(:, :0, :), b(:0, :, :), 0, c)
    call same('an inner size of 0', c, 0 * a)
    call shoal_gemm(queue, 1, a(:, :, :0), b(:, :, :0), 0, c(:, :, :0))
  end subroutine

  subroutine own_memory
    complex(dp), pointer :: x(:, :, :), y(:, :, :), empty(:)
    type(shoal_plan) :: plan
    type(shoal_event) :: first, last
    real(dp) :: seconds
    call shoal_allocate(queue, x, [n, n, items])
    call shoal_allocate(queue, y, [n, n, items], shoal_memory_unified)
    call shoal_allocate(queue, empty, [0])
    call shoal_copy(queue, a, x)
    call shoal_fill(queue, 0, y)
    call shoal_plan_begin(queue)
    call shoal_scal(queue, 2, c, stat)
    call shoal_plan_end(queue, plan, stat, message)
    call expect('an ordinary array in a plan', stat /= 0 .and. index(message, 'shoal_allocate') > 0)
    call shoal_plan_begin(queue)
    call shoal_gemm(queue, 1, x, x, 1, y)
    call shoal_plan_end(queue, plan)
    call shoal_event_record(queue, first)
    call shoal_plan_run(queue, plan)
    call shoal_plan_run(queue, plan)
    call shoal_event_record(queue, last)
    call shoal_queue_wait(queue, last)
    call shoal_event_sync(last)
    call shoal_event_elapsed(first, last, seconds)
    call same('a plan', y, 2 * times(a, a))
    call expect('elapsed', seconds >= 0)
    call shoal_plan_destroy(plan)
    call shoal_event_destroy(first)
    call shoal_event_destroy(last)
    call shoal_free(queue, x)
    call shoal_free(queue, y)
    call shoal_free(queue, empty)
    call shoal_free(queue, x)
    call expect('free', .not. associated(x))
    call shoal_queue_sync(queue)
  end subroutine

  subroutine refused(words)
    character(*), intent(in) :: words
    call expect(words//', in '//trim(message), stat == shoal_invalid_argument .and. index(message, words) > 0)
    call same('what a refused call leaves', c, b)
  end subroutine

  subroutine scale_all(x)
    complex(dp), intent(inout) :: x(*)
    call shoal_scal(queue, 2, x, stat, message)
  end subroutine

  subroutine mistakes
    type(shoal_queue) :: none
    real(dp), pointer :: p(:, :)
    c = b
    call shoal_gemm(queue, 1, a(:, :2, :), a, 0, c, stat=stat, errmsg=message)
    call refused('3x2')
    call shoal_gemm(queue, 1, a(:, 1, 1), a, 0, c, stat=stat, errmsg=message)
    call refused('array 1 has rank 1')
    call shoal_gemm(queue, 1, a, a, 0, c, shoal_lower, stat=stat, errmsg=message)
    call refused('trans is 122')
    call shoal_scal(queue, 'two', c, stat, message)
    call refused('alpha')
    call shoal_potrf(queue, shoal_lower, c, info(:2), stat, message)
    call refused('info has a length of 2')
    call shoal_divide(queue, a, a(:, :, 1), c, stat, message)
    call refused('differ in size')
    call scale_all(c)
    call refused('assumed size')
    call shoal_scal(none, 2, c, stat, message)
    call refused('NULL')
    call shoal_allocate(queue, p, [2], stat=stat, errmsg=message)
    call refused('as many extents')
    call shoal_queue_create(none, 'abacus', stat, message)
    call refused('abacus')
    call shoal_queue_create(none, 'cpu  ', stat)
    call expect('the id', stat == shoal_success .and. shoal_device_id(none) == 'cpu:0')
    call shoal_queue_destroy(none)
  end subroutine

  subroutine manual
    include "c-and-fortran/arrays-that-stay-on-the-device.fortran"
    call expect('the manual', all(nint(answer) == 4))
  end subroutine

end program
