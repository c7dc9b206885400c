# ./dev gpu-bundle

bundle_programs=(shoal block_jacobi_cg block_solve cuda_kernel cuda_probe shoal-bench-cuda
  test_blas test_blaspp test_cuda test_fused test_hip_nvidia test_lapack test_runtime)

command_gpu-bundle() {
  (($# == 0)) || usage_error "gpu-bundle takes no arguments"
  local from=$root/build/release to=$root/build/gpu-bundle library size
  use_toolchains build test peers hip
  configure release -DSHOAL_BUILD_TESTS=ON -DSHOAL_BUILD_BENCH=ON
  build release --target shoal-cuda shoal_hip_nvidia "${bundle_programs[@]/%shoal/shoal_cli}" ||
    fail "the bundle did not build; it needs nvcc of CUDA 12 or 13 on the PATH, and HIP 5"

  rm -rf -- "$to"
  mkdir -p "$to"/{bin,lib}
  cp -- "${bundle_programs[@]/#/$from/bin/}" "$to/bin"
  cp -P -- "$from"/lib/libshoal.so* "$from"/lib/{libshoal-cuda.so,hip-nvidia/libshoal-hip.so} "$to/lib"
  # The other machine has a toolkit and a C++ runtime, and perhaps no more.
  ldd "$from/lib/libshoal.so" | awk '/hwloc|udev/ { print $3 }' | while read -r library; do
    cp -L -- "$library" "$to/lib"
  done
  strip --strip-unneeded "$to"/bin/* "$to"/lib/libshoal*
  cp -- "$root/scripts/run_on_gpu" "$to/run"

  size=$(du -sm "$to" | cut -f1)
  ((size < 50)) || fail "the bundle has grown to $size MB, and must stay under 50"
  say "$size MB in $to; copy that folder to the machine with the GPU, and start its ./run"
}
