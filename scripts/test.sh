# ./dev test

test_presets=(all release debug asan asan-quick tsan host-blas aarch64 cuda12 macos python)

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

# needed_targets PRESET [OPTION...]: what must be built for the tests that ctest's OPTIONS choose.
# ctest lists their commands and environments, which name files of the build and SHOAL_TEST_NEEDS.
needed_targets() {
  local listing
  listing=$(ctest --preset "$@" --show-only --verbose 2>&1) || fail "$listing"
  grep -qE '^Total Tests: [1-9]' <<<"$listing" || return 1
  {
    sed -n 's/^.*SHOAL_TEST_NEEDS=//p' <<<"$listing"
    grep -oP "/build/$1/\K[^\" ;]+" <<<"$listing" |
      grep -Fxf <(ninja -C "build/$1" -t targets all | sed '/: phony$/d; s/: .*//') || true
  } | sort -u
}

command_test() {
  local preset=quick options=() advice='' targets
  if [[ $# -gt 0 && $1 != -* ]]; then
    preset=$1
    shift
    is_one_of "$preset" "${test_presets[@]}" ||
      usage_error "there is no preset '$preset'; the names are ${test_presets[*]}"
  fi
  case $preset in
    cuda12 | macos | python)
      "test_$preset" "$@"
      return
      ;;
    quick)
      preset=release options=(--label-regex '^quick$')
      advice=" among those on cpu and sim; ./dev test all has the others"
      ;;
    all) preset=release ;;
    aarch64) use_toolchains aarch64 ;;
  esac

  use_toolchains build test
  configure "$preset" -DSHOAL_BUILD_TESTS=ON
  cd "$root" || exit
  options+=("$@")
  targets=$(needed_targets "$preset" "${options[@]}") || fail "no test matches '$*'$advice"
  # shellcheck disable=SC2086 # no target has a space in its name
  [[ -z $targets ]] || build "$preset" --target $targets
  if [[ -z ${SHOAL_TEST_MATRICES:-} && -d $root/../shared/data ]]; then
    export SHOAL_TEST_MATRICES=$root/../shared/data
  fi
  ctest --preset "$preset" --parallel "$(nproc)" "${options[@]}"
}
