#!/usr/bin/env bash
# Uses Shoal as an outside project would: check.sh CHECK WORK_FOLDER [ARGUMENTS].
set -euo pipefail

here=$(dirname -- "$(readlink -f -- "${BASH_SOURCE[0]}")")
mkdir -p -- "$2"
work=$(realpath -- "$2")
prefix="$work/moved prefix"
unset LD_LIBRARY_PATH

fail() {
  echo "$*" >&2
  exit 1
}

# Runs a program, which must load the library from the moved prefix and not from the build.
run_installed() {
  local loaded
  loaded=$(ldd "$1" | sed -n 's/^.*libshoal\.so.* => \(.*\) (0x.*$/\1/p')
  [[ $(realpath -- "$loaded") == "$prefix"/* ]] || fail "$1 loads '$loaded'"
  "$@"
}

# require_self_contained FILE FOLDER: all that it loads is in FOLDER, but for the C and C++ runtimes.
require_self_contained() {
  if ldd "$(realpath -- "$1")" | grep -vF "=> $2/" |
    grep -vE '^\s(linux-vdso|/lib.*/ld-|lib(c|m|gcc_s|stdc\+\+)\.so)'; then
    fail "$1 needs these libraries from the system"
  fi
}

# Replaces the work folder with a temporary one.
work_outside() {
  work=$(realpath -- "$(mktemp -d)")
  trap 'rm -rf -- "$work"' EXIT
}

# build_consumer FOLDER [OPTION...]
build_consumer() {
  rm -rf -- "$1"
  cmake -G Ninja -S "$here/consumer" -DPROGRAM=main.cpp -B "$@"
  cmake --build "$1"
}

# check_install BUILD_FOLDER
check_install() {
  rm -rf -- "$work/first prefix" "$prefix"
  cmake --install "$1" --prefix "$work/first prefix"
  mv -- "$work/first prefix" "$prefix"
  if grep -rIlF -e "$1" -e "$(realpath -- "$here/../..")" "$prefix"; then
    fail "these files name the source or the build folder"
  fi
}

check_find_package() {
  build_consumer "$work/find_package" "-DCMAKE_PREFIX_PATH=$prefix"
  run_installed "$work/find_package/solver"
  ctest --test-dir "$work/find_package" --no-tests=error --output-on-failure
}

# with_flags_of LIBDIR PACKAGES COMMAND...: xargs undoes the quoting of spaces in the flags.
with_flags_of() {
  PKG_CONFIG_PATH="$prefix/$1/pkgconfig" pkg-config --cflags --libs "$2" | xargs "${@:3}"
}

# check_pkg_config LIBDIR
check_pkg_config() {
  with_flags_of "$1" shoal "${CXX:-c++}" -std=c++20 "$here/consumer/main.cpp" -o "$work/pkg_config"
  run_installed "$work/pkg_config"
}

run_example() {
  run_installed "$1" | grep -x 'x = 3.000 with info 0 on .*'
  SHOAL_DEVICE=sim "$1" 2>&1 | diff - <(echo 'x = 3.000 with info 0 on sim:0')
}

# build_example LANGUAGE: with CMake, from a copy, and runs it.
build_example() {
  rm -rf -- "${work:?}/$1"
  cp -R -- "$here/../../examples/$1" "$work/$1"
  cmake -G Ninja -S "$work/$1" -B "$work/$1/build" "-DCMAKE_PREFIX_PATH=$prefix"
  cmake --build "$work/$1/build"
  run_example "$work/$1/build/solver"
}

# check_c LIBDIR
check_c() {
  build_example c
  with_flags_of "$1" shoal-c cc -std=c99 -Wall -Wextra -Wpedantic -Werror "$work/c/main.c" -o "$work/c/solver"
  run_example "$work/c/solver"
  if readelf --dynamic "$work/c/solver" | grep -F '[libshoal.so'; then
    fail "a C program depends on the soname of the C++ library"
  fi
}

# check_fortran LIBDIR
check_fortran() {
  local source
  build_example fortran
  cd "$work/fortran"
  source=$(PKG_CONFIG_PATH="$prefix/$1/pkgconfig" pkg-config --variable=fortran_source shoal-c | xargs)
  with_flags_of "$1" shoal-c gfortran -std=f2018 -Wall -Wextra -Werror "$source" main.f90 -o solver
  run_example ./solver
}

# check_ported LIBDIR: a program for BLAS++ and MKL.
check_ported() {
  build_consumer "$work/ported" "-DCMAKE_PREFIX_PATH=$prefix" -DWITH_BLASPP=ON -DPROGRAM=ported.cpp
  run_installed "$work/ported/solver"
  with_flags_of "$1" "shoal-blaspp shoal-batch" clang++ -std=c++17 -Wall -Wextra -Wpedantic -Wconversion -Wshadow \
    -Werror "$here/consumer/ported.cpp" -o "$work/ported/solver"
  run_installed "$work/ported/solver"
}

check_command() {
  run_installed "$prefix/bin/shoal" devices
}

# Debian's default is Open MPI, so this is another MPI than the one that Shoal's build found.
check_mpi() {
  if ldd "$prefix"/lib*/libshoal.so | grep -i mpi; then
    fail "the library itself links MPI"
  fi
  [[ -x $prefix/bin/shoal-mpi-check ]] || fail "shoal-mpi-check was not installed"
  build_consumer "$work/mpi" "-DCMAKE_PREFIX_PATH=$prefix" -DWITH_MPI=ON -DPROGRAM=ranks.cpp \
    -DMPI_CXX_COMPILER=mpicxx.mpich
  "$here/../../scripts/mpirun" mpich 2 "$work/mpi/solver"
}

# check_exports LIBDIR. What is in `detail` is there for the public templates to call.
check_exports() {
  local library=$prefix/$1/libshoal.so names
  readelf --dynamic "$library" | grep -E 'SONAME.*\[libshoal\.so\.[0-9]'
  names=$(nm --dynamic --defined-only --demangle --just-symbols "$library")
  grep -F 'shoal::Queue::sync()' <<<"$names"
  if grep -vE '^([a-z ]+ for )?shoal::([A-Z]|(detail|blaspp|mpi)::|[a-z_]+[([]|operator)' <<<"$names"; then
    fail "the library exports these, which are not public"
  fi

  nm --dynamic --defined-only --just-symbols "$prefix/$1/libshoal-c.so" | LC_ALL=C sort | diff "$here/abi.txt" -
  if readelf --dynamic "$prefix/$1/libshoal-batch.so" | grep NEEDED | grep -vE '\[lib(c|dl)\.so'; then
    fail "preloading libshoal-batch would load these ahead of the program's own"
  fi
  nm --dynamic --defined-only --just-symbols "$prefix/$1/libshoal-batch.so" | sort |
    diff - <(printf '%s\n' cblas_{s,d,c,z}{gemm,trsm,syrk,gemv}_batch{,_strided} {s,d,c,z}gemm_batch_ \
      {s,d,c,z}{getrf,getrs,getri_oop}_batch_strided{,_,_64} | sort)
}

# check_manual BUILD_FOLDER
check_manual() {
  python3 -B "$here/../docs/samples.py" shell "$prefix" "$1"
}

# run_first_program: builds the README's against $prefix, and looks for the other callers' parts.
run_first_program() {
  python3 -B "$here/../docs/samples.py" extract "$work/samples"
  build_consumer "$work/first_program" "-DCMAKE_PREFIX_PATH=$prefix" "-DPROGRAM=$work/samples/README/a-first-program.cpp"
  run_installed "$work/first_program/solver" | grep -x 'x\[0\] = 3 on .*'
  run_installed "$prefix/bin/shoal" devices
  build_example c
  ls -- "$prefix"/include/{shoal/shoal.f90,shoal-blaspp/blas.hh} "$prefix"/lib*/libshoal-batch.so
}

# check_packages FOLDER: those of ./dev package, unpacked outside the checkout.
check_packages() {
  local deb=("$1"/shoal_*.deb)
  work_outside
  dpkg-deb --field "${deb[0]}" Depends | grep libhwloc | grep -v amdhip
  dpkg-deb --extract "${deb[0]}" "$work/root"
  prefix=$work/root/usr run_first_program

  tar --extract --directory "$work" --file "$1"/shoal-*.tar.gz
  prefix="$work/moved prefix"
  mv -- "$work"/shoal-* "$prefix"
  run_first_program
  require_self_contained "$prefix/bin/shoal" "$prefix"
}

# check_pip SOURCE [OPTION...]: installs a wheel, a folder or a URL into a new environment.
check_pip() {
  work_outside
  "${PYTHON:-python3}" -m venv "$work/venv"
  "$work/venv/bin/pip" install --quiet "$@"
  cd "$work"
  env -i venv/bin/shoal devices | grep '^cpu:0 '
  env -i venv/bin/python -c 'import numpy, shoal; assert shoal.inv(numpy.eye(2) / 4)[1, 1] == 4'
  require_self_contained venv/lib/*/site-packages/shoal/_core.*.so "$work/venv"
}

check_sycl() {
  env -i "$prefix/bin/shoal" devices | grep '^sycl:0 '
}

# Builds the library from the last commit, and without what only its programs need.
#
# The first configuration only fetches. The build is then laid out as build/release is, two folders
# below the source and with src/ and backends/ at its top, so that ccache recognises the objects.
check_fetch_content() {
  local repository source=$work/fetch/_deps/shoal-src folder
  repository=$(git -C "$here" rev-parse --show-toplevel)
  local options=(-G Ninja -S "$here/consumer" -DPROGRAM=main.cpp --no-warn-unused-cli
    "-DCMAKE_DISABLE_FIND_PACKAGE_"{CLI11,GTest}"=ON" "-DSHOAL_"{CUDA,HIP,MPI,SYCL}"=OFF"
    "-DSHOAL_URL=file://$repository" "-DSHOAL_COMMIT=$(git -C "$here" rev-parse HEAD)")
  rm -rf -- "$work/fetch"
  cmake "${options[@]}" -B "$work/fetch"

  folder=$source/build/consumer
  mkdir -p -- "$folder"/{src,backends,_deps/shoal-build}
  ln -s ../../{src,backends} "$folder/_deps/shoal-build"
  cmake "${options[@]}" -B "$folder" "-DFETCHCONTENT_SOURCE_DIR_SHOAL=$source" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
  CCACHE_BASEDIR=$source cmake --build "$folder"
  "$folder/solver"
}

"check_$1" "${@:3}"
