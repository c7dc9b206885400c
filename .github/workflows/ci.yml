name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  SHOAL_WERROR: 'ON'
  SHOAL_CUDA_ARCHITECTURES: '90'
  SHOAL_HIP_ARCHITECTURES: gfx90a

jobs:
  linux:
    name: Linux ${{ matrix.name }}, ${{ matrix.preset }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {name: x86-64, runner: ubuntu-24.04, preset: all, toolchains: blaspp sycl hip}
          - {name: x86-64, runner: ubuntu-24.04, preset: asan}
          - {name: x86-64, runner: ubuntu-24.04, preset: tsan}
          - {name: Arm, runner: ubuntu-24.04-arm, preset: all}
    steps:
      - uses: actions/checkout@v4
      - if: matrix.toolchains
        uses: mamba-org/setup-micromamba@v2
      - if: matrix.toolchains
        run: ./dev setup ${{ matrix.toolchains }}
      # This Ubuntu's MPICH starts each process as a job of its own.
      - if: matrix.preset == 'all'
        run: sudo apt-get update && sudo apt-get install --yes libopenmpi-dev openmpi-bin
      - if: matrix.preset == 'all'
        run: ./dev test && ./dev test all --label-exclude '^quick$'
      - if: matrix.preset != 'all'
        run: ./dev test ${{ matrix.preset }}

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev docs
      - run: ./dev lint

  python:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: ./dev test python --ignore python/tests/test_gpus.py

  macos:
    name: macOS, with Metal
    runs-on: macos-26
    timeout-minutes: 60
    env:
      SHOAL_TOOLCHAINS: ${{ github.workspace }}/build/toolchains
    steps:
      - uses: actions/checkout@v4
      - run: brew install cli11 fmt googletest highway hwloc ninja nlohmann-json
      - run: ./dev setup metal
      - run: cmake --preset release -DSHOAL_METAL=ON "-DSHOAL_TOOLCHAINS=$SHOAL_TOOLCHAINS"
      - run: cmake --build --preset release
      # Metal's validation announces itself on stderr, which some of the other tests want empty.
      - name: Check the backend under Metal's validation
        env:
          MTL_DEBUG_LAYER: 1
        run: |
          build/release/bin/shoal check --device metal:0 --json
          ctest --preset release --tests-regex '^(shader|blaspp)[.]metal$' --no-tests=error
      - run: ctest --preset release --parallel 3
