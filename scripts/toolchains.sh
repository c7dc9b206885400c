# What each job needs. To add a toolchain, write a function toolchain_NAME that appends to
# `packages` or calls require_conda, and list NAME here if `./dev setup` should offer it.

optional_toolchains=(build test lint docs package python jax peers plots blaspp callers sycl hip metal mpi cuda12 aarch64 macos)

# Ubuntu 22.04 predates Highway 1.0.3.
highway_is_packaged() {
  ! grep -qsx UBUNTU_CODENAME=jammy /etc/os-release
}

# fetch_highway FOLDER: only its headers are used, so there is nothing to build.
fetch_highway() {
  local url=https://github.com/google/highway.git version=1.0.3
  [[ ! -f $1/hwy/highway.h ]] || return 0
  say "fetching Highway $version from $url, since this system has no package of it"
  git -c advice.detachedHead=false clone --quiet --depth 1 --branch "$version" "$url" "$1" ||
    fail "could not fetch Highway"
}

toolchain_build() {
  packages+=(g++:g++ cmake:cmake ninja-build:ninja ccache:ccache pkg-config:pkg-config
    libhwloc-dev libfmt-dev libcli11-dev nlohmann-json3-dev)
  if [[ $(uname -m) == x86_64 ]]; then
    packages+=(libxbyak-dev)
  fi
  if highway_is_packaged; then
    packages+=(libhwy-dev)
  else
    packages+=(git:git ca-certificates)
  fi
}

toolchain_test() {
  packages+=(libgtest-dev libgmock-dev libblas-dev libblas-test clang:clang++ git:git python3:python3)
}

# From version 22 on, clang-tidy passes over system headers, which halves its time.
# mypy parses NumPy's stubs with its own Python, which must be as new as the one they are for.
toolchain_lint() {
  packages+=(clang-format-19:clang-format-19 shellcheck:shellcheck)
  require_conda lint "clang-tools=22.1 clang-22 python=3.12 pip ruff=0.16 actionlint=1.7" "pip mypy==2.3.*"
}

# Debian's Doxygen does not know concepts well enough.
toolchain_docs() {
  require_conda docs doxygen=1.18
}

# PyPI's PyTorch brings gigabytes of CUDA with it.
toolchain_python() {
  require_conda python "python=3.12 pip numpy scipy pytest pytorch=2.13=cpu_mkl*" "pip nanobind==3.1.*"
}

# Only the benchmark needs it. It lies apart, and uses the NumPy and the SciPy of `python`.
toolchain_jax() {
  local wheels=(jax==0.12.2 jaxlib==0.12.2 ml_dtypes opt_einsum) prefix=$toolchains/jax
  toolchain_python
  [[ $(cat "$prefix/.shoal-steps" 2>/dev/null) != "${wheels[*]}" ]] || return 0
  say "installing into $prefix: ${wheels[*]}"
  rm -rf -- "$prefix"
  "$toolchains/python/bin/python" -m pip install --quiet --root-user-action=ignore --no-deps \
    --target "$prefix" "${wheels[@]}" || fail "could not install JAX"
  echo "${wheels[*]}" >"$prefix/.shoal-steps"
}

toolchain_package() {
  packages+=(dpkg-dev file:file)
}

# LIBXSMM 2.0 needs a later glibc than Debian 12 has.
toolchain_peers() {
  packages+=(libbenchmark-dev libeigen3-dev gfortran:gfortran python3:python3)
  require_conda peers "blaspp=2025.05.28 libopenblas=0.3.34=*openmp* mkl=2025.3 libxsmm=1.17"
}

toolchain_report() {
  packages+=(binutils:c++filt python3:python3)
}

toolchain_plots() {
  packages+=(python3-matplotlib)
}

# Only its headers are used.
toolchain_blaspp() {
  require_conda blaspp "--no-deps blaspp=2025.05.28"
}

# What programs in other languages and libraries are tested with. Of these two only headers are used.
toolchain_callers() {
  packages+=(gfortran:gfortran libeigen3-dev)
  require_conda callers "--no-deps mdspan=0.6 lapackpp=2025.05.28"
}

# The newest oneTBB needs a later libstdc++ than Debian's, and SYCL would silently find no device.
toolchain_sycl() {
  require_conda sycl "dpcpp_impl_linux-64=2025.3.2 intel-opencl-rt=2025.3.2" "--no-deps tbb=2022.1.0"
}

toolchain_hip() {
  packages+=(hipcc:hipcc)
  [[ -d ${ROCM_PATH:-/opt/rocm} ]] || packages+=(libamdhip64-dev rocm-device-libs)
}

# Apple's metal-cpp is in no package of its own, but the wheel of Apple's MLX has its headers.
toolchain_metal() {
  local wheel=mlx-metal==0.32.5 prefix=$toolchains/metal
  [[ $(cat "$prefix/.shoal-steps" 2>/dev/null) != "$wheel" ]] || return 0
  require_packages python3-pip:pip3 unzip:unzip
  say "taking metal-cpp out of $wheel, into $prefix"
  rm -rf -- "$prefix"
  pip3 download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
    --platform macosx_14_0_arm64 --dest "$prefix/wheel" "$wheel" || fail "could not fetch $wheel"
  unzip -q "$prefix"/wheel/*.whl 'mlx/include/metal_cpp/*' -d "$prefix/wheel"
  mv -- "$prefix"/wheel/mlx/include/metal_cpp/* "$prefix"
  rm -rf -- "$prefix/wheel"
  echo "$wheel" >"$prefix/.shoal-steps"
}

toolchain_mpi() {
  packages+=(mpich libmpich-dev openmpi-bin libopenmpi-dev)
}

# The compiler, the static runtime and headers.
toolchain_cuda12() {
  require_conda cuda12 "cuda-version=12.4 cuda-nvcc-impl cuda-cudart-static cuda-nvtx-dev" \
    "--no-deps libcublas-dev=12.4 libcusolver-dev=11.6.1"
}

toolchain_aarch64() {
  packages+=(g++-aarch64-linux-gnu:aarch64-linux-gnu-g++ qemu-user:qemu-aarch64)
}

toolchain_macos() {
  require_conda macos zig=0.15.2
  toolchain_metal
}

# use_toolchains NAME...: installs what they lack, in one go.
use_toolchains() {
  local name packages=()
  for name in "$@"; do
    "toolchain_$name"
  done
  ((${#packages[@]} == 0)) || require_packages "${packages[@]}"
}
