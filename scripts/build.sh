# Drives CMake through its presets.

# With paths relative to the checkout, every build folder and every clone shares one cache.
export CCACHE_BASEDIR=$root
# Without these, ccache passes over all that uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros
# Ninja would start two compilers more than there are cores.
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# The cards that kernels are compiled for, unless the environment names them.
cards=native

# configure PRESET [OPTION...]
# Tests and benchmarks need packages of their own, so they are off until an OPTION asks. Then they
# stay on, since Ninja forgets what it knew of an object that leaves the build.
configure() {
  local options=(-DSHOAL_KEEP_WARNINGS=ON -DSHOAL_WERROR=OFF "-DSHOAL_TOOLCHAINS=$toolchains")
  grep -qs '^SHOAL_BUILD_TESTS:.*=ON$' "$root/build/$1/CMakeCache.txt" || options+=(-DSHOAL_BUILD_TESTS=OFF)
  # That preset names its own generation.
  [[ $1 == cuda12 ]] || options+=("-DSHOAL_CUDA_ARCHITECTURES=${SHOAL_CUDA_ARCHITECTURES:-$cards}")
  options+=("-DSHOAL_HIP_ARCHITECTURES=${SHOAL_HIP_ARCHITECTURES:-$cards}")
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

# configure_to_ship [OPTION...]: the release build, for what may run on another machine's card.
configure_to_ship() {
  cards=all configure release "$@"
}

# minding_warnings FOLDER COMMAND...: runs COMMAND, which builds in FOLDER. With SHOAL_WERROR=ON it
# compiles again whatever warned before, and fails if anything warns.
minding_warnings() {
  local log
  if [[ ${SHOAL_WERROR:-} != ON ]]; then
    "${@:2}"
    return
  fi
  mkdir -p -- "$1"
  find "$1" -name '*.warnings' | while read -r log; do
    rm -f -- "$log" "${log%.warnings}"
  done
  "${@:2}" || return
  log=$(find "$1" -name '*.warnings')
  [[ -z $log ]] || { say "the compiler gave warnings, which are above and in:"$'\n'"$log" && return 1; }
}

# build PRESET [OPTION...]
build() {
  local folder=$root/build/$1 plugin
  (cd "$root" && minding_warnings "$folder" cmake --build --preset "$@" >&2) || return
  # The library would load a plugin that was left out of this build and no longer fits it.
  for plugin in "$folder"/lib/libshoal-*.so; do
    [[ ! $plugin -ot $folder/lib/libshoal.so ]] || rm -f -- "$plugin"
  done
}

# The drivers of NVIDIA, AMD, Intel and WSL make these files for a card.
has_card() {
  local file
  for file in /dev/nvidia[0-9]* /dev/kfd /dev/dri/renderD* /dev/dxg; do
    [[ ! -e $file ]] || return 0
  done
  return 1
}
