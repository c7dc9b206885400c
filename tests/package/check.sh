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
  loaded=$(ldd "$1" | sed -n 's/^.*libshoal.* => \(.*\) (0x.*$/\1/p')
  [[ $(realpath -- "$loaded") == "$prefix"/* ]] || fail "$1 loads '$loaded'"
  "$@"
}

# build_consumer FOLDER [OPTION...]
build_consumer() {
  rm -rf -- "$1"
  cmake -G Ninja -S "$here/consumer" -B "$@"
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
  run_installed "$work/find_package/consumer"
}

# check_pkg_config LIBDIR
check_pkg_config() {
  # xargs undoes the quoting of spaces in the flags.
  PKG_CONFIG_PATH="$prefix/$1/pkgconfig" pkg-config --cflags --libs shoal |
    xargs "${CXX:-c++}" -std=c++20 "$here/consumer/main.cpp" -o "$work/pkg_config"
  run_installed "$work/pkg_config"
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
  build_consumer "$work/mpi" "-DCMAKE_PREFIX_PATH=$prefix" -DCOMPONENTS=mpi -DMPI_CXX_COMPILER=mpicxx.mpich
  "$here/../../scripts/mpirun" mpich 2 "$work/mpi/ranks"
}

check_sycl() {
  env -i "$prefix/bin/shoal" devices | grep '^sycl:0 '
}

# Builds the library anew, from the last commit, and without what only its programs need. One
# instruction set is enough here.
check_fetch_content() {
  local repository package options=()
  repository=$(git -C "$here" rev-parse --show-toplevel)
  for package in CLI11 GTest; do
    options+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
  done
  build_consumer "$work/fetch_content" --no-warn-unused-cli "${options[@]}" \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O0 -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_CXX_FLAGS=-DSHOAL_BASELINE_ONLY -DSHOAL_CUDA=OFF -DSHOAL_HIP=OFF -DSHOAL_MPI=OFF -DSHOAL_SYCL=OFF \
    "-DSHOAL_URL=file://$repository" "-DSHOAL_COMMIT=$(git -C "$here" rev-parse HEAD)"
  "$work/fetch_content/consumer"
}

"check_$1" "${@:3}"
