# The Python package. Its tests and its benchmark use the wheel, as a user would get it.

# install_wheel: makes build/dist/*.whl without GPU plugins, and unpacks it into build/site.
install_wheel() {
  use_toolchains build python
  local python=$toolchains/python/bin/python option settings=(--config-settings=build-dir=build/wheel)
  for option in CMAKE_CXX_COMPILER_LAUNCHER=ccache SHOAL_KEEP_WARNINGS=ON SHOAL_{CUDA,HIP,SYCL}=OFF; do
    settings+=("--config-settings=cmake.define.$option")
  done
  say "building the wheel"
  rm -rf -- "$root"/build/{dist,site}
  # With the compiler under the name that CMake would pick, ccache has the objects of `release`.
  (cd "$root" && CXX=${CXX:-c++} minding_warnings build/wheel \
    "$python" -m pip wheel --quiet --no-deps --wheel-dir build/dist "${settings[@]}" .)
  "$python" -m pip install --quiet --root-user-action=ignore --no-deps --target "$root/build/site" "$root"/build/dist/*.whl
}

with_wheel() {
  (cd "$root" && PYTHONPATH=$root/build/site "$toolchains/python/bin/python" -B "$@")
}

# The GPUs of the tests are the C++ suite's: its doubles of CUDA and HIP, and SYCL on the CPU.
test_python() {
  install_wheel
  SHOAL_TEST_BUILD=$root/build/release with_wheel -m pytest -q "$@"
  PYTHON=$toolchains/python/bin/python "$root/tests/package/check.sh" pip "$root/build" "$root"/build/dist/*.whl
}

# The Kalman step is compared with the same job from C++.
bench_python() {
  use_toolchains build peers jax
  configure release -DSHOAL_BUILD_BENCH=ON
  build release --target shoal-bench-jobs
  install_wheel
  unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
  PYTHONPATH=$root/build/site:$root/bench:$toolchains/jax "$toolchains/python/bin/python" -B \
    -m python_peers --jobs-program "$root/build/release/bin/shoal-bench-jobs" "$@"
}
