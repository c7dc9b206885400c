# ./dev test

test_presets=(release debug asan asan-quick tsan host-blas aarch64 cuda12 macos python)

# It builds, links and loads; nothing more can be asked of it without a card.
test_cuda12() {
  (($# == 0)) || usage_error "test cuda12 takes no options"
  use_toolchains build cuda12
  # CMake expects the layout of targets/, but nvcc finds its parts only from bin/.
  local target=$toolchains/cuda12/targets/x86_64-linux
  configure cuda12 "-DCUDAToolkit_ROOT=$target" "-DCUDAToolkit_BIN_DIR=$target/bin" \
    "-DCUDAToolkit_NVCC_EXECUTABLE=$toolchains/cuda12/bin/nvcc"
  build cuda12
  "$root/build/cuda12/bin/shoal" devices | grep -E '^cuda(:0 | +absent: .*NVIDIA driver)'
}

# It builds and links, for a machine that is not here.
test_macos() {
  (($# == 0)) || usage_error "test macos takes no options"
  use_toolchains build test macos
  export SHOAL_ZIG=$toolchains/macos/bin/zig
  configure macos -DSHOAL_BUILD_TESTS=ON
  build macos
}

command_test() {
  local preset=release
  if [[ $# -gt 0 && $1 != -* ]]; then
    preset=$1
    shift
  fi
  is_one_of "$preset" "${test_presets[@]}" ||
    usage_error "there is no preset '$preset'; the names are ${test_presets[*]}"
  if is_one_of "$preset" cuda12 macos python; then
    "test_$preset" "$@"
    return
  fi

  use_toolchains build test
  [[ $preset != aarch64 ]] || use_toolchains aarch64
  configure "$preset" -DSHOAL_BUILD_TESTS=ON
  build "$preset"
  if [[ -z ${SHOAL_TEST_MATRICES:-} && -d $root/../shared/data ]]; then
    export SHOAL_TEST_MATRICES=$root/../shared/data
  fi
  (cd "$root" && ctest --preset "$preset" --parallel "$(nproc)" "$@")
}
