# Drives CMake through its presets.

# With paths relative to the checkout, every build folder and every clone shares one cache.
export CCACHE_BASEDIR=$root

# configure PRESET [OPTION...]
# Tests and benchmarks are off unless an OPTION asks, since they need packages of their own.
configure() {
  local options=(-DSHOAL_BUILD_TESTS=OFF -DSHOAL_BUILD_BENCH=OFF
    "-DSHOAL_TOOLCHAINS=$toolchains")
  if command -v ccache >/dev/null; then
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  if ! highway_is_packaged; then
    fetch_highway "$root/build/highway"
    options+=("-DSHOAL_HIGHWAY_INCLUDE_DIR=$root/build/highway")
  fi
  say "configuring build/$1"
  (cd "$root" && cmake --preset "$1" --log-level=WARNING "${options[@]}" "${@:2}" >/dev/null)
}

# build PRESET [OPTION...]
build() {
  (cd "$root" && cmake --build --preset "$@" >&2)
}
